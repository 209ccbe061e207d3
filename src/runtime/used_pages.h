// Finds the pages of shared memory that hold data. Reading any other would make the system fill it.
#pragma once

#include <cstddef>
#include <span>

#include "base/function_ref.h"

namespace foothill {

// A page in swap looks like one that was never used. True if that cannot be told.
bool may_have_pages_in_swap();

// Visits the runs of whole pages in `memory`, leaving out pages of zeros. With `skips_absent`,
// pages that are not in memory count as zeros, and are not read. Stops when `visit` returns false.
bool for_each_used_run(std::span<std::byte> memory, bool skips_absent,
                       FunctionRef<bool(std::span<std::byte>)> visit);

}  // namespace foothill
