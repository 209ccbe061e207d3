// A pipeline needs rows of adjacent elements. Where every operand has long ones, it runs on them as
// they lie. Otherwise the work is cut into tiles, and the operands that have none are packed into
// scratch a tile at a time.
#include "ops/elementwise/loop.h"

#include <algorithm>
#include <cstdlib>

#include "base/arithmetic.h"
#include "base/machine.h"
#include "base/parallel.h"
#include "base/scratch.h"
#include "kernels/copy_plane.h"
#include "ops/elementwise/loop_nest.h"
#include "runtime/task.h"

namespace foothill {
namespace {

constexpr int kOutput = 0;
constexpr int64_t kShareGranule = 16 * kRowBlock;  // Threads divide a row at multiples of this.
constexpr int64_t kShortRow = 2 * kRowBlock;
constexpr int64_t kTileBytes = 16 << 10;  // For each packed operand.
constexpr int64_t kTransposedTileRows = 64;
constexpr int64_t kTransposedTileColumns = 256;

constexpr double kNanosecondsPerByte = 0.015;
constexpr double kLeastNanosecondsPerElement = 0.08;
constexpr double kPackingSlowdown = 3;

class ElementLoop {
 public:
  ElementLoop(const Pipeline& pipeline, std::span<const Operand* const> views)
      : pipeline_(pipeline), nest_(views), views_(static_cast<int>(views.size())) {
    int total_bits = 0;
    for (int view = 0; view < views_; ++view) {
      slots_[view] = views[view]->slot;
      bits_[view] = bits_of(views[view]->dtype);
      total_bits += bits_[view];
      packed_[view] = !has_rows(view);
      tiled_ = tiled_ || packed_[view];
    }
    if (tiled_ || (nest_.rank > 1 && columns() < kShortRow)) choose_tiles();

    const auto count = static_cast<double>(nest_.points_from(0));
    const double bytes = count * total_bits / 8;
    stream_ = exceeds_cache(bytes) && !packed_[kOutput];
    nanoseconds_ = std::max(bytes * kNanosecondsPerByte, count * kLeastNanosecondsPerElement) *
                   (tiled_ ? kPackingSlowdown : 1);
  }

  double nanoseconds() const { return nanoseconds_; }

  void operator()(const Task& task) const {
    Bases bases{};
    bool stream = stream_;
    for (int view = 0; view < views_; ++view) {
      bases[view] = task.data(slots_[view]);
      // In place, each line is in the cache by the time that it is written.
      if (view != kOutput && bases[view] == bases[kOutput]) stream = false;
    }
    const int64_t parts = tiled_ ? tiles_across() * tiles_down() * nest_.points_from(2)
                                 : ceil_div(columns(), kShareGranule) * nest_.points_from(1);
    // Two tiles of scattered nibbles could share a byte.
    const bool one_thread = bits_[kOutput] < 8 && !output_has_rows_;
    parallel_for(parts, one_thread ? 0 : nanoseconds_, [&](int64_t begin, int64_t end) {
      if (tiled_) {
        run_tiles(bases, stream, begin, end);
      } else {
        run_rows(bases, stream, begin, end);
      }
      if (stream) finish_streaming();
    });
  }

 private:
  using Bases = std::array<std::byte*, LoopNest::kMaxViews>;

  int64_t columns() const { return nest_.axes[0].length; }
  int64_t rows() const { return nest_.axes[1].length; }
  int64_t tiles_across() const { return ceil_div(columns(), tile_columns_); }
  int64_t tiles_down() const { return ceil_div(rows(), tile_rows_); }

  std::byte* element(std::byte* base, int view, int64_t offset) const {
    return base + offset * bits_[view] / 8;
  }

  // Whether the view's elements are adjacent along axis 0, in rows of whole bytes.
  bool has_rows(int view) const {
    if (nest_.axes[0].strides[view] != 1) return false;
    if (bits_[view] >= 8) return true;
    int64_t odd = nest_.offsets[view] | columns();
    for (int i = 1; i < nest_.rank; ++i) odd |= nest_.axes[i].strides[view];
    return odd % 2 == 0;
  }

  // The outer axis along which an input moves less than along axis 0, and least, or else 0.
  int transposed_axis() const {
    for (int view = 1; view < views_; ++view) {
      int best = 0;
      for (int i = 1; i < nest_.rank; ++i) {
        const int64_t step = std::abs(nest_.axes[i].strides[view]);
        if (step != 0 && step < std::abs(nest_.axes[best].strides[view])) best = i;
      }
      if (best != 0) return best;
    }
    return 0;
  }

  void choose_tiles() {
    tiled_ = true;
    output_has_rows_ = !packed_[kOutput];
    const int64_t elements = kTileBytes * 8 / std::max({bits_[0], bits_[1], 8});
    const int transposed = transposed_axis();
    if (transposed != 0) {
      std::swap(nest_.axes[1], nest_.axes[transposed]);
      tile_rows_ = std::min(rows(), kTransposedTileRows);
      tile_columns_ =
          std::max(kTransposedTileColumns, round_up<int64_t>(elements / tile_rows_, kRowBlock));
    } else {
      tile_columns_ = elements;
    }
    tile_columns_ = std::min(tile_columns_, columns());
    tile_rows_ = std::min(rows(), std::max(tile_rows_, elements / tile_columns_));

    // Short rows are joined into one, so they must follow each other without a gap.
    joined_ = columns() < kShortRow;
    for (int view = 0; joined_ && view < views_; ++view) {
      packed_[view] = packed_[view] || nest_.axes[1].strides[view] != columns();
    }
    // The padding keeps the rows of a transposed tile out of each other's cache sets.
    scratch_pitch_ =
        joined_ ? tile_columns_ : round_up<int64_t>(tile_columns_, kRowBlock) + kRowBlock;
  }

  void run_row(const Bases& starts, int64_t count, bool stream) const {
    pipeline_.run({.in = {starts[1], starts[2]},
                   .out = starts[kOutput],
                   .count = static_cast<size_t>(count),
                   .stream = stream});
  }

  void run_rows(const Bases& bases, bool stream, int64_t begin, int64_t end) const {
    const int64_t granules = ceil_div(columns(), kShareGranule);
    int64_t first = begin % granules;
    for (int64_t row = begin / granules; row * granules < end; ++row, first = 0) {
      const int64_t column = first * kShareGranule;
      const int64_t stop = std::min(columns(), (end - row * granules) * kShareGranule);
      const LoopNest::PerView offsets = nest_.offsets_at(1, row);
      Bases starts{};
      for (int view = 0; view < views_; ++view) {
        starts[view] = element(bases[view], view, offsets[view] + column);
      }
      run_row(starts, stop - column, stream);
    }
  }

  void run_tiles(const Bases& bases, bool stream, int64_t begin, int64_t end) const {
    const auto room = round_up<size_t>(
        tile_rows_ * scratch_pitch_ * std::max({bits_[0], bits_[1], 8}) / 8, kCacheLineBytes);
    std::byte* scratch = thread_scratch(views_ * room);
    std::array<CopyPlane, LoopNest::kMaxViews> copy{};
    for (int view = 0; view < views_; ++view) copy[view] = copy_plane_kernel(bits_[view]);

    for (int64_t tile = begin; tile < end; ++tile) {
      const int64_t column = tile % tiles_across() * tile_columns_;
      const int64_t row = tile / tiles_across() % tiles_down() * tile_rows_;
      const int64_t width = std::min(tile_columns_, columns() - column);
      const int64_t height = std::min(tile_rows_, rows() - row);
      const LoopNest::PerView offsets = nest_.offsets_at(2, tile / tiles_across() / tiles_down());

      std::array<Plane, LoopNest::kMaxViews> homes{};
      std::array<Plane, LoopNest::kMaxViews> used{};
      for (int view = 0; view < views_; ++view) {
        const int64_t across = nest_.axes[0].strides[view];
        const int64_t down = nest_.axes[1].strides[view];
        homes[view] = {bases[view], offsets[view] + row * down + column * across, down, across};
        used[view] =
            packed_[view] ? Plane{scratch + view * room, 0, scratch_pitch_, 1} : homes[view];
        if (packed_[view] && view != kOutput) copy[view](used[view], homes[view], height, width);
      }
      for (int64_t line = 0; line < (joined_ ? 1 : height); ++line) {
        Bases starts{};
        for (int view = 0; view < views_; ++view) {
          starts[view] =
              element(used[view].data, view, used[view].offset + line * used[view].row_stride);
        }
        run_row(starts, joined_ ? height * width : width, stream);
      }
      if (packed_[kOutput]) copy[kOutput](homes[kOutput], used[kOutput], height, width);
    }
  }

  Pipeline pipeline_;
  LoopNest nest_;
  int views_;
  std::array<int, LoopNest::kMaxViews> slots_{};
  std::array<int, LoopNest::kMaxViews> bits_{};
  std::array<bool, LoopNest::kMaxViews> packed_{};
  bool tiled_ = false;
  bool joined_ = false;
  bool output_has_rows_ = true;
  bool stream_ = false;
  int64_t tile_rows_ = 1;
  int64_t tile_columns_ = 1;
  int64_t scratch_pitch_ = 0;
  double nanoseconds_ = 0;
};

}  // namespace

Work map_elements(const Pipeline& pipeline, std::initializer_list<const Operand*> inputs,
                  const Operand& output) {
  if (output.count() == 0) return {.in_place = true, .run = [](const Task& /*task*/) {}};
  std::array<const Operand*, LoopNest::kMaxViews> operands{&output};
  std::copy(inputs.begin(), inputs.end(), operands.begin() + 1);
  const ElementLoop loop(pipeline, {operands.data(), 1 + inputs.size()});
  return {loop.nanoseconds(), true, loop};
}

}  // namespace foothill
