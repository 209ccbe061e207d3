// A parser accepts its input, or refuses it with an Error that says where the input came from.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/settings.h"
#include "check/suppressions.h"
#include "cli/missing/name_scan.h"
#include "cli/rewriter/kernel_cores.h"
#include "cli/rewriter/kernel_source.h"
#include "fuzz/targets.h"
#include "runtime/init_file.h"

namespace foothill::test {
namespace {

// Lines of NAME=VALUE, where NAME lacks its FOOTHILL_.
void fuzz_settings(std::string_view input) {
  std::map<std::string, std::string> variables;
  while (!input.empty()) {
    const std::string_view line = input.substr(0, input.find('\n'));
    const size_t equals = std::min(line.find('='), line.size());
    variables[text("FOOTHILL_{}", line.substr(0, equals))] =
        line.substr(std::min(equals + 1, line.size()));
    input.remove_prefix(std::min(input.size(), line.size() + 1));
  }
  try {
    const Settings parsed = parse_settings([&](const char* name) {
      return variables.contains(name) ? variables[name].c_str() : nullptr;
    });
    insist(parsed.devices >= 1 && parsed.devices <= kMaxDevices && parsed.threads >= 0 &&
               parsed.device_memory > 0,
           "accepted counts are in range");
    for (const PlannedFailure& failure : parsed.failures) {
      insist(failure.nth > 0 && (failure.is_task || !failure.name.empty()),
             "a failure has a name and a turn");
    }
  } catch (const Error& error) {
    insist(std::string_view(error.what()).starts_with("FOOTHILL_"), "a refusal names the variable");
  }
}

void fuzz_init_file(std::string_view input) {
  static const int file = memfd_create("init", 0);
  insist(
      ftruncate(file, 0) == 0 && pwrite(file, input.data(), input.size(), 0) == std::ssize(input),
      "the file can be written");
  try {
    const InitFile read = read_init_file(text("/proc/self/fd/{}", file).c_str());
    insist(read.default_device.value_or(0) == 0, "the default device exists");
  } catch (const Error& error) {
    insist(std::string_view(error.what()).starts_with("configPath") ||
               error.code() == ACL_ERROR_RT_INVALID_DEVICEID,
           "a refusal names the file");
  }
}

void fuzz_suppressions(std::string_view input) {
  const Stack stack{"at", "aclrtFree", {{{"/src/main.cpp", 12, "release"}, "program", 1}, {}}};
  try {
    const check::Suppressions rules(input, "rules.txt");
    insist(!rules.match({Severity::kError, "bad-setting", "", {}, {stack}}),
           "only checks are suppressed");
    const bool matches = rules.match({Severity::kError, "double-free", "", {}, {stack}});
    insist(!matches || input.find(':') != std::string_view::npos, "only a rule matches");
  } catch (const Error& error) {
    insist(std::string_view(error.what()).starts_with("rules.txt"), "a refusal names the file");
  }
}

void fuzz_rewriter(std::string_view input) {
  try {
    cli::launchers_of(cli::find_kernel_entries(input));
    cli::can_run_on_cube_cores(cli::PreprocessedCode(input));
    cli::rewrite_kernel_source(input,
                               {.define_launchers = true,
                                .dropped_launches = cli::launches_in(cli::PreprocessedCode(input)),
                                .build = cli::CoreBuild::kVector,
                                .has_lines_for_one_kind = true});
    const std::string rewritten = cli::rewrite_kernel_source(input);
    const auto is_in_input = [&](const char* word) { return input.find(word) != input.npos; };
    if (std::ranges::none_of(std::array{"<<<", "__", "aicore", "host", "inline", "tik2",
                                        "g_coreType", "AscendC", "oothill"},
                             is_in_input)) {
      insist(rewritten == input, "plain C++ stays as it is");
    }
    insist(std::ranges::count(rewritten, '\n') == std::ranges::count(input, '\n'),
           "lines keep their numbers");
  } catch (const Error& error) {
    insist(*error.what() != '\0', "a refusal says why");
  }
}

// What `foothill ops --missing` does with one source.
void fuzz_names(std::string_view input) {
  try {
    const cli::ParsedSource source("client.cpp", std::string(input));
    cli::MacroTable macros;
    macros.add(source);
    for (const auto& [use, line] : cli::NameScan(source, macros).uses) {
      insist(!use.first.empty() && line >= 1, "a use has a name and a line");
    }
  } catch (const Error& error) {
    insist(*error.what() != '\0', "a refusal says why");
  }
}

const bool added =
    add_fuzz_target("settings", fuzz_settings) && add_fuzz_target("init_file", fuzz_init_file) &&
    add_fuzz_target("suppressions", fuzz_suppressions) &&
    add_fuzz_target("rewriter", fuzz_rewriter) && add_fuzz_target("names", fuzz_names);

}  // namespace
}  // namespace foothill::test
