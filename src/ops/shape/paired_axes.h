// Copies between tensors whose axes have been split, so that they correspond.
#pragma once

#include <vector>

#include "runtime/plan.h"

namespace foothill {

inline double nanoseconds_to_move(const View& view) {
  constexpr double kNanosecondsPerElement = 0.2;
  return static_cast<double>(view.count()) * kNanosecondsPerElement;
}

struct PairedAxis {
  int64_t length;
  int64_t from_stride;
  int64_t to_stride;
};

// Pairs the axes of `from`, from `first_axis` on, with one axis that has their elements in
// row-major order. `from` must not be empty.
std::vector<PairedAxis> unflattened_axes(const View& from, int first_axis, int64_t to_stride);

// Splitting axes can give more than a view has room for. The shortest are then looped over.
Work copy_along(std::vector<PairedAxis> axes, Operand from, Operand to);

}  // namespace foothill
