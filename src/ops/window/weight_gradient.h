// The gradient of a convolution's weights: each window of an image, times a factor for each filter,
// summed over all windows of the batch.
#pragma once

#include "ops/window/windows.h"

namespace foothill {

// Its shapes have been checked, and its types are floats.
struct WeightGradient {
  Operand image;    // [N, groups * C], and then the inputs of `window_axes`.
  Operand factors;  // [N, groups * F], and then their outputs.
  Operand out;      // [groups * F, C], and then their kernels.
  WindowAxes window_axes;
  int64_t groups;
};

Work work_of(const WeightGradient& gradient);

}  // namespace foothill
