// Finds the AscendCL headers and names that source uses, does not define, and the SDK lacks.
#pragma once

#include <string>
#include <vector>

#include "cli/files.h"

namespace foothill::cli {

// With its first use.
struct MissingName {
  std::string name;
  fs::path file;
  int line;
};

// In a file, or in all C and C++ files below a folder.
std::vector<MissingName> find_missing_in_tree(const fs::path& path);

// In the sources, and in the headers of their own that they include.
std::vector<MissingName> find_missing_in_program(const std::vector<fs::path>& sources,
                                                 const std::vector<fs::path>& include_folders);

}  // namespace foothill::cli
