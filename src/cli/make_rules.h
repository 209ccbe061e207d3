// The dependency files that compilers and linkers write.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/files.h"

namespace foothill::cli {

// The files that a compiler's rule depends on. The format cannot spell every name, so a caller
// should distrust a result that names a file which does not exist.
std::vector<fs::path> prerequisites_of(std::string_view rule);

// Those of a linker's rule that still exist.
std::vector<fs::path> linked_files_of(const std::string& rule);

std::string escaped_for_make(const fs::path& file);

}  // namespace foothill::cli
