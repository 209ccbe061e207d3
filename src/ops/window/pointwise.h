// A convolution whose windows are single places, and that skips none, is a plain matrix product.
#pragma once

#include "ops/window/convolution_product.h"
#include "ops/window/weight_gradient.h"

namespace foothill {

// Gives nothing for any other, and for one that the direct loop does faster.
std::optional<Work> convolve_pointwise(const Convolution& convolution);

// In the gradient of such weights, the image and the factors can change places. This does that if
// it leaves the direct loop less to transpose.
std::optional<WeightGradient> exchanged_pointwise(const WeightGradient& gradient);

}  // namespace foothill
