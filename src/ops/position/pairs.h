// The pairs of elements that a rotary embedding turns.
#pragma once

#include <array>

#include "loops/axes.h"

namespace foothill {

inline void check_pairs(const Operand& x, int64_t mode) {
  if (mode != 0 && mode != 1) {
    refuse("mode is {}, but must be 0 (halves) or 1 (adjacent pairs)", mode);
  }
  if (x.rank == 0 || x.dims[x.rank - 1] % 2 != 0) {
    refuse("{} has shape {}, but its last axis must have an even length", x.name,
           list_text(x.shape()));
  }
}

// The first element of each pair, and the second.
inline std::array<Operand, 2> pairs_of(const Operand& x, int64_t mode) {
  const int axis = x.rank - 1;
  const int64_t count = x.dims[axis] / 2;
  std::array pairs{narrowed(x, axis, 0, count), narrowed(x, axis, mode == 0 ? count : 1, count)};
  if (mode == 1 && count > 1 && x.count() > 0) {
    for (Operand& members : pairs) members.strides[axis] *= 2;
  }
  return pairs;
}

}  // namespace foothill
