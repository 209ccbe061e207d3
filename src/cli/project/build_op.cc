#include "cli/project/build_op.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <mutex>

#include "base/error.h"
#include "cli/compiler.h"
#include "cli/project/cmake_options.h"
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
        built_{Layout(request.folders, request.vendor_flags.chip(named_chip(request))),
               package_root()},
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
    run_jobs(objects.size(),
             [&](size_t i) { attempt([&] { objects[i] = compile(layout().host_sources[i]); }); });
    has_whole_host_side_ = std::erase(objects, fs::path()) == 0;
    std::vector<const Definition*> operators;
    const bool is_loaded = attempt([&] {
      if (objects.empty() && !has_whole_host_side_) return;
      const Registry* registry = load(objects);
      if (registry == nullptr) return;
      operators = operators_for_chip(*registry);
      choose_columns(*registry, operators);
    });
    if (!is_loaded || operators.empty()) fail_with_all(false);

    std::optional<Interface> interface(std::in_place, layout(), operators);
    std::vector<fs::path> interface_objects = compile_with_kernels(*interface);
    const bool has_lost_operators = drop_failed_operators(operators);
    const bool can_go_on = !columns_.empty() && std::ranges::count(interface_objects, "") == 0;
    if (!failures_.empty() && !(request_.keep_going && can_go_on)) fail_with_all(can_go_on);
    if (has_lost_operators) {
      interface_objects = compile_with_kernels(interface.emplace(layout(), operators));
      if (std::ranges::count(interface_objects, "") > 0) fail_with_all(false);
    }
    print_failures();
    built_.is_whole = failures_.empty();

    objects.insert(objects.end(), interface_objects.begin(), interface_objects.end());
    for (const auto& [name, contents] : interface->headers) {
      files_[kPackageHeaders / name] = contents;
    }
    write_file(generated() / "package.cpp", add_kernels());
    objects.push_back(compile(generated() / "package.cpp"));

    files_[kPackageLibrary] = read_file(cache_.link(objects, library_flags(), "the library"));
    files_[kPackageManifest] = Manifest{detail::kAbiVersion, interface->signatures}.contents();
    files_["bin/set_env.bash"] = kSetEnv;
    write_package(built_.package, files_);
    write_compile_commands(built_.package.parent_path().parent_path(), flags_of_sources());
    std::fputs(summary(*interface).c_str(), stdout);
    if (request_.install) {
      std::printf("Installed in %s\n", install_package(built_.package.filename(), files_).c_str());
    }
    return std::move(built_);
  }

 private:
  struct Column {
    const Definition* definition;
    int number;
    Kernel::Compiled compiled = {};
    std::string failure = {};
  };

  const Layout& layout() const { return built_.layout; }
  fs::path generated() const { return cache_.folder() / "generated"; }

  // A failure is kept for the end, so that it hides no other. Any thread may call this.
  bool attempt(FunctionRef<void()> step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      const std::lock_guard lock(mutex_);
      failures_.insert(error.what());
      return false;
    }
  }

  void print_failures() const {
    for (const std::string& failure : failures_) {
      std::fputs(text("foothill: error: {}\n", failure).c_str(), stderr);
    }
  }

  [[noreturn]] void fail_with_all(bool can_go_on) {
    const std::string last = failures_.extract(std::prev(failures_.end())).value();
    print_failures();
    refuse("{}{}", last,
           can_go_on ? "\n  --keep-going makes a package of the other operators." : "");
  }

  // Returns the objects of the front end and the generated functions, with "" for one that failed.
  std::vector<fs::path> compile_with_kernels(const Interface& interface) {
    fs::remove_all(generated());
    for (const auto& [name, contents] : interface.headers) {
      write_file(generated() / "include" / name, contents);
    }
    write_file(generated() / "interface.cpp", interface.source);
    std::vector<fs::path> sources = layout().front_end_sources;
    sources.push_back(generated() / "interface.cpp");
    std::vector<fs::path> objects(sources.size());
    // The kernels go first, as they take longest.
    run_jobs(columns_.size() + sources.size(), [&](size_t i) {
      if (i < columns_.size()) return compile(columns_[i]);
      i -= columns_.size();
      attempt([&] { objects[i] = compile(sources[i]); });
    });
    return objects;
  }

  // Each is reported for the first of its columns that failed. Returns whether there were any.
  bool drop_failed_operators(std::vector<const Definition*>& operators) {
    std::set<const Definition*> failed;
    for (const Column& column : columns_) {
      if (!column.failure.empty() && failed.insert(column.definition).second) {
        failures_.insert(column.failure);
      }
    }
    std::erase_if(operators, [&](const Definition* other) { return failed.contains(other); });
    std::erase_if(columns_,
                  [&](const Column& column) { return failed.contains(column.definition); });
    std::erase_if(built_.kernels,
                  [&](const auto& kernel) { return failed.contains(kernel.first.definition); });
    return !failed.empty();
  }

  fs::path package_root() const {
    const fs::path project = fs::canonical(request_.folders[0]);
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
    for (const fs::path& folder : layout().last_include_folders_for(source))
      append(flags, {"-idirafter", folder});
    return flags;
  }

  Command preprocessor_flags(const Kernel& kernel) const {
    Command flags = built_.kernel_options.at(kernel.definition->type);
    append(flags, preprocessor_flags(kernel.source));
    return flags;
  }

  std::map<fs::path, Command> flags_of_sources() const {
    std::map<fs::path, Command> flags;
    const auto add = [&](const std::vector<fs::path>& sources) {
      for (const fs::path& source : sources) flags[source] = preprocessor_flags(source);
    };
    add(layout().host_sources);
    add(layout().front_end_sources);
    for (const fs::path& folder : layout().operator_folders()) {
      add(layout().sources_under(folder / "examples"));
      add(layout().sources_under(folder / "tests"));
    }
    for (const auto& [kernel, column] : built_.kernels) {
      flags[kernel.source] = preprocessor_flags(kernel);
      append(flags[kernel.source], kernel_flags(&layout().chip()));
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
    std::unique_lock lock(mutex_);
    // A kernel's later columns would mostly repeat its errors.
    const bool has_failed = std::ranges::any_of(columns_, [&](const Column& other) {
      return other.definition == column.definition && other.number < column.number &&
             !other.failure.empty();
    });
    lock.unlock();
    if (has_failed || !column.compiled.library.empty()) return;
    const Kernel& kernel =
        std::ranges::find(built_.kernels, column.definition, [](const auto& one) {
          return one.first.definition;
        })->first;
    try {
      column.compiled =
          kernel.compile(cache_, column.number, preprocessor_flags(kernel), link_flags());
    } catch (const Error& error) {
      lock.lock();
      column.failure = error.what();
    }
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

  // Loading the host code makes it register what it defines. Null if no operator has compiled.
  const Registry* load(const std::vector<fs::path>& objects) {
    const std::vector<fs::path> folders = layout().operator_folders();
    const std::string folder =
        folders.size() == 1 ? shown(folders[0] / "op_host") : "the host code";
    if (objects.empty()) refuse("{} has no source file{}", folder, layout().skipped_text());
    const fs::path library = cache_.link(objects, library_flags(), folder);
    if (dlopen(library.c_str(), RTLD_NOW) == nullptr)
      refuse("cannot load {}: {}", folder, dlerror());
    for (const Registry* registry : Registry::all()) {
      if (registry->library == fs::canonical(library) && !registry->operators.empty()) {
        return registry;
      }
    }
    if (!has_whole_host_side_) return nullptr;
    refuse("{} defines no operator: no file has OP_ADD{}", folder, layout().skipped_text());
  }

  // Null if it is left out, and then a reason is added.
  const Definition* definition_for_chip(const Registry& registry, const Registry::Operator& added,
                                        std::vector<std::string>& left_out) const {
    const Chip& chip = layout().chip();
    const std::string subject = text("{}: {}", text_of(added.place), added.type);
    if (const Registry::Operator* first = registry.find(added.type); first != &added) {
      refuse("{} is added again, after {}", subject, text_of(first->place));
    }
    const Definition& definition = registry.definition(added.type, chip.family);
    if (!definition.has_config_for(chip.family)) {
      left_out.push_back(
          text("{} has no AICore().AddConfig(\"{}\") for {}{}", subject,
               profile_of(chip.family).definition_name, chip.name,
               definition.configs.empty() ? "" : ", only " + join(definition.configs, " and ")));
    } else if (definition.functions.tiling != nullptr) {
      return &definition;
    } else if (has_whole_host_side_) {
      refuse("{} has no tiling function: it needs AICore().SetTiling or IMPL_OP_OPTILING({}){}",
             subject, added.type, layout().skipped_text());
    } else {
      left_out.push_back(subject + " has no tiling function in the files that compile");
    }
    return nullptr;
  }

  std::vector<const Definition*> operators_for_chip(const Registry& registry) {
    std::vector<const Definition*> operators;
    std::vector<std::string> left_out;
    for (const Registry::Operator& added : registry.operators) {
      attempt([&] { operators.push_back(definition_for_chip(registry, added, left_out)); });
    }
    std::erase(operators, nullptr);
    if (operators.empty() && failures_.empty()) refuse("{}", join(left_out, "; "));
    for (const std::string& reason : left_out) std::printf("Left out: %s\n", reason.c_str());
    return operators;
  }

  void add_kernel(const Registry& registry, const Definition& definition,
                  const std::vector<int>& columns) {
    Command options = options_from_cmake(layout().operator_folder_of(definition.place.file),
                                         definition.type, layout().chip());
    append(options, request_.vendor_flags.for_compiler());
    built_.kernel_options[definition.type] = options;
    built_.kernels.emplace_back(
        Kernel(layout(), registry, definition, cache_.folder() / "preludes"), columns[0]);
    for (const int column : columns) columns_.push_back({&definition, column});
  }

  // Takes out the operators that have no kernel.
  void choose_columns(const Registry& registry, std::vector<const Definition*>& operators) {
    if (operators.empty()) return;
    const std::string example = operators[0]->column_text(0);
    std::set<std::string> unused(request_.dtypes.begin(), request_.dtypes.end());
    for (const Definition*& definition : operators) {
      std::vector<int> wanted;
      for (int column = 0; column < definition->columns; ++column) {
        bool is_wanted = request_.dtypes.empty();
        for (const std::string& list : request_.dtypes) {
          if (!column_matches(*definition, column, list)) continue;
          unused.erase(list);
          is_wanted = true;
        }
        if (is_wanted) wanted.push_back(column);
      }
      if (!wanted.empty() && !attempt([&] { add_kernel(registry, *definition, wanted); })) {
        definition = nullptr;
      }
    }
    std::erase(operators, nullptr);
    if (!unused.empty()) {
      refuse("--dtypes {} matches no column. It lists dtypes in the OpDef's order, as in {}",
             *unused.begin(), example);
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
      rows += text("    {{\"{}\", {}, \"{}\", \"{}\"}},\n", column.definition->type, column.number,
                   entry, name);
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
  bool has_whole_host_side_ = true;

  std::mutex mutex_;  // Guards what follows, and each column's failure.
  std::set<std::string> failures_;
};

}  // namespace

BuiltProject build_op(const BuildRequest& request) { return Build(request).run(); }

}  // namespace foothill::cli
