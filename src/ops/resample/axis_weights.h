#pragma once

#include <cstdint>
#include <vector>

#include "kernels/weighted_sums.h"

namespace foothill {

// Resampling along one axis, as a gather: the taps of each position of the result. Neither the
// first nor the last tap ever moves backward from one position to the next.
struct AxisWeights {
  AxisWeights() = default;
  AxisWeights(AxisWeights&&) = default;  // Not copied, since `taps` point into `weights`.

  std::vector<Taps> taps;
  std::vector<float> weights;
};

// One axis of a forward resize from `input` positions to `output`.
struct Resize {
  int64_t input;
  int64_t output;
  bool align_corners;
  double scale;  // Unless positive, the sizes decide.

  bool operator==(const Resize&) const = default;
};

enum class Filter { kNearest, kBilinear, kBicubic, kBicubicAntialiased };

// For each output position, the inputs that it is made of.
AxisWeights forward_weights(Filter filter, const Resize& resize);

// The transpose: for each input position, the outputs that it went into.
AxisWeights backward_weights(Filter filter, const Resize& resize);

}  // namespace foothill
