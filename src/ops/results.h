// What an output's `result` in operators.toml may say. Each gives a dtype and a shape, for callers
// that allocate their outputs. Bad arguments give some harmless shape, and the plan refuses them.
#pragma once

#include <algorithm>

#include "base/view.h"
#include "opbase/descriptors.h"

namespace foothill::results {

inline View like(const View& model, aclDataType dtype) {
  return {.dtype = dtype, .rank = model.rank, .dims = model.dims};
}

inline View like(const View& model) { return like(model, model.dtype); }

// The shape that both broadcast to. Float types that differ give FLOAT.
inline View broadcast(const View& left, const View& right) {
  const View& shorter = left.rank < right.rank ? left : right;
  View view = like(left.rank < right.rank ? right : left,
                   left.dtype == right.dtype ? left.dtype : ACL_FLOAT);
  for (int axis = 0; axis < shorter.rank; ++axis) {
    int64_t& size = view.dims[view.rank - shorter.rank + axis];
    if (size == 1) size = shorter.dims[axis];
  }
  return view;
}

// One number of the model's dtype.
inline View single(const View& model) { return {.dtype = model.dtype}; }

// The model, with `sizes` for its last axes.
inline View resized(const View& model, const IntArray& sizes) {
  View view = like(model);
  if (std::ssize(sizes) <= view.rank) {
    std::transform(sizes.begin(), sizes.end(), view.dims.begin() + view.rank - sizes.size(),
                   [](int64_t size) { return std::max<int64_t>(size, 0); });
  }
  return view;
}

// A loss for each target if `reduction` is 0, and else one for all.
inline View losses(const View& scores, const View& target, int64_t reduction) {
  return reduction == 0 ? like(target, scores.dtype) : single(scores);
}

}  // namespace foothill::results
