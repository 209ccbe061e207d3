// What the batch norms derive from a channel's moments. `squares` is the sum of the squared
// distances of its `count` elements from their mean.
#pragma once

#include <cmath>

#include "loops/promotion.h"
#include "ops/norm/shapes.h"

namespace foothill {

inline double inverse_deviation(double squares, double count, double eps) {
  return squares == 0 && eps == 0 ? 0 : 1 / std::sqrt(squares / count + eps);
}

inline double updated_mean(double old, double mean, double momentum) {
  return momentum * mean + (1 - momentum) * old;
}

inline double updated_variance(double old, double squares, double count, double momentum) {
  return updated_mean(old, squares / (count - 1), momentum);
}

// States the shape of an output that has such a statistic of x.
inline const Operand& per_channel(Output output, const Operand& x) {
  return output.with_shape(check_channels(x, {}), computing_type(x.dtype),
                           "an entry for each channel");
}

}  // namespace foothill
