// The first step of a gather or a scatter: checking the indices and turning them into offsets.
#pragma once

#include "loops/index/selection.h"

namespace foothill {

// The bits of `picked` name the axes of `dense` that an index may vary along. A pick is one
// position of those axes. For each pick, in row-major order, this writes to `offsets_slot` an
// int64_t: the bytes from the table's first element to where the pick's elements start.
Work find_offsets(const Selection& selection, const View& dense, uint32_t picked, int offsets_slot);

}  // namespace foothill
