// The flags that set a FOOTHILL_* variable for the program that a command starts.
#pragma once

#include <map>
#include <string>

#include "cli/process.h"

namespace foothill::cli {

using Variables = std::map<std::string, std::string>;

// Takes `word` if it is --check, --strict, --trace or --soc, and moves `next` past its value.
// Without `=`, only a .json file can follow --trace, so that a source is never written over.
bool take_setting(Variables& variables, const std::string& word, Command::const_iterator& next,
                  Command::const_iterator end);

// Puts them in this process's environment. Fails if one is bad.
void apply_settings(const Variables& variables);

}  // namespace foothill::cli
