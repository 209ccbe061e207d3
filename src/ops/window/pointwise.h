// A convolution whose windows are single places, and that skips none, is a plain matrix product.
#pragma once

#include "ops/window/convolution_product.h"

namespace foothill {

// Gives nothing for any other, and for one that the direct loop does faster.
std::optional<Work> convolve_pointwise(const Convolution& convolution);

}  // namespace foothill
