#pragma once

#include <optional>

#include "base/export.h"

namespace foothill {

// What the JSON file given to aclInit says.
struct InitFile {
  std::optional<int> default_device;
};

// A null or empty path is no file. Warns of sections that Foothill does not act on.
FOOTHILL_API InitFile read_init_file(const char* path);

}  // namespace foothill
