// The float32 resampling engine. Operators differ only in the weights that they give it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/view.h"
#include "ops/resample/axis_weights.h"
#include "ops/resample/image.h"

namespace foothill {

// An estimate for one thread.
double resample_nanoseconds(const View& source, const View& target);

// target[n, c, y, x] is the sum of source[n, c, i, j] over the taps i of y and j of x, times both
// weights. It is summed in float32 and rounded once. The views have their axes in the order of
// ImageAxis and any strides, are each FLOAT, FLOAT16 or BF16, and are not empty. Returns
// whether a sum may have overflowed.
bool resample(const View& source, std::byte* source_data, const View& target,
              std::byte* target_data, const AxisWeights& vertical, const AxisWeights& horizontal);

}  // namespace foothill
