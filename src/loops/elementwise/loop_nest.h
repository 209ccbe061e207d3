#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "runtime/plan.h"

namespace foothill {

constexpr int kOutput = 0;

// The fewest loops that visit the elements of several views of one shape together. View 0 is the
// output. Axis 0 is innermost: the one along which the output moves least.
template <int kViews>
struct LoopNestOf {
  using PerView = std::array<int64_t, kViews>;

  struct Axis {
    int64_t length = 1;
    PerView strides{};
  };

  // The views must not be empty.
  explicit LoopNestOf(std::span<const View> views);
  // These need only broadcast to the output's shape.
  explicit LoopNestOf(std::span<const Operand* const> operands);

  // Each view's element offset at the `index`th point of the axes from `first_axis` outward.
  PerView offsets_at(int first_axis, int64_t index) const;
  int64_t points_from(int first_axis) const;

  int rank = 0;  // The axes past it have length 1.
  std::array<Axis, kMaxRank> axes;
  PerView offsets{};

 private:
  template <class StrideAt>
  void build(const View& output, size_t count, const StrideAt& stride_at);
};

// For an output and two inputs. The element-wise loop has the only other size.
constexpr int kMaxViews = 3;
using LoopNest = LoopNestOf<kMaxViews>;

// The operands' views, to be changed or given to a LoopNest.
std::array<View, kMaxViews> views_of(std::span<const Operand* const> operands);

}  // namespace foothill
