// Finds the vendor's headers and names that source uses, does not define, and the SDK lacks.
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

struct MissingReport {
  std::vector<MissingName> missing;
  size_t files_read = 0;
  std::vector<std::string> gaps;     // What was not read or understood, and may hide a name.
  std::vector<std::string> remarks;  // What else was left out. It gives no sign of hiding one.
};

// In files, in all that is below folders, and in the headers that those include.
MissingReport find_missing(const std::vector<fs::path>& roots);

}  // namespace foothill::cli
