// The options that a project's CMake files give to one operator's kernel.
#pragma once

#include <string>

#include "base/chip.h"
#include "cli/process.h"

namespace foothill::cli {

// Reads add_ops_compile_options and npu_op_kernel_options in the CMakeLists.txt of an operator
// folder, its op_host/ and op_kernel/, and the folder above. It returns flags for the preprocessor.
// CMake is not run, so it prints a line for each option that it has to leave out.
Command options_from_cmake(const fs::path& folder, const std::string& type, const Chip& chip);

}  // namespace foothill::cli
