// Asks the compiler where it looks for files.
#pragma once

#include <optional>
#include <vector>

#include "cli/process.h"

namespace foothill::cli {

// Some of them may not exist yet.
struct CompilerFolders {
  std::vector<fs::path> headers;
  std::vector<fs::path> libraries;
};

// `command` is a compiler with its flags. Gives nothing if its answer cannot be understood.
std::optional<CompilerFolders> compiler_folders(const Command& command);

}  // namespace foothill::cli
