// A pipeline needs rows of adjacent elements. Where every operand has long ones, it runs on them as
// they lie. Otherwise the work is cut into tiles, and the operands that have none are packed into
// scratch a tile at a time. Short rows are joined into one in the same way.
#include "loops/elementwise/strided_loop.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "base/scratch.h"
#include "kernels/copy_plane.h"
#include "loops/elementwise/loop_nest.h"
#include "loops/elementwise/operand_set.h"

namespace foothill {
namespace {

// From here on, starting a row costs little beside the work on it.
constexpr int64_t kLongRow = 8 * kRowBlock;
constexpr int64_t kTileBytes = 16 << 10;  // For each packed operand.
constexpr int64_t kTransposedTileElements = 16 << 10;

// The shape of most processors' first cache.
constexpr int64_t kCacheWayBytes = 4096;
constexpr int64_t kCacheWays = 8;

constexpr double kPackingSlowdown = 3;

template <int kViews>
class StridedLoop {
 public:
  StridedLoop(FormulaPipeline&& pipeline, const OperandSet& operands,
              std::span<const Operand* const> tensors)
      : operands_(operands), pipeline_(std::move(pipeline)), nest_(tensors) {
    follow_the_majority();
    bool packs = false;
    for (int view = 0; view < operands_.size; ++view) {
      if (can_repeat(view)) operands_.repeating |= 1U << view;
      packed_[view] = !operands_.repeats(view) && !has_rows(view);
      packs = packs || packed_[view];
      rows_ahead_[view] = rows_to_prefetch(view);
    }
    const bool has_short_rows = nest_.rank > 1 && !has_long_rows();
    copies_planes_ =
        (packs || has_short_rows) && operands_.bits[kOutput] >= 8 && pipeline_.only_copies();
    if (packs || copies_planes_ || (has_short_rows && is_better_joined())) choose_tiles();
    operands_.bytes = bytes_fetched();
  }

  double nanoseconds() const { return operands_.nanoseconds * (tiled_ ? kPackingSlowdown : 1); }

  void operator()(const Task& task) const {
    Bases bases;
    operands_.find_bases(task, bases);
    const bool stream = operands_.should_stream(bases) && !packed_[kOutput];
    const int64_t parts = tiled_ ? tiles_across() * tiles_down() * nest_.points_from(2)
                                 : ceil_div(columns(), kShareGranule) * nest_.points_from(1);
    // Two tiles of scattered nibbles could share a byte.
    const bool one_thread = operands_.bits[kOutput] < 8 && !output_has_rows_;
    parallel_for(parts, one_thread ? 0 : nanoseconds(), [&](int64_t begin, int64_t end) {
      if (tiled_) {
        run_tiles(bases, stream, begin, end);
      } else {
        run_rows(bases, stream, begin, end);
      }
      if (stream) finish_streaming();
    });
  }

 private:
  using Bases = OperandSet::Addresses;
  using Nest = LoopNestOf<kViews>;

  // What a tile takes of an input.
  struct Part {
    int64_t offset;
    int64_t height;
    int64_t width;

    bool operator==(const Part&) const = default;
  };

  int64_t columns() const { return nest_.axes[0].length; }
  int64_t rows() const { return nest_.axes[1].length; }
  int64_t tiles_across() const { return ceil_div(columns(), tile_columns_); }
  int64_t tiles_down() const { return ceil_div(rows(), tile_rows_); }

  int widest_bits() const { return std::max<int>(8, std::ranges::max(operands_.bits)); }

  int64_t tile_elements() const { return kTileBytes * 8 / widest_bits(); }

  bool has_long_rows() const {
    return columns() >= (pipeline_.suits_short_rows() ? int64_t{kShortestVectorRow} : kLongRow);
  }

  // What lies just past a row may be a gap, so a later row is prefetched instead, if it is near.
  int rows_to_prefetch(int view) const {
    const int64_t row_bytes = ceil_div<int64_t>(columns() * operands_.bits[view], 8);
    if (nest_.rank == 1) return 0;
    if (row_bytes < kUsualLead) return kUsualLead / row_bytes;
    return row_bytes <= kCacheWayBytes && nest_.axes[1].strides[view] > columns() ? 1 : 0;
  }

  // The gaps between close elements go through the cache too.
  double bytes_fetched() const {
    double total = 0;
    for (int view = 0; view < operands_.size; ++view) {
      const int64_t step = std::max<int64_t>(1, std::abs(nest_.axes[0].strides[view]));
      const bool close = step < std::abs(nest_.axes[1].strides[view]) || nest_.rank == 1;
      auto bits = static_cast<double>(
          std::min<int64_t>((close ? step : 1) * operands_.bits[view], 8 * kCacheLineBytes));
      for (int i = 0; i < nest_.rank; ++i) {
        if (nest_.axes[i].strides[view] != 0) bits *= static_cast<double>(nest_.axes[i].length);
      }
      total += bits;
    }
    return total / 8;
  }

  // Whether the view is an input with one element for each long row, or one for all.
  bool can_repeat(int view) const {
    if (view < operands_.outputs || operands_.bits[view] < 8 || !pipeline_.takes_repeats()) {
      return false;
    }
    const int axes = has_long_rows() ? 1 : nest_.rank;
    return std::all_of(nest_.axes.begin(), nest_.axes.begin() + axes,
                       [&](const auto& axis) { return axis.strides[view] == 0; });
  }

  // Joining is cheap if only broadcast inputs have to be packed for it, and a row that is the same
  // in several tiles is packed once.
  bool is_better_joined() const {
    if (has_long_rows()) return false;
    if (columns() < int64_t{kRowBlock}) return true;
    for (int view = 0; view < operands_.size; ++view) {
      const int64_t down = nest_.axes[1].strides[view];
      if (down != columns() && down != 0 && nest_.axes[0].strides[view] != 0) return false;
    }
    return columns() % kRowBlock != 0 || rows() * columns() > 4 * tile_elements();
  }

  // Whether the view's elements are adjacent along axis 0, in rows of whole bytes.
  bool has_rows(int view) const {
    if (nest_.axes[0].strides[view] != 1) return false;
    if (operands_.bits[view] >= 8) return true;
    int64_t odd = nest_.offsets[view] | columns();
    for (int i = 1; i < nest_.rank; ++i) odd |= nest_.axes[i].strides[view];
    return odd % 2 == 0;
  }

  // The outer axis along which a view moves less than along axis 0, and least, or else 0.
  int transposed_axis() const {
    for (int view = 0; view < operands_.size; ++view) {
      int best = 0;
      for (int i = 1; i < nest_.rank; ++i) {
        const int64_t step = std::abs(nest_.axes[i].strides[view]);
        if (step != 0 && step < std::abs(nest_.axes[best].strides[view])) best = i;
      }
      if (best != 0) return best;
    }
    return 0;
  }

  // Rows run the way that most views lie, so two transposed inputs cost only one transposition:
  // that of the result.
  void follow_the_majority() {
    const int other = transposed_axis();
    if (other == 0 || operands_.bits[kOutput] < 8) return;
    int votes = 0;
    for (int view = 0; view < operands_.size; ++view) {
      const int64_t step = nest_.axes[0].strides[view];
      const int64_t other_step = nest_.axes[other].strides[view];
      if (step != 0 && other_step != 0) votes += int{other_step == 1} - int{step == 1};
    }
    if (votes > 0) std::swap(nest_.axes[0], nest_.axes[other]);
  }

  // A transposition fills a line of the cache in several passes, so it takes only as many columns
  // as stay there meanwhile. Those that lie a power of two apart share few sets.
  int64_t columns_per_unpacking(int view) const {
    const int64_t bytes = operands_.bits[view] / 8;
    if (bytes == 0 || nest_.axes[1].strides[view] != 1) return tile_columns_;
    const int64_t spacing = std::gcd(nest_.axes[0].strides[view] * bytes, kCacheWayBytes);
    constexpr int64_t kNarrowestBytes = 16;  // That vectors can transpose.
    return std::max(kCacheWays * kCacheWayBytes / spacing, kNarrowestBytes / bytes);
  }

  void choose_tiles() {
    tiled_ = true;
    output_has_rows_ = !packed_[kOutput];
    const int transposed = transposed_axis();
    const int64_t elements = tile_elements() * (copies_planes_ && transposed == 0 ? 4 : 1);
    if (transposed != 0) {
      std::swap(nest_.axes[1], nest_.axes[transposed]);
      // A plain copy writes straight to its rows, and many of those would not stay in the cache.
      const int64_t most_rows = copies_planes_ ? 64 : 128;
      tile_rows_ = std::min(rows(), most_rows);
      tile_columns_ = std::max(kTransposedTileElements / most_rows,
                               round_up<int64_t>(elements / tile_rows_, kRowBlock));
    } else {
      tile_columns_ = elements;
    }
    // A row that is less than twice as wide stays whole, which saves a narrow tile beside it.
    if (columns() < 2 * tile_columns_) tile_columns_ = columns();
    tile_rows_ = std::min(rows(), std::max(tile_rows_, elements / tile_columns_));

    // Rows that are joined must follow each other without a gap.
    joined_ = tile_columns_ == columns() && is_better_joined();
    for (int view = 0; joined_ && view < operands_.size; ++view) {
      if (!operands_.repeats(view) && nest_.axes[1].strides[view] != columns())
        packed_[view] = true;
    }
    // The padding keeps the rows of a transposed tile out of each other's cache sets.
    const int64_t line = kCacheLineBytes * 8 / widest_bits();
    scratch_pitch_ = joined_ ? tile_columns_ : round_up<int64_t>(tile_columns_, kRowBlock) + line;
  }

  // A part is a granule of a row. Whole rows along axis 1 go to the pipeline together.
  void run_rows(const Bases& bases, bool stream, int64_t begin, int64_t end) const {
    const int64_t granules = ceil_div(columns(), kShareGranule);
    const auto in_rows = [&](int64_t parts) { return granules < 2 ? parts : parts / granules; };
    while (begin < end) {
      const int64_t row = in_rows(begin);
      const int64_t first = begin - row * granules;
      const int64_t last = std::min(granules, first + end - begin);
      const int64_t height =
          last - first < granules ? 1 : std::min(rows() - row % rows(), in_rows(end - begin));
      const auto offsets = nest_.offsets_at(1, row);
      OperandSet::Cursors starts;
      for (int view = 0; view < operands_.size; ++view) {
        const int64_t across = first * kShareGranule * nest_.axes[0].strides[view];
        starts[view] = operands_.cursor(bases[view], view, offsets[view] + across,
                                        nest_.axes[1].strides[view]);
        if (rows_ahead_[view] > 0) starts[view].lead = rows_ahead_[view] * starts[view].pitch;
      }
      const int64_t width = std::min(columns(), last * kShareGranule) - first * kShareGranule;
      pipeline_.run(starts, width, height, stream);
      begin += height * (last - first);
    }
  }

  void run_tiles(const Bases& bases, bool stream, int64_t begin, int64_t end) const {
    const auto room =
        round_up<size_t>(tile_rows_ * scratch_pitch_ * widest_bits() / 8, kCacheLineBytes);
    std::byte* scratch = thread_scratch(operands_.size * room);
    std::array<CopyPlane, kViews> copy{};
    for (int view = 0; view < operands_.size; ++view)
      copy[view] = copy_plane_kernel(operands_.bits[view]);
    std::array<Part, kViews> in_scratch{};

    for (int64_t tile = begin; tile < end; ++tile) {
      const int64_t column = tile % tiles_across() * tile_columns_;
      const int64_t row = tile / tiles_across() % tiles_down() * tile_rows_;
      const int64_t width = std::min(tile_columns_, columns() - column);
      const int64_t height = std::min(tile_rows_, rows() - row);
      const auto offsets = nest_.offsets_at(2, tile / tiles_across() / tiles_down());

      const auto home = [&](int view) {
        const int64_t across = nest_.axes[0].strides[view];
        const int64_t down = nest_.axes[1].strides[view];
        return Plane{bases[view], offsets[view] + row * down + column * across, down, across};
      };
      const auto packed = [&](int view) {
        return Plane{scratch + view * room, 0, scratch_pitch_, 1};
      };

      if (copies_planes_ && (!stream || joined_)) {
        const auto start = [&](int view) {
          return operands_.cursor(bases[view], view, home(view).offset).data;
        };
        if (start(kOutput) != start(1)) copy[kOutput](home(kOutput), home(1), height, width);
        continue;
      }

      OperandSet::Cursors starts;
      for (int view = 0; view < operands_.size; ++view) {
        const Plane from = home(view);
        const Plane used = packed_[view] ? packed(view) : from;
        starts[view] = operands_.cursor(used.data, view, used.offset, used.row_stride);
        // What lies just past a row of this tile is not needed until the next.
        if (!packed_[view] && height > 1 && width < columns())
          starts[view].lead = 2 * starts[view].pitch;
        if (!packed_[view] || view < operands_.outputs) continue;
        const Part part{from.offset, height, width};
        if (std::exchange(in_scratch[view], part) == part) continue;
        copy[view](used, from, height, width);
        if (height > 1) continue;
        // Memory would be idle while the kernel reads scratch, so it fetches the next tile.
        const int64_t next = from.offset + width * from.column_stride;
        starts[view].lead = reinterpret_cast<intptr_t>(from.data) +
                            next * operands_.bits[view] / 8 - reinterpret_cast<intptr_t>(used.data);
      }
      pipeline_.run(starts, joined_ ? height * width : width, joined_ ? 1 : height, stream);
      for (int view = 0; view < operands_.outputs; ++view) {
        if (!packed_[view]) continue;
        const int64_t strip = columns_per_unpacking(view);
        Plane to = home(view);
        Plane from = packed(view);
        for (; from.offset < width; from.offset += strip, to.offset += strip * to.column_stride) {
          copy[view](to, from, height, std::min(strip, width - from.offset));
        }
      }
    }
  }

  OperandSet operands_;
  FormulaPipeline pipeline_;
  Nest nest_;
  std::array<bool, kViews> packed_{};
  std::array<int, kViews> rows_ahead_{};
  bool tiled_ = false;
  bool joined_ = false;
  bool copies_planes_ = false;  // A plain copy needs no scratch between its two sides.
  bool output_has_rows_ = true;
  int64_t tile_rows_ = 1;
  int64_t tile_columns_ = 1;
  int64_t scratch_pitch_ = 0;
};

template <int kViews>
Work work_of(FormulaPipeline&& pipeline, const OperandSet& operands,
             std::span<const Operand* const> tensors) {
  StridedLoop<kViews> loop(std::move(pipeline), operands, tensors);
  return {loop.nanoseconds(), true, std::move(loop)};
}

}  // namespace

Work map_strided_elements(FormulaPipeline&& pipeline, const OperandSet& operands,
                          std::span<const Operand* const> tensors) {
  // Building and moving a nest for the most operands would show in the time of a small call.
  const auto plan = tensors.size() <= kMaxViews ? work_of<kMaxViews> : work_of<kMaxRowOperands>;
  return plan(std::move(pipeline), operands, tensors);
}

}  // namespace foothill
