#include "cli/run.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>
#include <utility>

#include "base/error.h"
#include "cli/build_cache.h"
#include "cli/compiler.h"
#include "cli/compiler_folders.h"
#include "cli/kernel_build/kernel_compilation.h"
#include "cli/launch.h"
#include "cli/make_rules.h"
#include "cli/missing/diagnostics.h"
#include "cli/program_scan.h"
#include "cli/run_inputs.h"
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
    return joined(words);
  }

  // The contents count too, for file systems whose dates cannot be trusted.
  std::string state() const { return toolchain_state(compiler_) + program_.digests; }

  std::set<fs::path> inputs_before() const {
    std::set<fs::path> inputs = foreseen_inputs(request_, program_, libraries());
    for (const fs::path& binary : binaries()) inputs.insert(binary);
    return inputs;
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
      fs::remove(compilation.dependency_file);
      if (kernel_sources_.contains(source)) kernels.push_back(compilation);
    }
    fs::remove_all(launchers);
    const bool has_launchers = program_.uses_launchers();
    if (has_launchers &&
        !write_launcher_headers(launchers, kernels, program_.launcher_headers(), tool))
      return false;

    for (const Compilation& compilation : compilations) {
      const bool compiled = kernel_sources_.contains(compilation.source)
                                ? compile_kernels(compilation, has_launchers, tool)
                                : compile_plainly(compilation, tool);
      if (!compiled) return false;
      note_dependencies(compilation.dependency_file);
    }
    const bool linked = link(objects, entry.program());
    for (const std::string& object : objects) {
      fs::remove(object);
      linked_files_.erase(object);
    }
    std::erase_if(read_files_,
                  [&](const fs::path& file) { return file.parent_path() == launchers; });
    return linked;
  }

  // Nothing if they are not all known. The program is then built again the next time.
  std::optional<std::set<fs::path>> inputs_after() const {
    if (lacks_dependencies_ || program_.has_unnamed_inputs ||
        !std::ranges::all_of(read_files_, is_file))
      return std::nullopt;
    Command compiler = compiler_;
    append(compiler, request_.compiler_flags);
    // C's folders are among those of C++, apart from those of C_INCLUDE_PATH.
    const std::optional<CompilerFolders> folders = compiler_folders(compiler);
    if (!folders) return std::nullopt;
    std::vector<fs::path> searched = include_folders_in_environment();
    searched.insert(searched.end(), include_folders_.begin(), include_folders_.end());
    searched.insert(searched.end(), folders->headers.begin(), folders->headers.end());
    for (const fs::path& source : request_.sources) searched.push_back(source.parent_path());
    std::set<fs::path> inputs = places_that_hide(read_files_, searched);
    inputs.merge(places_probed(read_files_, searched));
    inputs.merge(places_of_libraries(request_.libraries, folders->libraries));
    inputs.insert(read_files_.begin(), read_files_.end());
    inputs.insert(linked_files_.begin(), linked_files_.end());
    return inputs;
  }

  void explain_failure() const {
    if (!has_named_cause_) std::fputs("foothill: error: the build failed\n", stderr);
  }

 private:
  bool run_quietly(Command command) {
    if (isatty(STDERR_FILENO) != 0) command.emplace_back("-fdiagnostics-color=always");
    Outcome outcome = run_to_end(command);
    diagnostics_ = std::move(outcome.diagnostics);
    return outcome.succeeded;
  }

  // Returns `succeeded`.
  bool show_diagnostics(bool succeeded) {
    const std::string shown =
        succeeded ? diagnostics_ : with_missing_names(diagnostics_, program_.paths());
    has_named_cause_ = shown != diagnostics_;
    std::fwrite(shown.data(), 1, shown.size(), stderr);
    return succeeded;
  }

  bool run_tool(const Command& command) { return show_diagnostics(run_quietly(command)); }

  void note_dependencies(const fs::path& rule) {
    const std::vector<fs::path> files = prerequisites_of(is_file(rule) ? read_file(rule) : "");
    if (files.empty()) lacks_dependencies_ = true;
    read_files_.insert(files.begin(), files.end());
  }

  bool link(const Command& objects, const fs::path& program) {
    const Draft draft(program);
    const Draft rule(program);
    const Command plain = link_command(objects, draft.path());
    Command noting = plain;
    append(noting, {"-Xlinker", "--dependency-file=" + rule.path().string()});
    bool linked = run_quietly(noting);
    // binutils has that option since 2.35.
    if (!linked && diagnostics_.find("--dependency-file") != std::string::npos) {
      linked = run_quietly(plain);
    }
    if (!show_diagnostics(linked)) return false;
    for (const fs::path& file : linked_files_of(is_file(rule.path()) ? read_file(rule.path()) : ""))
      linked_files_.insert(file);
    draft.commit();
    return true;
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
                        ? kernel_flags(request_.vendor_flags.chip(chip_in_environment()))
                        : Command{"-O2", "-g", "-fno-optimize-sibling-calls"};
    flags.emplace_back("-pthread");
    append(flags, direct_launch_flags());
    append(flags, request_.compiler_flags);
    for (const fs::path& folder : include_folders_) append(flags, {"-I", folder});
    append(flags, source.extension() == ".c" ? Command{request_.c_standard, "-x", "c"}
                                             : Command{request_.cxx_standard});
    return {compiler_, flags, source, object, {"-MD", "-MT", "object"}, object + ".d"};
  }

  std::vector<fs::path> binaries() const {
    std::vector<fs::path> files = request_.binaries;
    for (const fs::path& package : packages_) files.push_back(package / kPackageLibrary);
    return files;
  }

  std::vector<std::string> libraries() const {
    std::vector<std::string> names = request_.libraries;
    names.insert(names.end(), std::begin(kSdkLibraries), std::end(kSdkLibraries));
    return names;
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
    for (const std::string& name : libraries()) command.push_back("-l" + name);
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
  std::set<fs::path> linked_files_;
  bool lacks_dependencies_ = false;
  bool has_named_cause_ = false;
  std::string diagnostics_;  // Of the tool that ran last.
};

}  // namespace

std::optional<fs::path> build_program(const RunRequest& request) {
  Build build(request);
  CacheEntry entry(build.recipe());
  if (const std::string state = build.state(); !entry.is_up_to_date(state)) {
    entry.begin_build(build.inputs_before());
    if (!build.make(entry)) {
      build.explain_failure();
      return std::nullopt;
    }
    if (const auto inputs = build.inputs_after()) entry.finish_build(state, *inputs);
  }
  return entry.program();
}

void build_and_run(const RunRequest& request) {
  const Launch launch(request.settings);
  const std::optional<fs::path> program = build_program(request);
  if (!program) return;
  Command command = {request.sources[0].stem()};
  append(command, request.program_arguments);
  launch.run(*program, command);
}

}  // namespace foothill::cli
