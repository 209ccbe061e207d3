// The first step of a gather or a scatter: checking the indices and turning them into offsets.
#pragma once

#include <functional>

#include "loops/index/selection.h"

namespace foothill {

// For each pick, in row-major order, it writes the bytes from the table's first element to where
// the pick's elements start. It fails for an index that is out of range.
using OffsetFinder = std::function<void(const Task&, int64_t* offsets)>;

constexpr double kNanosecondsPerOffset = 1;

// The bits of `picked` name the axes of `dense` that an index may vary along. A pick is one
// position of those axes.
OffsetFinder offset_finder(const Selection& selection, const View& dense, uint32_t picked);

}  // namespace foothill
