// The host compiler, and the flags that code for this SDK needs.
#pragma once

#include <string>
#include <vector>

#include "base/chip.h"
#include "cli/process.h"

namespace foothill::cli {

// $CXX, or else c++.
Command find_compiler();

// Where clients' headers are, and the further folder of Ascend C's.
std::vector<fs::path> client_include_folders();
fs::path ascendc_include_folder();

// What FOOTHILL_SOC names, or null. Fails if any setting is bad.
const Chip* chip_in_environment();

// For source that holds kernels. Without a chip, the kernels run on whichever FOOTHILL_SOC names.
Command kernel_flags(const Chip* chip);

// The files that a make rule depends on.
std::vector<fs::path> prerequisites_of(const std::string& rule);

// The reverse, for one file.
std::string escaped_for_make(const fs::path& file);

}  // namespace foothill::cli
