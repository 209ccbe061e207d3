// The kinds of file that programs are made of. Every command goes by these.
#pragma once

#include <string>

#include "cli/files.h"

namespace foothill::cli {

// What `foothill run` compiles: C, C++ or Ascend C.
bool is_source_file(const fs::path& file);
bool is_cpp_file(const fs::path& file);

// What `foothill run` links: an object or a library.
bool is_binary_file(const fs::path& file);

// Headers, and the other files that hold C or C++ but that `foothill run` does not take.
bool is_included_file(const fs::path& file);

// ".c, .cc ... or .so"
std::string suffixes_text();

// A source as the compiler sees it before it looks for words: plain text, in which a backslash has
// joined its line to the next. Later lines keep their numbers. Fails for UTF-16.
std::string source_text(std::string bytes, const fs::path& file);
std::string read_source(const fs::path& file);

}  // namespace foothill::cli
