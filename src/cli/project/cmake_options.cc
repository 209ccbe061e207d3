#include "cli/project/cmake_options.h"

#include <algorithm>
#include <cstdio>

#include "base/error.h"
#include "cli/kernel_build/vendor_flags.h"
#include "cli/project/layout.h"

namespace foothill::cli {
namespace {

struct CmakeCall {
  std::string name;  // In lower case.
  Command arguments;
  int line;
};

struct CmakeToken {
  std::string word;  // Without its quotes.
  int line;
  int depth_change = 0;  // 1 or -1 for a parenthesis.
};

std::vector<CmakeToken> cmake_tokens(std::string_view source) {
  std::vector<CmakeToken> tokens;
  int line = 1;
  while (!source.empty()) {
    size_t length = 1;
    if (source.starts_with("#[[")) {
      length = source.find("]]");
    } else if (source[0] == '#') {
      length = source.find('\n');
    } else if (source[0] == '(' || source[0] == ')') {
      tokens.push_back({"", line, source[0] == '(' ? 1 : -1});
    } else if (std::isspace(static_cast<unsigned char>(source[0])) == 0) {
      const bool is_quoted = source[0] == '"';
      const std::string_view ends = is_quoted ? "\"" : " \t\r\n()#";
      std::string word;
      for (length = is_quoted ? 1 : 0;
           length < source.size() && ends.find(source[length]) == ends.npos; ++length) {
        if (source[length] == '\\' && length + 1 < source.size()) ++length;
        word += source[length];
      }
      length += is_quoted ? 1 : 0;
      tokens.push_back({word, line});
    }
    const std::string_view taken = source.substr(0, length);
    line += static_cast<int>(std::ranges::count(taken, '\n'));
    source.remove_prefix(taken.size());
  }
  return tokens;
}

std::vector<CmakeCall> cmake_calls(const fs::path& file) {
  std::vector<CmakeCall> calls;
  int depth = 0;
  for (const auto& [word, line, depth_change] : cmake_tokens(read_file(file))) {
    if (depth_change != 0) {
      depth += depth_change;
    } else if (depth == 0) {
      calls.push_back({lower_case(word), {}, line});
    } else if (!calls.empty()) {
      calls.back().arguments.push_back(word);
    }
  }
  return calls;
}

// The options of a call such as f(OP_NAME Add COMPUTE_UNIT Ascend910B OPTIONS -g), or none if it is
// for another operator or chip.
Command options_for(const CmakeCall& call, const std::string& type, const Chip& chip) {
  if (call.name != "add_ops_compile_options" && call.name != "npu_op_kernel_options") return {};
  bool is_named = false;
  Command units;
  Command options;
  Command* list = nullptr;
  for (const std::string& word : call.arguments) {
    if (word == "OP_NAME" || word == "COMPUTE_UNIT" || word == "OPTIONS") {
      list = word == "OP_NAME" ? nullptr : word == "OPTIONS" ? &options : &units;
    } else if (list != nullptr) {
      list->push_back(word);
    } else {
      is_named = is_named || word == "ALL" || word == type;
    }
  }
  const bool fits = units.empty() || std::ranges::any_of(units, [&](const std::string& unit) {
                      const Chip* named = find_chip(unit);
                      return named != nullptr && named->family == chip.family;
                    });
  return is_named && fits ? options : Command{};
}

// The device's compiler warns of other things than the host's, and -O and -g are Foothill's choice.
bool is_for_device_compiler(const std::string& option) {
  return option.starts_with("-W") || option.starts_with("-O") || option.starts_with("-g") ||
         option == "-w" || option == "-fpermissive" || option == "-std=c++17";
}

void add_options(Command options, const fs::path& file, int line, bool is_certain, const Chip& chip,
                 Command& flags) {
  const auto leave_out = [&](const std::string& why) {
    std::puts(text("Left out: {}:{}: {}", shown(file), line, why).c_str());
  };
  for (auto next = options.begin(); next != options.end();) {
    std::string option = *next++;
    for (const std::string_view own :
         {"${CMAKE_CURRENT_SOURCE_DIR}", "${CMAKE_CURRENT_LIST_DIR}"}) {
      const size_t place = option.find(own);
      if (place != std::string::npos) option.replace(place, own.size(), file.parent_path());
    }
    const bool has_value = option == "-mllvm" || option == "-D" || option == "-U" || option == "-I";
    if (has_value && next != options.end()) option += (option == "-mllvm" ? "=" : "") + *next++;
    Command translated = {option};
    try {
      const VendorFlags vendor(translated);
      vendor.chip(&chip);  // Fails if the option is for another architecture.
      append(translated, vendor.for_compiler());
    } catch (const Error& error) {
      leave_out(error.what());
      continue;
    }
    if (translated.empty() || is_for_device_compiler(option)) continue;
    const std::string& flag = translated[0];
    if (flag.find('$') != std::string::npos || !is_certain) {
      leave_out(option + " depends on what only CMake knows. If it applies, pass it as a flag");
    } else if (flag.size() > 2 &&
               (flag.starts_with("-D") || flag.starts_with("-U") || flag.starts_with("-I/"))) {
      flags.push_back(flag);
    } else {
      leave_out(option + " is no option that foothill build-op takes from CMake files");
    }
  }
}

void read_options(const fs::path& file, const std::string& type, const Chip& chip, Command& flags) {
  std::vector<bool> blocks;  // Whether each that is open is known to run.
  for (const CmakeCall& call : cmake_calls(file)) {
    const std::string& name = call.name;
    if (name == "if" || name == "foreach" || name == "while" || name == "function" ||
        name == "macro") {
      // The vendor's operator libraries set this for every build outside its own toolkit.
      blocks.push_back(name == "if" && call.arguments == Command{"BUILD_OPEN_PROJECT"});
    } else if (!blocks.empty() && name.starts_with("else")) {
      blocks.back() = false;
    } else if (!blocks.empty() && name.starts_with("end")) {
      blocks.pop_back();
    } else {
      add_options(options_for(call, type, chip), file, call.line,
                  std::ranges::count(blocks, false) == 0, chip, flags);
    }
  }
}

}  // namespace

Command options_from_cmake(const fs::path& folder, const std::string& type, const Chip& chip) {
  Command flags;
  for (const fs::path& place :
       {folder.parent_path(), folder, folder / "op_host", folder / "op_kernel"}) {
    const fs::path file = place / "CMakeLists.txt";
    if (is_file(file)) read_options(file, type, chip, flags);
  }
  return flags;
}

}  // namespace foothill::cli
