#include "ops/norm/plane_tiling.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>

#include "base/arithmetic.h"

namespace foothill {
namespace {

// Memory is slow for shorter runs of a row than this.
constexpr int64_t kShortestRun = 512;
// Bands exchange their sums between threads, which costs too much for smaller parts of planes.
constexpr int64_t kSmallestPart = 128;
// Every target's widest step divides this.
constexpr int64_t kWholeStep = 64;
constexpr int64_t kSmallestBlock = 8 << 10;
constexpr int64_t kSmallestBand = 16 << 10;
constexpr int64_t kEnoughBlocks = 16;
constexpr int64_t kMostBands = 64;

Axes& add_axes(Axes& axes, const Operand& operand, uint32_t chosen) {
  for (int axis = 0; axis < operand.rank; ++axis) {
    if ((chosen >> axis & 1) != 0) axes.add(operand, axis);
  }
  return axes;
}

}  // namespace

PlaneTiling::PlaneTiling(const Operand& x, bool by_sample, int64_t group)
    : group_(group), by_sample_(by_sample) {
  for (int axis = by_sample ? 2 : 0; axis < x.rank; ++axis) {
    if (axis == 1) continue;
    const bool is_outside = x.dims[1] > 1 && std::abs(stride_of(x, axis)) > std::abs(x.strides[1]);
    (is_outside ? row_axes_ : piece_axes_) |= 1U << axis;
  }
  rows_ = Axes::of(x, row_axes_).count();
  piece_ = Axes::of(x, piece_axes_).count();
  planes_across_ = x.dims[1];
  // Samples of one row each are laid end to end, so that small ones can share a block.
  if (by_sample) (rows_ > 1 ? samples_ : planes_across_) *= x.dims[0];
  choose_sizes();
}

void PlaneTiling::choose_sizes() {
  // Spreading a plane's terms over its columns pays if enough rows use them.
  const bool is_short = piece_ < kWholeStep;
  sums_by_column_ = piece_ < 8 || (is_short && rows_ >= piece_);
  writes_by_column_ = sums_by_column_ || (is_short && rows_ >= 8);
  // Rows of single elements stay whole, unless they are too few for bands.
  const int64_t parts = rows_ * piece_ / kSmallestPart;
  const int64_t most_bands = std::max(parts / 4, std::min<int64_t>(parts, 4));
  const int64_t run = piece_ > 1 ? kShortestRun : most_bands > 1 ? kMostTerms : kShortestRun / 2;
  const int64_t wanted = std::max(ceil_div(run, piece_), kSmallestBlock / rows_ / piece_);
  const int64_t even = ceil_div(planes_across_, std::max<int64_t>(planes_across_ / wanted, 1));
  const bool fills_vectors = piece_ == 1 && group_ < kShortestRun;
  block_planes_ = std::min(round_up(even, fills_vectors ? std::lcm(group_, kWholeStep) : group_),
                           planes_across_);
  blocks_across_ = ceil_div(planes_across_, block_planes_);

  const int64_t most_columns = writes_by_column_ ? kMostTerms : kTileElements;
  strip_planes_ =
      std::clamp<int64_t>(most_columns / piece_, 1, std::min(block_planes_, kMostTerms));
  strip_length_ =
      std::min(piece_, round_up(ceil_div(piece_, ceil_div(piece_, most_columns)), kWholeStep));
  const int64_t columns = strip_planes_ * strip_length_;
  if (sums_by_column_ && strip_planes_ == planes_across_) {
    const int64_t filling = kWholeStep / std::gcd(columns, kWholeStep);
    const int64_t joined = filling * ceil_div(2 * kWholeStep, filling * columns);
    if (joined * columns <= kMostTerms && rows_ >= 8 * joined) rows_joined_ = joined;
  }
  tile_rows_ = kTileElements / (columns * rows_joined_) * rows_joined_;

  if (blocks() < kEnoughBlocks) {
    const int64_t fitting = std::min(rows_ * block_planes_ * piece_ / kSmallestBand, most_bands);
    bands_ = std::bit_floor<uint64_t>(std::clamp<int64_t>(fitting, 1, kMostBands / blocks()));
  }
}

Rows PlaneTiling::rows_of(const Operand& operand, aclDataType as) const {
  Axes rows;
  Axes columns;
  if (by_sample_) (rows_ > 1 ? rows : columns).add(operand, 0);
  return {operand, add_axes(rows, operand, row_axes_),
          add_axes(columns.add(operand, 1), operand, piece_axes_), as};
}

Rows PlaneTiling::first_elements_of(const Operand& operand, aclDataType as) const {
  Axes groups = Axes::of(operand, by_sample_ ? 1 : 0);
  const int64_t count = operand.dims[1] / group_;
  return {operand, Axes(), groups.add(count, count > 1 ? group_ * operand.strides[1] : 0), as};
}

std::pair<PlaneBlock, int64_t> PlaneTiling::job(int64_t index) const {
  const int64_t first = index % blocks_across_ * block_planes_;
  const int64_t sample = index / blocks_across_ / bands_;
  return {{sample * planes_across_ + first, std::min(block_planes_, planes_across_ - first)},
          index / blocks_across_ % bands_};
}

void PlaneTiling::for_each_strip(const PlaneBlock& block, int64_t band,
                                 FunctionRef<void(const PlaneStrip&)> visit) const {
  const int64_t segments = ceil_div(piece_, strip_length_);
  const int64_t tiles_down = ceil_div(rows_, tile_rows_);
  const int64_t tiles = ceil_div(block.planes, strip_planes_) * segments * tiles_down;
  const int64_t first_row = block.first_plane / planes_across_ * rows_;
  const int64_t first_column = block.first_plane % planes_across_ * piece_;
  const int64_t end = tiles * (band + 1) / bands_;
  for (int64_t at = tiles * band / bands_; at < end;) {
    const int64_t strip = at / tiles_down;
    const int64_t plane = strip / segments * strip_planes_;
    const int64_t start = strip % segments * strip_length_;
    const int64_t planes = std::min(strip_planes_, block.planes - plane);
    const int64_t length = std::min(strip_length_, piece_ - start);
    const int64_t taken = std::min(end - at, tiles_down - at % tiles_down);
    const int64_t row = at % tiles_down * tile_rows_;
    visit({block.first_plane + plane,
           planes,
           length,
           {first_row + row, std::min(taken * tile_rows_, rows_ - row),
            first_column + plane * piece_ + start, planes * length}});
    at += taken;
  }
}

}  // namespace foothill
