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
// Every target's widest step divides this.
constexpr int64_t kWholeStep = 64;

// The size of the parts, if `count` is cut evenly into this many.
int64_t size_of_parts(int64_t count, int64_t parts) {
  return ceil_div(count, std::max<int64_t>(parts, 1));
}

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
  choose_kernels();
  choose_blocks();
  choose_strips();
  choose_tiles();
  choose_bands();
}

// A kernel goes along one piece at a time, which is slow if pieces are short. It can instead go
// along whole rows, if each column is given a copy of its plane's terms. Making the copies pays if
// enough rows use them, and it takes more rows for sums, which must also be gathered afterwards.
void PlaneTiling::choose_kernels() {
  constexpr int64_t kTinyPiece = 8;
  constexpr int64_t kRowsToRepayCopies = 8;
  const bool is_short = piece_ < kWholeStep;
  sums_by_column_ = piece_ < kTinyPiece || (is_short && rows_ >= piece_);
  writes_by_column_ = sums_by_column_ || (is_short && rows_ >= kRowsToRepayCopies);
}

// Bands exchange their sums for each plane between threads, so each should have many of a plane's
// elements. The first few bands are worth more, since they put idle threads to work.
int64_t PlaneTiling::most_bands() const {
  constexpr int64_t kGoodShare = 512;
  constexpr int64_t kLeastShare = 128;
  constexpr int64_t kFirstFew = 4;
  const int64_t plane = rows_ * piece_;
  return std::max(plane / kGoodShare, std::min(plane / kLeastShare, kFirstFew));
}

// How many elements of each row a block should have.
int64_t PlaneTiling::shortest_run() const {
  if (piece_ > 1) return kShortestRun;
  // With channels last, rows stay whole if bands can share them out. If not, only narrow blocks
  // give each thread some work.
  return most_bands() > 1 ? kMostTerms : kShortestRun / 2;
}

// A block is as small as it can be without being slow, so that it stays in the cache.
void PlaneTiling::choose_blocks() {
  constexpr int64_t kSmallestBlock = 8 << 10;  // In elements. It repays the cost of starting one.
  const int64_t fewest_planes =
      std::max(ceil_div(shortest_run(), piece_), kSmallestBlock / rows_ / piece_);
  const int64_t planes = size_of_parts(planes_across_, planes_across_ / fewest_planes);
  // It holds whole groups, and also whole vectors if those run across the planes.
  const bool fills_vectors = piece_ == 1 && group_ < kShortestRun;
  const int64_t multiple = fills_vectors ? std::lcm(group_, kWholeStep) : group_;
  block_planes_ = std::min(round_up(planes, multiple), planes_across_);
  blocks_across_ = ceil_div(planes_across_, block_planes_);
}

// A strip has several whole pieces, or a part of one that is too long.
void PlaneTiling::choose_strips() {
  const int64_t most_columns = writes_by_column_ ? kMostTerms : kTileElements;
  if (piece_ <= most_columns) {
    strip_planes_ = std::min({most_columns / piece_, block_planes_, kMostTerms});
    strip_length_ = piece_;
  } else {
    strip_planes_ = 1;
    strip_length_ = round_up(size_of_parts(piece_, ceil_div(piece_, most_columns)), kWholeStep);
  }
}

// The fewest rows that together are two or more whole steps. It is 1 if their terms would not fit,
// or if too few joined rows would use them.
int64_t PlaneTiling::rows_to_join(int64_t columns) const {
  constexpr int64_t kFewestJoinedRows = 8;
  const int64_t whole_steps = std::lcm(columns, kWholeStep);
  const int64_t joined_columns = round_up(2 * kWholeStep, whole_steps);
  const int64_t rows = joined_columns / columns;
  return joined_columns <= kMostTerms && rows_ >= kFewestJoinedRows * rows ? rows : 1;
}

void PlaneTiling::choose_tiles() {
  const int64_t columns = strip_planes_ * strip_length_;
  const bool has_whole_rows = strip_planes_ == planes_across_;
  if (sums_by_column_ && has_whole_rows) rows_joined_ = rows_to_join(columns);
  tile_rows_ = kTileElements / (columns * rows_joined_) * rows_joined_;
}

// Their number is a power of two, which most counts of threads divide.
void PlaneTiling::choose_bands() {
  constexpr int64_t kEnoughBlocks = 16;
  constexpr int64_t kMostJobs = 64;
  constexpr int64_t kSmallestBand = 16 << 10;  // In elements.
  if (blocks() >= kEnoughBlocks) return;
  const int64_t block = rows_ * block_planes_ * piece_;
  const int64_t bands = std::min({block / kSmallestBand, most_bands(), kMostJobs / blocks()});
  bands_ = std::bit_floor<uint64_t>(std::max<int64_t>(bands, 1));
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

PlaneBlock PlaneTiling::block(int64_t index) const {
  const int64_t first = index % blocks_across_ * block_planes_;
  const int64_t sample = index / blocks_across_;
  return {sample * planes_across_ + first, std::min(block_planes_, planes_across_ - first)};
}

std::pair<PlaneBlock, int64_t> PlaneTiling::job(int64_t index) const {
  const int64_t sample = index / blocks_across_ / bands_;
  return {block(sample * blocks_across_ + index % blocks_across_), index / blocks_across_ % bands_};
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
