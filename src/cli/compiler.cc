#include "cli/compiler.h"

#include <sstream>

#include "base/error.h"
#include "base/settings.h"
#include "cli/file_stamp.h"

namespace foothill::cli {

Command find_compiler() {
  const char* chosen = std::getenv("CXX");
  Command compiler;
  std::istringstream words(chosen != nullptr ? chosen : "");
  for (std::string word; words >> word;) compiler.push_back(word);
  if (!compiler.empty()) {
    if (!find_program(compiler[0])) refuse("CXX is \"{}\", which is no program", chosen);
    return compiler;
  }
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (find_program(name)) return {name};
  }
  refuse("there is no C++ compiler: install g++, or set CXX");
}

std::string ask_compiler(const Command& compiler, const Command& question) {
  Command command = {"/bin/sh", "-c", R"(LC_ALL=C "$@" >&2)", "sh"};
  append(command, compiler);
  append(command, question);
  return run_to_end(command).diagnostics;
}

std::string toolchain_state(const Command& compiler) {
  Command state = {stamp_of("/proc/self/exe")};
  const auto add_file = [&](const fs::path& file) {
    if (is_file(file)) append(state, {file, stamp_of(file)});
  };
  Command tools = compiler;
  append(tools, {"c++", "g++", "clang++", "cc", "gcc", "clang", "as", "ld"});
  // A wrapper such as ccache stands first on the PATH, and starts the next program of its name.
  const std::vector<fs::path> search_path = folders_in_variable("PATH");
  for (const std::string& tool : tools) {
    if (const std::optional<fs::path> found = find_program(tool)) add_file(*found);
    if (tool.starts_with('@')) add_file(tool.substr(1));
    for (const fs::path& folder : search_path) add_file(folder / tool);
  }
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",
                           "LD_RUN_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH",
                           "CCC_OVERRIDE_OPTIONS", "NIX_CFLAGS_COMPILE", "NIX_LDFLAGS"}) {
    if (const char* value = std::getenv(name)) append(state, {name, value});
  }
  return joined(compiler) + joined(state);
}

std::vector<fs::path> client_include_folders() {
  const fs::path include = sdk_root() / "include";
  return {include, include / "aclnn", include / "aclnnop"};
}

fs::path ascendc_include_folder() { return sdk_root() / "include/ascendc"; }

const Chip* chip_in_environment() {
  return parse_settings([](const char* name) { return std::getenv(name); }).chip;
}

Command kernel_flags(const Chip* chip) {
  // A report finds its line by a call's return address. -O2 would merge calls and make tail calls.
  // -Wcomment shows a GBK comment whose last byte is a backslash, which swallows the next line.
  Command flags = {"-O1",
                   "-g",
                   "-fno-optimize-sibling-calls",
                   "-fno-strict-aliasing",
                   "-ffp-contract=off",
                   "-fstack-clash-protection",
                   "-Wcomment"};
  if (chip != nullptr) {
    flags.push_back(text("-DFOOTHILL_CHIP=\"{}\"", chip->name));
    flags.push_back(text("-D__CCE_AICORE__={}", profile_of(chip->family).core_version));
    flags.push_back(text("-D__NPU_ARCH__={}", profile_of(chip->family).architecture));
  }
  return flags;
}

}  // namespace foothill::cli
