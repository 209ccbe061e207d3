// The loop of every element-wise operator: strides, merging of axes, tiles and threads.
#pragma once

#include <algorithm>
#include <span>

#include "kernels/formula_pipeline.h"
#include "runtime/plan.h"

namespace foothill {

// A formula's kernel is given such a tensor as it is given a scalar.
inline bool is_one_element(const View& view) {
  return std::ranges::all_of(view.shape(), [](int64_t length) { return length == 1; }) &&
         bits_of(view.dtype) >= 8;
}

// Applies `pipeline` to its tensors in one pass, and works in place. The outputs come first and
// have one shape, to which the inputs must broadcast. `nanoseconds` is for one element, if that is
// more than moving it takes.
Work map_elements(FormulaPipeline&& pipeline, std::span<const Operand* const> tensors,
                  double nanoseconds = 0);

}  // namespace foothill
