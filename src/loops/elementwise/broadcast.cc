#include "loops/elementwise/broadcast.h"

#include <algorithm>

#include "base/error.h"

namespace foothill {
namespace {

// Axes are matched from the last, and missing ones have length 1.
int64_t length_from_end(const View& view, int back) {
  return back <= view.rank ? view.dims[view.rank - back] : 1;
}

}  // namespace

Operand broadcast_to(const Operand& input, const Operand& output) {
  Operand wide = input;
  wide.rank = output.rank;
  wide.dims = output.dims;
  wide.strides = {};
  for (int back = 1; back <= input.rank; ++back) {
    const int64_t length = length_from_end(input, back);
    if (back > output.rank || (length != 1 && length != length_from_end(output, back))) {
      refuse("{} has shape {}, which does not broadcast to {}, that of {}", input.name,
             list_text(input.shape()), list_text(output.shape()), output.name);
    }
    if (length != 1) wide.strides[wide.rank - back] = input.strides[input.rank - back];
  }
  return wide;
}

View broadcast_shape(std::span<const Operand* const> inputs) {
  int rank = 0;
  for (const Operand* input : inputs) rank = std::max(rank, input->rank);
  std::array<int64_t, kMaxRank> shape{};
  for (int back = 1; back <= rank; ++back) {
    const Operand* decider = *inputs.begin();
    for (const Operand* input : inputs) {
      const int64_t length = length_from_end(*input, back);
      if (length_from_end(*decider, back) == 1) decider = input;
      if (length != 1 && length != length_from_end(*decider, back)) {
        refuse("{} has shape {}, which does not broadcast with {}, that of {}", input->name,
               list_text(input->shape()), list_text(decider->shape()), decider->name);
      }
    }
    shape[rank - back] = length_from_end(*decider, back);
  }
  return {.rank = rank, .dims = shape};
}

uint32_t repeated_axes(const View& terms, const View& variable) {
  const int lacking = terms.rank - variable.rank;
  uint32_t axes = 0;
  for (int axis = 0; axis < terms.rank; ++axis) {
    if (axis < lacking || variable.dims[axis - lacking] == 1) axes |= 1U << axis;
  }
  return axes;
}

}  // namespace foothill
