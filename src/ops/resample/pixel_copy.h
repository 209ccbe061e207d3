// Nearest-neighbour resizing as copies of whole pixels, or as shuffles within rows.
#pragma once

#include "ops/resample/axis_weights.h"
#include "ops/resample/image.h"

namespace foothill {

// The views are as `resample` takes them.
bool can_copy_pixels(const View& source, const View& target);

// Each position has one tap.
void copy_pixels(const Image& source, const Image& target, const AxisWeights& vertical,
                 const AxisWeights& horizontal);

// The same for planes, by shuffling the bytes of each row. It does nothing and returns false unless
// the rows are dense and of one dtype, and neighbours in the target come from nearby.
bool copy_within_rows(const Image& source, const Image& target, const AxisWeights& vertical,
                      const AxisWeights& horizontal);

}  // namespace foothill
