// Nearest-neighbour resizing where a pixel is long enough to be copied as it is.
#pragma once

#include "ops/resample/axis_weights.h"
#include "ops/resample/image.h"

namespace foothill {

// The views are as `resample` takes them.
bool can_copy_pixels(const View& source, const View& target);

// Each position has one tap.
void copy_pixels(const Image& source, const Image& target, const AxisWeights& vertical,
                 const AxisWeights& horizontal);

}  // namespace foothill
