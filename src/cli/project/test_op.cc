#include "cli/project/test_op.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "base/child_process.h"
#include "base/error.h"
#include "base/run_files.h"
#include "cli/compiler.h"
#include "cli/rewriter/tokens.h"
#include "cli/run.h"
#include "cli/source_files.h"
#include "cli/source_scan.h"
#include "cli/standard_streams.h"
#include "opbase/custom_packages.h"

namespace foothill::cli {
namespace {

void say(const std::string& line) {
  std::puts(line.c_str());
  flush_output();
}

struct Source {
  explicit Source(const fs::path& file) : path(file), words(words_in(file)) {
    const std::string contents = read_source(file);
    for (const SourceScan::Name& name : scan_source(contents).includes) {
      includes.insert(fs::path(name.text).filename());
    }
    const std::vector<Token> tokens = tokenize(contents);
    for (size_t i = 1; i + 1 < tokens.size(); ++i) {
      if (tokens[i].text == "main" && is_word(tokens[i - 1].text) && tokens[i + 1].text == "(") {
        has_main = true;
      }
      if (tokens[i].text == "define") macros.emplace(tokens[i + 1].text);
    }
  }

  bool uses_googletest() const {
    return includes.contains("gtest.h") || words.contains("TEST") || words.contains("TEST_F") ||
           words.contains("TEST_P");
  }

  bool runs_a_kernel() const { return words.contains("ICPU_RUN_KF"); }

  // Two kernel tests in one program could have different classes of one name.
  bool starts_a_program() const { return has_main || (uses_googletest() && runs_a_kernel()); }

  fs::path path;
  std::set<std::string> words;
  std::set<fs::path> includes;  // Without their folders.
  std::set<std::string> macros;
  bool has_main = false;
};

struct Program {
  fs::path name;  // Its main file, or the folder of its GoogleTest files.
  std::vector<Source> sources;

  template <class Predicate>
  bool any(const Predicate& holds) const {
    return std::ranges::any_of(sources, holds);
  }
};

// A file with no main goes to the programs in its folder, or else in the nearest one above it.
// GoogleTest files only go to a main that uses GoogleTest, or else make a program of their own.
void add_programs(const Layout& layout, const fs::path& suite, std::vector<Program>& programs) {
  std::vector<Source> sources;
  for (const fs::path& file : layout.sources_under(suite)) sources.emplace_back(file);
  const size_t first = programs.size();
  for (const Source& source : sources) {
    if (source.starts_a_program()) programs.push_back({source.path, {source}});
  }
  Program shared{suite, {}};
  for (const Source& source : sources) {
    const auto includes_it = [&](const Source& other) {
      return other.includes.contains(source.path.filename());
    };
    if (source.starts_a_program() || std::ranges::any_of(sources, includes_it)) continue;
    bool is_taken = false;
    for (fs::path folder = source.path; !is_taken && folder != shared.name;) {
      folder = folder.parent_path();
      for (Program& program : std::span(programs).subspan(first)) {
        if (program.name.parent_path() != folder) continue;
        const Source& main = program.sources[0];
        if (source.uses_googletest() && !(main.has_main && main.uses_googletest())) continue;
        program.sources.push_back(source);
        is_taken = true;
      }
    }
    if (!is_taken) shared.sources.push_back(source);
  }
  if (shared.any(&Source::uses_googletest)) {
    programs.push_back(std::move(shared));
    return;
  }
  for (const Source& source : shared.sources) {
    say(text("Left out: {} has no main, and none is beside or above it", shown(source.path)));
  }
}

// A kernel's unit test gets what build-op gives the kernel, for its first column. A test that only
// declares the entry is linked with it.
void add_kernel(const BuiltProject& project, const Program& program, RunRequest& request) {
  for (const auto& [kernel, column] : project.kernels) {
    const Kernel& tested = kernel;
    const bool is_included = program.any(
        [&](const Source& source) { return source.includes.contains(tested.source.filename()); });
    const bool is_named = program.any([&](const Source& source) {
      return std::ranges::any_of(source.words, [&](const std::string& word) {
        return word == tested.entry_name || word == tested.source.stem();
      });
    });
    if (!is_included && !is_named) continue;
    if (!is_included) request.sources.push_back(kernel.source);
    append(request.compiler_flags, kernel_flags(kernel.chip));
    append(request.compiler_flags, {"-include", kernel.prelude});
    append(request.compiler_flags, project.kernel_options.at(kernel.definition->type));
    for (const auto& macro : kernel.macros(column)) {
      if (program.any([&](const Source& source) { return source.macros.contains(macro.first); })) {
        continue;
      }
      request.compiler_flags.push_back(text("-D{}={}", macro.first, macro.second));
    }
    return;
  }
}

RunRequest request_for(const BuildRequest& options, const BuiltProject& project,
                       const Program& program) {
  RunRequest request;
  // A test's build takes longer than its run.
  request.compiler_flags = {"-O1"};
  for (const Source& source : program.sources) request.sources.push_back(source.path);
  const bool runs_a_kernel = program.any(&Source::runs_a_kernel);
  if (runs_a_kernel) add_kernel(project, program, request);
  for (const std::string& definition : options.definitions) {
    request.compiler_flags.push_back("-D" + definition);
  }
  const fs::path tested_part =
      runs_a_kernel ? project.layout.operator_folder_of(program.name) / "op_kernel" : program.name;
  request.include_folders.assign(options.include_folders.begin(), options.include_folders.end());
  request.include_folders.push_back(project.package / kPackageHeaders);
  for (const fs::path& folder : project.layout.include_folders_for(tested_part)) {
    request.include_folders.push_back(folder);
  }
  for (const fs::path& folder : project.layout.last_include_folders_for(tested_part)) {
    append(request.compiler_flags, {"-idirafter", folder});
  }
  if (program.any(&Source::uses_googletest)) {
    if (!program.any(&Source::has_main)) request.libraries.emplace_back("gtest_main");
    request.libraries.emplace_back("gtest");
  }
  return request;
}

// The command has one thread by now, so it can go there itself. posix_spawn can change the folder
// only from glibc 2.29 on.
ChildResult run_child_in(const fs::path& folder, const Child& child) {
  const fs::path own_folder = fs::current_path();
  std::error_code error;
  fs::current_path(folder, error);
  if (error) return {.start_error = error.value()};
  // Otherwise a clean program would replace the errors of the one before it.
  clear_run_report();
  ChildResult result = run_child(child);
  fs::current_path(own_folder);
  return result;
}

// In the folder of its source, with our standard streams. Returns why it failed, or "".
std::string run(const fs::path& binary, const Program& program) {
  const fs::path folder =
      fs::is_directory(program.name) ? program.name : program.name.parent_path();
  const ChildResult result = run_child_in(folder, {.program = fs::absolute(binary),
                                                   .arguments = {program.name.stem().string()},
                                                   .inherits_input = true});
  if (result.start_error != 0) return text("cannot start: {}", std::strerror(result.start_error));
  if (result.wait_error != 0) {
    return text("cannot be waited for: {}", std::strerror(result.wait_error));
  }
  const int status = result.status;
  if (WIFSIGNALED(status)) return strsignal(WTERMSIG(status));
  return WEXITSTATUS(status) == 0 ? "" : text("exit status {}", WEXITSTATUS(status));
}

void point_programs_at(const BuildRequest& request, const fs::path& package) {
  if (package.string().find(':') != std::string::npos) {
    refuse("{} has a colon, so it cannot be in ASCEND_CUSTOM_OPP_PATH. Choose another --output",
           package.string());
  }
  const char* others = std::getenv("ASCEND_CUSTOM_OPP_PATH");
  const std::string path = text("{}:{}", package.string(), others != nullptr ? others : "");
  setenv("ASCEND_CUSTOM_OPP_PATH", path.c_str(), 1);
  if (!request.soc.empty()) setenv("FOOTHILL_SOC", request.soc.c_str(), 1);
}

}  // namespace

bool test_op(const BuildRequest& request) {
  const BuiltProject project = build_op(request);
  flush_output();
  std::vector<Program> programs;
  for (const char* suite : {"examples", "tests/ut", "tests/st"}) {
    for (const fs::path& folder : project.layout.operator_folders()) {
      add_programs(project.layout, folder / suite, programs);
    }
  }
  if (programs.empty()) {
    refuse("{} has nothing to run: examples/, tests/ut and tests/st hold no C++ program{}",
           join(request.folders, " and "), project.layout.skipped_text());
  }

  point_programs_at(request, project.package);
  std::vector<std::optional<fs::path>> binaries(programs.size());
  run_jobs(programs.size(), [&](size_t i) {
    binaries[i] = build_program(request_for(request, project, programs[i]));
  });

  size_t passed = 0;
  for (size_t i = 0; i < programs.size(); ++i) {
    const std::string name = programs[i].name.lexically_relative(project.layout.root());
    say("Running " + name);
    const std::string failure = binaries[i] ? run(*binaries[i], programs[i]) : "does not build";
    say(failure.empty() ? "Passed  " + name : text("FAILED  {} ({})", name, failure));
    passed += failure.empty() ? 1 : 0;
  }
  say(text("{} of {} programs passed", passed, programs.size()));
  return passed == programs.size() && project.is_whole;
}

}  // namespace foothill::cli
