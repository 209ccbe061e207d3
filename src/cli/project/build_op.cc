#include "cli/project/build_op.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>

#include "base/error.h"
#include "cli/compiler.h"
#include "cli/project/compile_commands.h"
#include "cli/project/interface.h"
#include "cli/project/package.h"
#include "opbase/custom_packages.h"

namespace foothill::cli {
namespace {

using ascendc::Definition;
using ascendc::Registry;
using ascendc::text_of;

// Everything else stays private, so that two packages can have classes of one name.
constexpr const char* kExports = "{ global: aclnn*; _Z*aclnn*; local: *; };\n";

constexpr const char* kSetEnv = R"sh(# Source this from bash or zsh, and programs use this package.
foothill_package=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]:-$0}")/.." >/dev/null && pwd -P)
export ASCEND_CUSTOM_OPP_PATH="$foothill_package${ASCEND_CUSTOM_OPP_PATH:+:$ASCEND_CUSTOM_OPP_PATH}"
export LD_LIBRARY_PATH="$foothill_package/op_api/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
unset foothill_package
)sh";

const Chip* named_chip(const BuildRequest& request) {
  if (request.soc.empty()) {
    return chip_in_environment();
  }
  const Chip* chip = find_chip(request.soc);
  if (chip == nullptr) {
    std::vector<std::string> families;
    families.reserve(kChipFamilyCount);
    for (int i = 0; i < kChipFamilyCount; ++i) {
      families.emplace_back(profile_of(static_cast<ChipFamily>(i)).definition_name);
    }
    refuse("--soc is {}, but must be a chip such as Ascend910B3, or one of {}", request.soc,
           join(families, " and "));
  }
  return chip;
}

class Build {
 public:
  explicit Build(const BuildRequest& request)
      : request_(request),
        built_{Layout(request.folder, named_chip(request)), package_root()},
        cache_(layout().root()) {
    require_replaceable(built_.package);
    for (const std::string& definition : request.definitions)
      user_flags_.push_back("-D" + definition);
    for (const std::string& folder : request.include_folders) {
      if (!fs::is_directory(folder)) refuse("-I is given {}, which is not a folder", folder);
      append(user_flags_, {"-I", fs::absolute(folder)});
    }
    write_file(cache_.folder() / "exports.map", kExports);
    fs::remove_all(generated());
  }

  BuiltProject run() {
    std::vector<fs::path> objects(layout().host_sources.size());
    run_jobs(objects.size(), [&](size_t i) { objects[i] = compile(layout().host_sources[i]); });
    const Registry& registry = load(objects);
    const std::vector<const Definition*> operators = operators_for_chip(registry);
    choose_columns(registry, operators);

    const Interface interface(layout(), operators);
    for (const auto& [name, contents] : interface.headers) {
      write_file(generated() / "include" / name, contents);
      files_[kPackageHeaders / name] = contents;
    }
    write_file(generated() / "interface.cpp", interface.source);
    std::vector<fs::path> sources = layout().front_end_sources;
    sources.push_back(generated() / "interface.cpp");
    const size_t first = objects.size();
    objects.resize(first + sources.size());
    // The kernels go first, as they take longest.
    run_jobs(columns_.size() + sources.size(), [&](size_t i) {
      if (i < columns_.size()) return compile(columns_[i]);
      objects[first + i - columns_.size()] = compile(sources[i - columns_.size()]);
    });
    write_file(generated() / "package.cpp", add_kernels());
    objects.push_back(compile(generated() / "package.cpp"));

    files_[kPackageLibrary] = read_file(cache_.link(objects, library_flags(), "the library"));
    files_[kPackageManifest] = Manifest{detail::kAbiVersion, interface.signatures}.contents();
    files_["bin/set_env.bash"] = kSetEnv;
    write_package(built_.package, files_);
    write_compile_commands(built_.package.parent_path().parent_path(), flags_of_sources());
    std::fputs(summary(interface).c_str(), stdout);
    if (request_.install) {
      std::printf("Installed in %s\n", install_package(built_.package.filename(), files_).c_str());
    }
    return std::move(built_);
  }

 private:
  struct Column {
    size_t kernel;
    int number;
    Kernel::Compiled compiled = {};
  };

  const Layout& layout() const { return built_.layout; }
  fs::path generated() const { return cache_.folder() / "generated"; }

  fs::path package_root() const {
    const fs::path project = fs::canonical(request_.folder);
    const std::string vendor =
        request_.vendor.empty() ? project.filename().string() : request_.vendor;
    if (vendor.empty() || vendor.starts_with('.') || vendor != trim(vendor) ||
        vendor.find_first_of("/:,=\n") != std::string::npos) {
      refuse(
          "the package's name is \"{}\", but it cannot start with a dot or hold any of / : , =. "
          "Choose another with --vendor",
          vendor);
    }
    const fs::path output =
        request_.output.empty() ? project / "build_out" : fs::path(request_.output);
    return fs::weakly_canonical(fs::absolute(output)) / "vendors" / vendor;
  }

  Command preprocessor_flags(const fs::path& source) const {
    Command flags = user_flags_;
    for (const fs::path& folder : layout().include_folders_for(source))
      append(flags, {"-I", folder});
    append(flags, {"-I", generated() / "include", "-I", ascendc_include_folder()});
    for (const fs::path& folder : client_include_folders()) append(flags, {"-I", folder});
    return flags;
  }

  std::map<fs::path, Command> flags_of_sources() const {
    std::map<fs::path, Command> flags;
    for (const std::vector<fs::path>& sources :
         {layout().host_sources, layout().front_end_sources, layout().sources_under("examples"),
          layout().sources_under("tests")}) {
      for (const fs::path& source : sources) flags[source] = preprocessor_flags(source);
    }
    for (const auto& [kernel, column] : built_.kernels) {
      flags[kernel.source] = preprocessor_flags(kernel.source);
      append(flags[kernel.source], kernel.flags_for(column));
    }
    return flags;
  }

  // Host code runs once for each call, so it is built for the debugger.
  fs::path compile(const fs::path& source) {
    const Command code_flags = {"-std=gnu++17", "-O0", "-g", "-fPIC", "-Wcomment", "-Wformat"};
    Command flags = code_flags;
    append(flags, preprocessor_flags(source));
    return cache_.compile(cache_.preprocess(source, flags, shown(source)), code_flags,
                          shown(source));
  }

  void compile(Column& column) {
    const Kernel& kernel = built_.kernels[column.kernel].first;
    column.compiled =
        kernel.compile(cache_, column.number, preprocessor_flags(kernel.source), link_flags());
  }

  static Command link_flags() {
    return {"-shared",   "-pthread", "-Wl,-z,defs", "-L",        sdk_root() / "lib64",
            "-lascendc", "-lopapi",  "-lnnopbase",  "-lascendcl"};
  }

  Command library_flags() const {
    // It has no soname, so that one program can be linked with several packages by their paths.
    Command flags = link_flags();
    append(flags, {"-Wl,-Bsymbolic,--disable-new-dtags", "-Xlinker",
                   "--version-script=" + (cache_.folder() / "exports.map").string()});
    // An installed package moves with its SDK.
    for (const fs::path& folder :
         {fs::path("$ORIGIN/../../../../../lib64"), sdk_root() / "lib64"}) {
      append(flags, {"-Xlinker", "-rpath", "-Xlinker", folder});
    }
    return flags;
  }

  // Loading the host code makes it register what it defines.
  const Registry& load(const std::vector<fs::path>& objects) {
    const std::string folder = shown(layout().root() / "op_host");
    if (objects.empty()) refuse("{} has no source file{}", folder, layout().skipped_text());
    const fs::path library = cache_.link(objects, library_flags(), folder);
    if (dlopen(library.c_str(), RTLD_NOW) == nullptr)
      refuse("cannot load {}: {}", folder, dlerror());
    for (const Registry* registry : Registry::all()) {
      if (registry->library == fs::canonical(library) && !registry->operators.empty()) {
        return *registry;
      }
    }
    refuse("{} defines no operator: no file has OP_ADD{}", folder, layout().skipped_text());
  }

  std::vector<const Definition*> operators_for_chip(const Registry& registry) const {
    const Chip& chip = layout().chip();
    std::vector<const Definition*> operators;
    std::vector<std::string> left_out;
    for (const Registry::Operator& added : registry.operators) {
      if (const Registry::Operator* first = registry.find(added.type); first != &added) {
        refuse("{}: {} is added again, after {}", text_of(added.place), added.type,
               text_of(first->place));
      }
      const Definition& definition = registry.definition(added.type, chip.family);
      if (!definition.has_config_for(chip.family)) {
        left_out.push_back(
            text("{}: {} has no AICore().AddConfig(\"{}\") for {}{}", text_of(added.place),
                 added.type, profile_of(chip.family).definition_name, chip.name,
                 definition.configs.empty() ? "" : ", only " + join(definition.configs, " and ")));
      } else if (definition.functions.tiling == nullptr) {
        refuse(
            "{0}: {1} has no tiling function: it needs AICore().SetTiling or "
            "IMPL_OP_OPTILING({1}){2}",
            text_of(added.place), added.type, layout().skipped_text());
      } else {
        operators.push_back(&definition);
      }
    }
    if (operators.empty()) refuse("{}", join(left_out, "; "));
    for (const std::string& reason : left_out) std::printf("Left out: %s\n", reason.c_str());
    return operators;
  }

  void choose_columns(const Registry& registry, const std::vector<const Definition*>& operators) {
    std::set<std::string> unused(request_.dtypes.begin(), request_.dtypes.end());
    for (const Definition* definition : operators) {
      const size_t before = columns_.size();
      for (int column = 0; column < definition->columns; ++column) {
        bool is_wanted = request_.dtypes.empty();
        for (const std::string& list : request_.dtypes) {
          if (!column_matches(*definition, column, list)) continue;
          unused.erase(list);
          is_wanted = true;
        }
        if (is_wanted) columns_.push_back({built_.kernels.size(), column});
      }
      if (columns_.size() == before) continue;
      built_.kernels.emplace_back(
          Kernel(layout(), registry, *definition, cache_.folder() / "preludes"),
          columns_[before].number);
    }
    if (!unused.empty()) {
      refuse("--dtypes {} matches no column. It lists dtypes in the OpDef's order, as in {}",
             *unused.begin(), operators[0]->column_text(0));
    }
  }

  // Puts the kernels in the package, and returns the source that tells the library of them.
  std::string add_kernels() {
    std::string rows;
    for (const Column& column : columns_) {
      const auto& [entry, library] = column.compiled;
      const std::string name = text("{}_{}", entry, library.filename().string());
      files_[fs::path(kPackageLibrary).parent_path() / ascendc::kKernelFolder / name] =
          read_file(library);
      rows +=
          text("    {{\"{}\", {}, \"{}\", \"{}\"}},\n",
               built_.kernels[column.kernel].first.definition->type, column.number, entry, name);
    }
    return text(
        "#include \"foothill/detail/kernel_files.h\"\n"
        "static const bool added = foothill::detail::add_package(\n"
        "    foothill::detail::this_module, \"{}\", {{\n{}}});\n",
        layout().chip().name, rows);
  }

  std::string summary(const Interface& interface) const {
    std::vector<std::string> functions;
    for (const auto& [name, signature] : interface.signatures) {
      if (!name.starts_with("aclnnInner")) functions.push_back(name);
    }
    return text("Built {} for {}, with {} dtype column{}, in {}\n",
                functions.empty() ? "the kernels" : join(functions, " and "), layout().chip().name,
                columns_.size(), columns_.size() == 1 ? "" : "s", shown(built_.package));
  }

  const BuildRequest& request_;
  BuiltProject built_;
  ObjectCache cache_;
  Command user_flags_;
  std::vector<Column> columns_;
  PackageFiles files_;
};

}  // namespace

BuiltProject build_op(const BuildRequest& request) { return Build(request).run(); }

}  // namespace foothill::cli
