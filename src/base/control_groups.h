// The limits that a container, or any other control group, puts on this process. Each is the
// tightest among the process's group and its ancestors, in version 1 or 2 of the interface. Files
// are looked for under `root`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/export.h"

namespace foothill {

// The processors' worth of time that is allowed, rounded up.
FOOTHILL_API std::optional<int> cpu_quota(const std::string& root = "");

// In bytes. Version 1 spells "no limit" as a huge number, which is returned as it is.
FOOTHILL_API std::optional<uint64_t> memory_quota(const std::string& root = "");

}  // namespace foothill
