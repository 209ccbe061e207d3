#pragma once

#include <atomic>
#include <cstdint>

namespace foothill {

// The id of the newest allocation. Ids only rise, so they also tell what was allocated after some
// work had been queued. Only the table of allocations changes it.
inline std::atomic<uint64_t> newest_allocation_id{0};

}  // namespace foothill
