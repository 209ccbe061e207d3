#pragma once

#include <cstdint>
#include <span>

#include "base/arithmetic.h"
#include "kernels/line_tile.h"
#include "loops/elementwise/loop_nest.h"
#include "runtime/plan.h"

namespace foothill {

// The views of a job are its output and then its inputs.
constexpr int kLineOutput = 0;
constexpr int kMaxLineViews = 1 + kMaxLineInputs;

// How the lines along one axis are cut into tiles. A tile holds some lines that follow each other
// along another axis: all of each, or one segment if they are too long for the cache.
//
// The shapes and strides alone decide what affects rounding: the segments, and `side_by_side`.
struct LineTiling {
  // The operands must not be empty. The output comes first.
  LineTiling(int axis, std::span<const Operand* const> operands);

  // Where one tile lies.
  struct Place {
    LoopNest::PerView offsets;
    int64_t lines;
    int64_t length;
  };

  int64_t groups_across() const { return ceil_div(others.axes[0].length, tile_lines); }
  int64_t groups() const { return groups_across() * others.points_from(1); }
  int64_t segments() const { return length <= tile_length ? 1 : length / segment_length(); }
  Place place_of(int64_t group, int64_t segment) const;

  LoopNest others;  // Axis 0 leads from one line of a tile to the next.
  int64_t length;
  LoopNest::PerView strides{};  // Along a line.
  bool side_by_side;            // Whether a vector holds one element from each of several lines.
  int64_t tile_lines;
  int64_t tile_length;  // The most elements of a line in one tile.

 private:
  // The last segment takes the rest too, so that none is short.
  int64_t segment_length() const { return tile_length / 2; }
};

}  // namespace foothill
