#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/view.h"
#include "loops/elementwise/operand_set.h"

namespace foothill {

// The fewest loops that visit the elements of several views of one shape together. View 0 is the
// output. Axis 0 is innermost: the one along which the output moves least.
struct LoopNest {
  using PerView = std::array<int64_t, kMaxViews>;

  struct Axis {
    int64_t length = 1;
    PerView strides{};
  };

  // The views must not be empty.
  explicit LoopNest(std::span<const View> views);

  // Each view's element offset at the `index`th point of the axes from `first_axis` outward.
  PerView offsets_at(int first_axis, int64_t index) const;
  int64_t points_from(int first_axis) const;

  int rank = 0;  // The axes past it have length 1.
  std::array<Axis, kMaxRank> axes;
  PerView offsets{};
};

// The operands' views, to be changed or given to a LoopNest.
std::array<View, kMaxViews> views_of(std::span<const Operand* const> operands);

}  // namespace foothill
