// Puts one line for each name that Foothill lacks in place of the errors that follow from it.
#pragma once

#include <string>
#include <vector>

#include "cli/process.h"

namespace foothill::cli {

// What to show for a tool that has failed on `files`, which are the sources and their own headers.
// It is `diagnostics` as they are, unless they complain of a name that Foothill lacks.
std::string with_missing_names(const std::string& diagnostics, const std::vector<fs::path>& files);

// Runs a tool and shows that. Returns whether it succeeded.
bool run_showing_missing_names(const Command& command, const std::vector<fs::path>& files);

}  // namespace foothill::cli
