// The first step of a gather or a scatter: checking the indices and turning them into offsets.
#pragma once

#include <functional>

#include "loops/index/selection.h"
#include "loops/rows/rows.h"

namespace foothill {

// For each pick, in row-major order, the distance from the table's first element to where the
// pick's elements start.
struct Offsets {
  const int64_t* values;
  int64_t scale;  // The bytes that a value counts.
};

// The values are an index's own entries if those will do, and otherwise it writes them to `room`.
// It fails for an index that is out of range.
using OffsetFinder = std::function<Offsets(const Task&, int64_t* room)>;

constexpr double kNanosecondsPerOffset = 1;

// The bits of `picked` name the axes of `dense` that an index may vary along. A pick is one
// position of those axes. `walked` gives each pick some elements that are added to its offset, or
// has no axes.
OffsetFinder offset_finder(const Selection& selection, const View& dense, uint32_t picked,
                           const Axes& walked);

}  // namespace foothill
