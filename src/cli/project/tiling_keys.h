// The device's compiler builds a kernel for each tiling key. Foothill does so only for code that
// needs its key as a constant.
#pragma once

#include <cstdint>
#include <set>

#include "cli/kernel_build/core_builds.h"

namespace foothill::cli {

// Empty if one build can serve every key. Fails for a key whose value cannot be read off the code.
std::set<uint64_t> keys_that_need_builds(const KernelText& kernel);

}  // namespace foothill::cli
