#include "ops/resample/axis_weights.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "ops/resample/cubic.h"

namespace foothill {
namespace {

// PyTorch's kernels round a position once, except its bicubic gradient. The two differ in the last
// place, just below a power of two.
enum class Rounding { kOnce, kAfterEachStep };

// Where outputs are sampled. Positions are worked out in PyTorch's type and order, so that a
// gradient belongs to the forward pass that PyTorch ran.
template <class Real>
class Sampling {
 public:
  Sampling(const Resize& resize, Rounding rounding)
      : resize_(resize), rounding_(rounding), step_(step_of(resize)) {}

  struct Point {
    int64_t below;  // The input position at or before it, from -1 to the last.
    Real fraction;
  };

  Real step() const { return step_; }

  Point at(int64_t output) const {
    constexpr Real kHalf = 0.5;
    const auto index = static_cast<Real>(output);
    if (resize_.align_corners) return split(step_ * index);
    if (rounding_ == Rounding::kAfterEachStep) return split(step_ * (index + kHalf) - kHalf);
    return split(static_cast<Real>(static_cast<double>(step_) * (index + kHalf) - 0.5));
  }

  Point split(Real position) const {
    const int64_t last = resize_.input - 1;
    int64_t below = last;
    if (position < static_cast<Real>(last)) {
      below = position < 0 ? -1 : std::min(last, static_cast<int64_t>(position));
    }
    return {below, std::clamp<Real>(position - static_cast<Real>(below), 0, 1)};
  }

 private:
  static Real step_of(const Resize& resize) {
    // Any larger step has the same effect, but could make an infinite position.
    constexpr double kLargestStep = 0x1p60;
    if (resize.align_corners) {
      if (resize.output == 1) return 0;
      return static_cast<Real>(resize.input - 1) / static_cast<Real>(resize.output - 1);
    }
    if (resize.scale > 0) return static_cast<Real>(std::min(1 / resize.scale, kLargestStep));
    return static_cast<Real>(resize.input) / static_cast<Real>(resize.output);
  }

  Resize resize_;
  Rounding rounding_;
  Real step_;
};

double antialiasing_cubic(double d) {
  constexpr double kA = -0.5;
  return d < 1 ? cubic_near(kA, d) : d < 2 ? cubic_far(kA, d) : 0;
}

// Each function appends the weights of one output, and returns its first input.
template <class Real>
class FilterBuilder {
 public:
  FilterBuilder(const Resize& resize, Rounding rounding, std::vector<Real>& weights)
      : resize_(resize),
        sampling_(resize, rounding),
        nearest_sampling_(resize, rounding),
        weights_(weights) {}

  int64_t append(Filter filter, int64_t output) {
    if (filter == Filter::kBicubic) return bicubic(output);
    if (filter == Filter::kBilinear) return bilinear(output);
    if (filter == Filter::kNearestExact) return nearest_exact(output);
    return filter == Filter::kNearest ? nearest(output) : antialiased(filter, output);
  }

 private:
  int64_t nearest(int64_t output) {
    weights_.push_back(1);
    if (resize_.output == resize_.input) return output;
    if (resize_.output == 2 * resize_.input) return output / 2;
    return nearest_sampling_.split(nearest_sampling_.step() * static_cast<float>(output)).below;
  }

  int64_t nearest_exact(int64_t output) {
    weights_.push_back(1);
    const double centre = (static_cast<double>(output) + 0.5) * nearest_sampling_.step();
    return nearest_sampling_.split(static_cast<float>(centre)).below;
  }

  int64_t bilinear(int64_t output) {
    if (resize_.output == resize_.input) return nearest(output);
    auto point = sampling_.at(output);
    if (point.below < 0) point = {0, 0};
    return append_within_edges<2>(point.below, {1.0 - point.fraction, point.fraction});
  }

  int64_t bicubic(int64_t output) {
    constexpr double kA = -0.75;
    const auto point = sampling_.at(output);
    const double t = point.fraction;
    return append_within_edges<4>(point.below - 1, {cubic_far(kA, 1 + t), cubic_near(kA, t),
                                                    cubic_near(kA, 1 - t), cubic_far(kA, 2 - t)});
  }

  // The filter is widened to the step, cut off at the edges, and scaled to a sum of 1.
  int64_t antialiased(Filter filter, int64_t output) {
    const bool is_cubic = filter == Filter::kBicubicAntialiased;
    const Real radius = is_cubic ? 2 : 1;
    const Real width = std::max<Real>(sampling_.step(), 1);
    const auto centre = static_cast<Real>(sampling_.step() * (static_cast<double>(output) + 0.5));
    const auto rounded = [&](Real position) {
      return static_cast<int64_t>(
          std::clamp(position + 0.5, 0.0, static_cast<double>(resize_.input)));
    };
    const int64_t first = rounded(centre - radius * width);
    const int64_t end = rounded(centre + radius * width);
    exact_.clear();
    for (int64_t input = first; input < end; ++input) {
      const double d = std::abs(static_cast<double>(input) + 0.5 - centre) / width;
      exact_.push_back(is_cubic ? antialiasing_cubic(d) : std::max(1 - d, 0.0));
    }
    const double total = std::accumulate(exact_.begin(), exact_.end(), 0.0);
    for (const double weight : exact_) {
      weights_.push_back(static_cast<Real>(total != 0 ? weight / total : weight));
    }
    return first;
  }

  // Taps that fall off an edge are added to the input there.
  template <int kCount>
  int64_t append_within_edges(int64_t first, const std::array<double, kCount>& weights) {
    const auto within = [&](int64_t input) {
      return std::clamp<int64_t>(input, 0, resize_.input - 1);
    };
    double sum = 0;
    for (int i = 0; i < kCount; ++i) {
      sum += weights[i];
      if (i + 1 < kCount && within(first + i + 1) == within(first + i)) continue;
      weights_.push_back(static_cast<Real>(sum));
      sum = 0;
    }
    return within(first);
  }

  Resize resize_;
  Sampling<Real> sampling_;
  Sampling<float> nearest_sampling_;  // PyTorch picks the same pixels for every type.
  std::vector<Real>& weights_;
  std::vector<double> exact_;
};

template <class Real>
void point_taps_at_weights(AxisWeightsOf<Real>& axis) {
  const Real* next = axis.weights.data();
  for (TapsOf<Real>& taps : axis.taps) {
    taps.weights = next;
    next += taps.count;
  }
}

template <class Real>
AxisWeightsOf<Real> weights_of_outputs(Filter filter, const Resize& resize, Rounding rounding) {
  AxisWeightsOf<Real> axis;
  axis.taps.resize(resize.output);
  axis.weights.reserve(4 * resize.output);
  FilterBuilder<Real> filters(resize, rounding, axis.weights);
  for (int64_t output = 0; output < resize.output; ++output) {
    const int64_t before = std::ssize(axis.weights);
    axis.taps[output].first = filters.append(filter, output);
    axis.taps[output].count = std::ssize(axis.weights) - before;
  }
  point_taps_at_weights(axis);
  return axis;
}

template <class Real>
AxisWeightsOf<Real> weights_of_inputs(Filter filter, const Resize& resize) {
  const AxisWeightsOf<Real> forward = weights_of_outputs<Real>(
      filter, resize, filter == Filter::kBicubic ? Rounding::kAfterEachStep : Rounding::kOnce);
  AxisWeightsOf<Real> axis;
  axis.taps.resize(resize.input);
  axis.weights.reserve(forward.weights.size());
  // Taps never move backward, so the outputs that use an input are adjacent.
  int64_t first = 0;
  for (int64_t input = 0; input < resize.input; ++input) {
    while (first < resize.output && forward.taps[first].first + forward.taps[first].count <= input)
      ++first;
    int64_t end = first;
    for (; end < resize.output && forward.taps[end].first <= input; ++end) {
      axis.weights.push_back(forward.taps[end].weights[input - forward.taps[end].first]);
    }
    axis.taps[input] = {first, end - first, nullptr};
  }
  point_taps_at_weights(axis);
  return axis;
}

}  // namespace

template <class Real>
AxisWeightsOf<Real> weights_of(const AxisFilter& axis) {
  return axis.direction == Direction::kForward
             ? weights_of_outputs<Real>(axis.filter, axis.resize, Rounding::kOnce)
             : weights_of_inputs<Real>(axis.filter, axis.resize);
}

template AxisWeightsOf<float> weights_of(const AxisFilter& axis);
template AxisWeightsOf<double> weights_of(const AxisFilter& axis);

}  // namespace foothill
