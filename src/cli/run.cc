#include "cli/run.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>
#include <utility>

#include "base/error.h"
#include "cli/build_cache.h"
#include "cli/compiler.h"
#include "cli/kernel_compilation.h"
#include "cli/missing.h"
#include "cli/program_scan.h"
#include "opbase/custom_packages.h"

namespace foothill::cli {
namespace {

constexpr const char* kSdkLibraries[] = {"ascendcl", "nnopbase", "opapi", "ascendc",
                                         "acl_op_compiler"};

class Build {
 public:
  explicit Build(const RunRequest& request)
      : request_(request),
        sdk_(sdk_root()),
        compiler_(find_compiler()),
        packages_(custom_operator_packages()),
        include_folders_(request.include_folders) {
    for (const fs::path& package : packages_) include_folders_.push_back(package / kPackageHeaders);
    for (const fs::path& folder : client_include_folders()) include_folders_.push_back(folder);
    include_folders_.push_back(ascendc_include_folder());
    program_ = scan_program(request.sources, include_folders_);
    for (const fs::path& source : request.sources) {
      if (source.extension() != ".c" && scan_program({source}, include_folders_).has_kernel_code())
        kernel_sources_.insert(source);
    }
  }

  std::string recipe() const {
    Command words = {fs::current_path()};
    for (const fs::path& source : request_.sources)
      append(words, plain_command(compilation_of(source, "")));
    append(words, link_command({}, ""));
    for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
      const char* value = std::getenv(name);
      words.emplace_back(value != nullptr ? value : "");
    }
    words.push_back(*find_program(compiler_[0]));
    std::string joined;
    for (const std::string& word : words) joined += word + '\n';
    return joined;
  }

  bool make(const CacheEntry& entry) {
    const auto tool = [&](const Command& command) { return run_tool(command); };
    const fs::path launchers = entry.folder() / "launchers";
    Command objects;
    std::vector<Compilation> compilations;
    std::vector<Compilation> kernels;
    for (const fs::path& source : request_.sources) {
      objects.push_back(entry.folder() / text("{}.o", objects.size()));
      Compilation& compilation = compilations.emplace_back(compilation_of(source, objects.back()));
      append(compilation.flags, {"-I", launchers});
      if (kernel_sources_.contains(source)) kernels.push_back(compilation);
    }
    const bool has_launchers = program_.uses_launchers();
    if (has_launchers &&
        !write_launcher_headers(launchers, kernels, program_.launcher_headers(), tool))
      return false;

    for (const Compilation& compilation : compilations) {
      const bool compiled = kernel_sources_.contains(compilation.source)
                                ? compile_kernels(compilation, has_launchers, tool)
                                : run_tool(plain_command(compilation));
      if (!compiled) return false;
      for (const fs::path& file :
           prerequisites_of(read_file(compilation.dependency_flags.back()))) {
        if (file.parent_path() != launchers) read_files_.insert(file);
      }
    }
    // Linked under another name, since an earlier run may still be using the program.
    const fs::path draft = entry.folder() / "program.new";
    if (!run_tool(link_command(objects, draft))) return false;
    fs::rename(draft, entry.program());
    for (const std::string& object : objects) fs::remove(object);
    return true;
  }

  // What the build read, and the places where a new file would have been read in its stead.
  std::set<fs::path> inputs() const {
    std::set<fs::path> inputs = read_files_;
    std::set<fs::path> searched(include_folders_.begin(), include_folders_.end());
    for (const fs::path& source : request_.sources) searched.insert(source.parent_path());
    for (const fs::path& file : read_files_) {
      for (const fs::path& folder : include_folders_) {
        const fs::path name = file.lexically_relative(folder);
        if (name.empty() || *name.begin() == "..") continue;
        for (const fs::path& other : searched) inputs.insert(other / name);
      }
    }
    for (const fs::path& folder : request_.library_folders) {
      for (const std::string& name : request_.libraries) {
        inputs.insert({folder / text("lib{}.so", name), folder / text("lib{}.a", name)});
        if (name.starts_with(':')) inputs.insert(folder / name.substr(1));
      }
    }
    for (const fs::path& binary : binaries()) inputs.insert(binary);
    inputs.insert(*find_program(compiler_[0]));
    return inputs;
  }

  void explain_failure() const {
    std::vector<MissingName> missing = find_missing_in_program(request_.sources, include_folders_);
    // The scan also sees code that the preprocessor leaves out.
    std::erase_if(missing, [&](const MissingName& entry) {
      return diagnostics_.find(entry.name) == std::string::npos;
    });
    for (const MissingName& entry : missing) {
      std::fputs(text("foothill: error: {}:{}: Foothill does not have {}\n", entry.file.string(),
                      entry.line, entry.name)
                     .c_str(),
                 stderr);
    }
    std::fputs(missing.empty() ? "foothill: error: the build failed\n"
                               : "  `foothill ops` lists the operators that it has.\n",
               stderr);
  }

 private:
  bool run_tool(Command command) {
    if (isatty(STDERR_FILENO) != 0) command.emplace_back("-fdiagnostics-color=always");
    Outcome outcome = run_to_end(command);
    diagnostics_ = std::move(outcome.diagnostics);
    std::fwrite(diagnostics_.data(), 1, diagnostics_.size(), stderr);
    return outcome.succeeded;
  }

  // Authors hide their <<<>>> behind these, so only a program with ICPU_RUN_KF gets them.
  Command direct_launch_flags() const {
    const auto is_undefined = [&](const char* flag) {
      return std::ranges::count(request_.compiler_flags, flag) > 0;
    };
    if (!program_.runs_kernels_directly() || is_undefined("-U__CCE_KT_TEST__") ||
        is_undefined("-UASCENDC_CPU_DEBUG"))
      return {};
    return {"-D__CCE_KT_TEST__=1", "-DASCENDC_CPU_DEBUG=1"};
  }

  Compilation compilation_of(const fs::path& source, const std::string& object) const {
    Command flags = kernel_sources_.contains(source)
                        ? kernel_flags(chip_in_environment())
                        : Command{"-O2", "-g", "-fno-optimize-sibling-calls"};
    flags.emplace_back("-pthread");
    append(flags, direct_launch_flags());
    append(flags, request_.compiler_flags);
    for (const fs::path& folder : include_folders_) append(flags, {"-I", folder});
    append(flags, source.extension() == ".c" ? Command{request_.c_standard, "-x", "c"}
                                             : Command{request_.cxx_standard});
    return {compiler_, flags, source, object, {"-MD", "-MT", "object", "-MF", object + ".d"}};
  }

  std::vector<fs::path> binaries() const {
    std::vector<fs::path> files = request_.binaries;
    for (const fs::path& package : packages_) files.push_back(package / kPackageLibrary);
    return files;
  }

  Command link_command(const Command& objects, const std::string& program) const {
    Command command = compiler_;
    append(command, {"-O2", "-g", "-pthread"});
    append(command, request_.compiler_flags);
    append(command, objects);
    for (const fs::path& binary : binaries()) command.push_back(binary);
    // The old kind of run path outranks LD_LIBRARY_PATH, which may lead to the vendor's toolkit.
    append(command, {"-o", program, "-Wl,--disable-new-dtags"});
    std::vector<fs::path> folders = {sdk_ / "lib64"};
    folders.insert(folders.end(), request_.library_folders.begin(), request_.library_folders.end());
    for (const fs::path& binary : binaries()) {
      if (binary.extension() == ".so") folders.push_back(binary.parent_path());
    }
    for (const fs::path& folder : folders) {
      append(command, {"-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder});
    }
    for (const std::string& name : request_.libraries) command.push_back("-l" + name);
    for (const char* name : kSdkLibraries) command.push_back(text("-l{}", name));
    return command;
  }

  const RunRequest& request_;
  fs::path sdk_;
  Command compiler_;
  std::vector<fs::path> packages_;
  std::vector<fs::path> include_folders_;
  ProgramScan program_;
  std::set<fs::path> kernel_sources_;
  std::set<fs::path> read_files_;
  std::string diagnostics_;  // Of the tool that ran last.
};

}  // namespace

std::optional<fs::path> build_program(const RunRequest& request) {
  Build build(request);
  CacheEntry entry(build.recipe());
  if (!entry.is_up_to_date()) {
    entry.begin_build();
    if (!build.make(entry)) {
      build.explain_failure();
      return std::nullopt;
    }
    entry.finish_build(build.inputs());
  }
  return entry.program();
}

void build_and_run(const RunRequest& request) {
  apply_settings(request.settings);
  const std::optional<fs::path> program = build_program(request);
  if (!program) return;
  Command command = {request.sources[0].stem()};
  append(command, request.program_arguments);
  become(*program, command);
}

}  // namespace foothill::cli
