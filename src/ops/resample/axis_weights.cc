#include "ops/resample/axis_weights.h"

#include <algorithm>
#include <array>

namespace foothill {
namespace {

// Where outputs are sampled. Positions are float32, and worked out in PyTorch's order, so that a
// gradient belongs to the forward pass that PyTorch ran.
class Sampling {
 public:
  explicit Sampling(const Resize& resize) : resize_(resize), step_(step_of(resize)) {}

  struct Point {
    int64_t below;  // The input position at or before it, from -1 to the last.
    float fraction;
  };

  Point at(int64_t output) const {
    const auto index = static_cast<float>(output);
    const float position = resize_.align_corners ? step_ * index : step_ * (index + 0.5F) - 0.5F;
    const int64_t last = resize_.input - 1;
    int64_t below = last;
    if (position < static_cast<float>(last)) {
      below = position < 0 ? -1 : std::min(last, static_cast<int64_t>(position));
    }
    return {below, std::clamp(position - static_cast<float>(below), 0.0F, 1.0F)};
  }

 private:
  static float step_of(const Resize& resize) {
    if (resize.align_corners) {
      if (resize.output == 1) return 0;
      return static_cast<float>(resize.input - 1) / static_cast<float>(resize.output - 1);
    }
    if (resize.scale > 0) return static_cast<float>(1 / resize.scale);
    return static_cast<float>(resize.input) / static_cast<float>(resize.output);
  }

  Resize resize_;
  float step_;
};

// Keys' cubic with a = -0.75, at the four inputs around a point.
std::array<double, 4> cubic_weights(double fraction) {
  constexpr double kA = -0.75;
  const auto near = [](double d) { return ((kA + 2) * d - (kA + 3)) * d * d + 1; };
  const auto far = [](double d) { return ((kA * d - 5 * kA) * d + 8 * kA) * d - 4 * kA; };
  return {far(1 + fraction), near(fraction), near(1 - fraction), far(2 - fraction)};
}

}  // namespace

AxisWeights bicubic_backward_weights(const Resize& resize) {
  const Sampling sampling(resize);
  const auto clamp = [&](int64_t input) { return std::clamp<int64_t>(input, 0, resize.input - 1); };
  AxisWeights axis;
  axis.taps.resize(resize.input);
  for (int64_t output = 0; output < resize.output; ++output) {
    const int64_t below = sampling.at(output).below;
    for (int64_t input = clamp(below - 1); input <= clamp(below + 2); ++input) {
      if (axis.taps[input].count++ == 0) axis.taps[input].first = output;
    }
  }

  axis.weights.resize(4 * resize.output);
  const float* next_weights = axis.weights.data();
  int64_t end_of_previous = 0;
  for (Taps& taps : axis.taps) {
    if (taps.count == 0) taps.first = end_of_previous;
    end_of_previous = taps.first + taps.count;
    taps.weights = next_weights;
    next_weights += taps.count;
  }

  // Taps that fall off an edge are added to the input there.
  for (int64_t output = 0; output < resize.output; ++output) {
    const Sampling::Point point = sampling.at(output);
    const std::array<double, 4> weights = cubic_weights(point.fraction);
    for (int i = 0; i < 4; ++i) {
      const Taps& taps = axis.taps[clamp(point.below - 1 + i)];
      float& weight = axis.weights[taps.weights - axis.weights.data() + output - taps.first];
      weight = static_cast<float>(weight + weights[i]);
    }
  }
  return axis;
}

}  // namespace foothill
