#pragma once

#include <cstdint>
#include <vector>

#include "kernels/weighted_sums.h"

namespace foothill {

// Resampling along one axis, as a gather: the taps of each position of the result. Neither the
// first nor the last tap ever moves backward from one position to the next. Positions are
// worked out in Real, which is float or double, as PyTorch does for that type.
template <class Real>
struct AxisWeightsOf {
  AxisWeightsOf() = default;
  AxisWeightsOf(AxisWeightsOf&&) = default;  // Not copied, since `taps` point into `weights`.

  std::vector<TapsOf<Real>> taps;
  std::vector<Real> weights;
};

using AxisWeights = AxisWeightsOf<float>;

// One axis of a forward resize from `input` positions to `output`.
struct Resize {
  int64_t input;
  int64_t output;
  bool align_corners;
  double scale;  // Unless positive, the sizes decide.

  bool operator==(const Resize&) const = default;
};

enum class Filter {
  kNearest,
  kNearestExact,
  kBilinear,
  kBilinearAntialiased,
  kBicubic,
  kBicubicAntialiased
};

constexpr bool picks_one_pixel(Filter filter) {
  return filter == Filter::kNearest || filter == Filter::kNearestExact;
}

constexpr bool is_antialiased(Filter filter) {
  return filter == Filter::kBilinearAntialiased || filter == Filter::kBicubicAntialiased;
}

enum class Direction {
  kForward,   // For each output position, the inputs that it is made of.
  kBackward,  // The transpose: for each input position, the outputs that it went into.
};

// All that decides the weights along one axis.
struct AxisFilter {
  Filter filter;
  Direction direction;
  Resize resize;

  bool operator==(const AxisFilter&) const = default;
  bool copies() const {
    return resize.input == resize.output &&
           (filter == Filter::kNearest || filter == Filter::kBilinear ||
            (filter == Filter::kNearestExact && !(resize.scale > 0)));
  }
};

template <class Real>
AxisWeightsOf<Real> weights_of(const AxisFilter& axis);

}  // namespace foothill
