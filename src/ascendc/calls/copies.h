// The steps that copies of every form share.
#pragma once

#include "ascendc/core/core.h"

namespace foothill::kernel {

// Chooses the copy's row and checks its ends. False if it has nothing to do.
bool begin_copy(ascendc::Core& core, const Place& to, const Place& from, int64_t bytes);
// Warns if the core's atomic mode was set for another type than the one that it writes.
void check_atomic_type(ascendc::Core& core, Element written);
// One contiguous run, after begin_copy. The offsets count bytes.
void copy_burst(ascendc::Core& core, const Place& to, int64_t to_offset, const Place& from,
                int64_t from_offset, int64_t bytes);
// All of a copy whose lengths and gaps count blocks.
void copy_whole_blocks(ascendc::Core& core, const Place& to, const Place& from,
                       const Bursts& bursts);

}  // namespace foothill::kernel
