// Convolutions in which each group is one channel with one filter. As matrix products they would
// use each gathered window only once. This loop gathers none: a vector holds several channels.
#pragma once

#include "ops/window/convolution_product.h"
#include "ops/window/weight_gradient.h"

namespace foothill {

// The loop also needs to compute in float32, with several channels and planes that fit a cache.
bool suits_depthwise_loop(const Convolution& convolution);
bool suits_depthwise_loop(const WeightGradient& gradient);

// The output is not empty.
Work convolve_depthwise(const Convolution& convolution);

// `sums` has an axis before those of the gradient. The samples are shared out along it, and there
// is at least one for each place.
Work sum_windows_depthwise(const WeightGradient& gradient, const Operand& sums);

}  // namespace foothill
