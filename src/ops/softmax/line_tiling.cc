#include "ops/softmax/line_tiling.h"

#include <algorithm>
#include <cstdlib>

namespace foothill {
namespace {

// What each cache holds of each operand.
constexpr int64_t kSmallTile = 2 << 10;
constexpr int64_t kLargeTile = 32 << 10;
constexpr int64_t kLongestWholeLine = 160 << 10;

// Lines side by side are read as pieces far apart, and memory is slow for short pieces.
constexpr int64_t kFewestAdjacentLines = 128;
constexpr int64_t kMostAdjacentLines = 1024;

LoopNest nest_without(int axis, std::span<const Operand* const> operands) {
  std::array<View, kMaxViews> starts = views_of(operands);
  for (View& view : starts) view.dims[axis] = 1;
  LoopNest nest(starts);
  if (nest.axes[0].length < kLineGroup) {
    std::swap(nest.axes[0], *std::ranges::max_element(nest.axes, {}, &LoopNest::Axis::length));
  }
  return nest;
}

}  // namespace

LineTiling::LineTiling(int axis, std::span<const Operand* const> operands)
    : others(nest_without(axis, operands)),
      length(operands[kLineOutput]->rank > 0 ? operands[kLineOutput]->dims[axis] : 1) {
  for (size_t view = 0; view < operands.size(); ++view) {
    strides[view] = length > 1 ? operands[view]->strides[axis] : 1;
  }
  const LoopNest::Axis& next_line = others.axes[0];
  constexpr int kInput = kLineOutput + 1;
  const bool adjacent = next_line.length >= kLineGroup / 2 &&
                        std::abs(next_line.strides[kInput]) < std::abs(strides[kInput]);
  side_by_side = adjacent || length < kLineGroup;
  if (side_by_side) {
    const int64_t fitting = round_up((adjacent ? kLargeTile : kSmallTile) / length, kLineGroup);
    const int64_t most = std::clamp(fitting, kFewestAdjacentLines, kMostAdjacentLines);
    // Tiles of one width, so that the last is not narrow.
    tile_lines = round_up(ceil_div(next_line.length, ceil_div(next_line.length, most)), kLineGroup);
    tile_length = std::min(length, kLongestWholeLine / tile_lines);
  } else {
    tile_lines = std::clamp<int64_t>(kSmallTile / length, 1, next_line.length);
    tile_length = length <= kLongestWholeLine ? length : 2 * kLargeTile;
  }
}

LineTiling::Place LineTiling::place_of(int64_t group, int64_t segment) const {
  const int64_t line = group % groups_across() * tile_lines;
  const int64_t first = segment * segment_length();
  Place place{.offsets = others.offsets_at(1, group / groups_across()),
              .lines = std::min(tile_lines, others.axes[0].length - line),
              .length = segment + 1 == segments() ? length - first : segment_length()};
  for (int view = 0; view < kMaxLineViews; ++view) {
    place.offsets[view] += line * others.axes[0].strides[view] + first * strides[view];
  }
  return place;
}

}  // namespace foothill
