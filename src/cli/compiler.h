// The host compiler, and the flags that code for this SDK needs.
#pragma once

#include <string>
#include <vector>

#include "base/chip.h"
#include "cli/process.h"

namespace foothill::cli {

// $CXX, or else c++.
Command find_compiler();

// All that `compiler` prints, in English, when it is given these further words.
std::string ask_compiler(const Command& compiler, const Command& question);

// Changes with whatever can make one command give another result: the compiler, the tools that it
// or a wrapper may start, the variables that they read, and this program.
std::string toolchain_state(const Command& compiler);

// Where clients' headers are, and the further folder of Ascend C's.
std::vector<fs::path> client_include_folders();
fs::path ascendc_include_folder();

// What FOOTHILL_SOC names, or null. Fails if any setting is bad.
const Chip* chip_in_environment();

// For source that holds kernels. Without a chip, the kernels run on whichever FOOTHILL_SOC names.
Command kernel_flags(const Chip* chip);

}  // namespace foothill::cli
