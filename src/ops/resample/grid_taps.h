// Which elements of an image one point of a sampling grid is made of.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "ops/resample/cubic.h"

namespace foothill {

// Both are in the order of their codes.
enum class GridFilter { kLinear, kNearest, kCubic };
enum class GridPadding { kZeros, kBorder, kReflection };

struct GridRules {
  GridFilter filter;
  GridPadding padding;
  bool align_corners;
};

// The taps along one axis that are inside the image. Positions are worked out in T, which is float
// or double, as PyTorch does for that type.
template <class T>
class GridTaps {
 public:
  struct Tap {
    int64_t place;
    T weight;
    T slope;  // The weight's derivative by the grid's coordinate.
  };

  // An axis that the image lacks.
  GridTaps() : taps_{{{0, 1, 0}}}, count_(1) {}

  // `coordinate` runs from -1 to 1 across the `length` elements.
  GridTaps(const GridRules& rules, int64_t length, T coordinate) : rules_(rules), length_(length) {
    const auto size = static_cast<T>(length);
    const T span = (rules.align_corners ? size - 1 : size) / 2;
    const Position given{(coordinate + 1) * span - (rules.align_corners ? 0 : T{0.5}), span};
    if (rules.filter == GridFilter::kCubic) {
      add_cubic(given);
      return;
    }
    const auto [at, slope] = padded(given);
    if (rules.filter == GridFilter::kNearest) {
      add(std::nearbyint(at), 1, 0);
      return;
    }
    const T below = std::floor(at);
    add(below, 1 - (at - below), -slope);
    add(below + 1, at - below, slope);
  }

  const Tap* begin() const { return taps_.data(); }
  const Tap* end() const { return taps_.data() + count_; }

 private:
  struct Position {
    T at;
    T slope;
  };

  Position padded(Position position) const {
    if (rules_.padding == GridPadding::kZeros) return position;
    if (rules_.padding == GridPadding::kReflection) position = reflected(position);
    const auto last = static_cast<T>(length_ - 1);
    if (!(position.at > 0)) return {0, 0};
    return position.at < last ? position : Position{last, 0};
  }

  // The mirrors are at the outer pixels' centres, or else at their outer edges.
  Position reflected(Position position) const {
    const T low = rules_.align_corners ? 0 : -0.5;
    const auto span = static_cast<T>(rules_.align_corners ? length_ - 1 : length_);
    if (span == 0) return {0, 0};
    const T slope = position.at < low ? -position.slope : position.slope;
    const T distance = std::fmod(std::abs(position.at - low), 2 * span);
    return distance < span ? Position{low + distance, slope}
                           : Position{low + (2 * span - distance), -slope};
  }

  // Here the padding applies to each tap, and not to the point.
  void add_cubic(Position position) {
    constexpr double kA = -0.75;
    const T below = std::floor(position.at);
    const double t = position.at - below;
    const std::array weights{cubic_far(kA, 1 + t), cubic_near(kA, t), cubic_near(kA, 1 - t),
                             cubic_far(kA, 2 - t)};
    const std::array slopes{cubic_far_slope(kA, 1 + t), cubic_near_slope(kA, t),
                            -cubic_near_slope(kA, 1 - t), -cubic_far_slope(kA, 2 - t)};
    for (int i = 0; i < 4; ++i) {
      add(padded({below + static_cast<T>(i - 1), 0}).at, static_cast<T>(weights[i]),
          static_cast<T>(slopes[i]) * position.slope);
    }
  }

  void add(T place, T weight, T slope) {
    if (place >= 0 && static_cast<double>(place) < static_cast<double>(length_)) {
      taps_[count_++] = {static_cast<int64_t>(place), weight, slope};
    }
  }

  GridRules rules_{};
  int64_t length_ = 1;
  std::array<Tap, 4> taps_{};
  int count_ = 0;
};

}  // namespace foothill
