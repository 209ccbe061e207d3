#pragma once

#include <string>

namespace foothill {

// For the small files that settings are in. Fails with 100003, saying that `name` is `path`, if it
// cannot be read or is larger than 1 MiB.
std::string read_text_file(const char* name, const char* path);

}  // namespace foothill
