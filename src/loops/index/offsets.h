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

// The part of each pick's place in the table that no index decides, in elements. Picks come in runs
// of `length`, within which they are `step` apart.
struct Walk {
  Axes runs;
  int64_t length = 1;
  int64_t step = 0;

  bool is_empty() const { return length == 1; }
  // The picks in a block of evenly spaced runs.
  int64_t block() const { return runs.run_length() * length; }
  int64_t offset_of(int64_t pick) const {
    return runs.offset_of(pick / length) + pick % length * step;
  }
};

constexpr double kNanosecondsPerOffset = 1;

// The bits of `picked` name the axes of `dense` that an index may vary along. A pick is one
// position of those axes. The offsets include `walk`, which may be empty.
OffsetFinder offset_finder(const Selection& selection, const View& dense, uint32_t picked,
                           const Walk& walk);

}  // namespace foothill
