#include "cli/compiler.h"

#include <cctype>
#include <sstream>
#include <utility>

#include "base/error.h"
#include "base/settings.h"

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

std::vector<fs::path> prerequisites_of(const std::string& rule) {
  std::vector<fs::path> files;
  std::string name;
  for (size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
    const std::string_view pair = std::string_view(rule).substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      name += rule[++i];
    } else if (pair != "\\\n" && std::isspace(static_cast<unsigned char>(rule[i])) == 0) {
      name += rule[i];
    } else if (!name.empty()) {
      files.emplace_back(std::exchange(name, {}));
    }
  }
  return files;
}

std::string escaped_for_make(const fs::path& file) {
  std::string escaped;
  for (const char letter : file.string()) {
    if (letter == ' ' || letter == '#') escaped += '\\';
    if (letter == '$') escaped += '$';
    escaped += letter;
  }
  return escaped;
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
