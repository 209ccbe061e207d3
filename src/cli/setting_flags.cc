#include "cli/setting_flags.h"

#include <cstdlib>

#include "base/error.h"
#include "base/settings.h"

namespace foothill::cli {

bool take_setting(Variables& variables, const std::string& word, Command::const_iterator& next,
                  Command::const_iterator end) {
  const std::string flag = word.substr(0, word.find('='));
  const std::map<std::string, const char*> names = {{"--check", "FOOTHILL_CHECK"},
                                                    {"--strict", "FOOTHILL_STRICT"},
                                                    {"--trace", "FOOTHILL_TRACE"},
                                                    {"--soc", "FOOTHILL_SOC"}};
  if (!names.contains(flag)) return false;
  std::string value = flag == "--soc" ? "" : "1";
  if (flag != word) {
    value = word.substr(flag.size() + 1);
  } else if (next != end && (flag == "--soc" || (flag == "--trace" && next->ends_with(".json")))) {
    value = *next++;
  }
  if (trim(value).empty()) refuse("{} needs a value", flag);
  variables[names.at(flag)] = value;
  return true;
}

void apply_settings(const Variables& variables) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  // A bad flag is refused before the build.
  parse_settings(
      [&](const char* name) { return variables.contains(name) ? std::getenv(name) : nullptr; });
}

}  // namespace foothill::cli
