// Chooses the loop that computes a convolution, or the gradient of its weights.
#pragma once

#include "ops/window/convolution_product.h"
#include "ops/window/weight_gradient.h"

namespace foothill {

Work convolve(const Convolution& convolution);
Work sum_windows(const WeightGradient& gradient);

}  // namespace foothill
