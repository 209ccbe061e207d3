// The cube's part in the forms of DataCopy that it shares with the vector core.
#pragma once

#include "ascendc/core/core.h"

namespace foothill::kernel::cube {

// For a plain copy of `bursts` or, if that is null, of `bytes`. True if nothing is left to do.
bool takes_copy(ascendc::Core& core, const Place& to, const Place& from, const Bursts* bursts,
                int64_t bytes);

// From L1 to the bias table or the fixpipe buffer.
void fill_table(ascendc::Core& core, const Place& to, const Place& from, const Bursts& bursts);

// Between L0C and the Unified Buffer, in 16 by 16 matrices.
void copy_matrices(ascendc::Core& core, const Place& to, const Place& from, const Bursts& bursts,
                   bool rectifies);

}  // namespace foothill::kernel::cube
