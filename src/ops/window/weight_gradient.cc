// This product has a small result and very long sums. So the sums are cut into chunks, which gives
// the threads enough parts and keeps float32 accurate. The shapes alone decide the cuts.
#include "ops/window/weight_gradient.h"

#include <algorithm>
#include <atomic>

#include "base/arithmetic.h"
#include "base/overflow_watch.h"
#include "base/parallel.h"
#include "loops/elementwise/fill.h"
#include "loops/float_or_double.h"
#include "loops/matrix/factor.h"
#include "loops/reduce/sums.h"
#include "opbase/steps.h"
#include "ops/window/convolution_product.h"

namespace foothill {
namespace {

enum GradientArea { kWindowArea = kFirstOwnArea, kFactorArea, kTotalArea, kGradientAreas };

constexpr int64_t kShortestChunk = 4 << 10;
constexpr int64_t kMostPartialSums = 2 << 20;
constexpr int64_t kMostTileColumns = 256;
constexpr double kNanosecondsPerGatheredTap = 0.5;
constexpr double kNanosecondsPerTerm = 0.02;

// A row for each window, and a column for each channel and tap of a group.
class WindowsAsRows final : public Factor {
 public:
  WindowsAsRows(const WeightGradient& gradient, aclDataType as)
      : windows_(gradient.image, gradient.image.rank - 2, gradient.window_axes, as,
                 Windows::Samples::kInColumns),
        columns_(gradient.out.count() / gradient.out.dims[0]),
        transpose_(copy_plane_kernel(bits_of(as))) {}

  const void* read(const TileScratch& scratch, int64_t batch, const Tile& tile) const override {
    windows_.read(scratch, {batch * columns_ + tile.column, tile.columns, tile.row, tile.rows},
                  kWindowArea);
    auto* panel = scratch.area<std::byte>(kPanelArea);
    transpose_({panel, 0, tile.columns, 1}, {scratch.area<std::byte>(kWindowArea), 0, 1, tile.rows},
               tile.rows, tile.columns);
    return panel;
  }

 private:
  Windows windows_;
  int64_t columns_;
  CopyPlane transpose_;
};

// `sums` has an axis for the chunks, and then the shape of the gradient.
template <class T>
class ChunkedProduct {
 public:
  ChunkedProduct(const WeightGradient& gradient, const Operand& sums, int64_t chunk_length)
      : factors_(Rows::along(gradient.factors, kAllButChannels, kDTypeOf<T>)),
        windows_(gradient, kDTypeOf<T>),
        sums_(Rows::along_last_axes(sums, sums.rank - 2, kDTypeOf<T>)),
        groups_(gradient.groups),
        filters_(gradient.out.dims[0] / groups_),
        chunk_length_(chunk_length) {}

  // Returns whether a sum has overflowed.
  bool run(const Task& task, double nanoseconds) const {
    constexpr int64_t kMostRows =
        kAreaBytes / sizeof(T) / std::max(kMostTileColumns, kMostPanelDepth);
    const int64_t columns = sums_.columns().count();
    const int64_t strips = ceil_div(columns, kWidestPanel);
    const int64_t blocks = ceil_div(filters_, kMostRows);
    const int64_t block_rows = ceil_div(filters_, blocks);
    const int64_t matrices = sums_.rows().count() / filters_;
    std::atomic<bool> has_overflowed = false;
    parallel_for(matrices * blocks * strips, nanoseconds, [&](int64_t begin, int64_t end) {
      const TileScratch scratch = scratch_for_products(task, kGradientAreas);
      for (int64_t taken = 0; begin < end; begin += taken) {
        taken = std::min({end - begin, strips - begin % strips, kMostTileColumns / kWidestPanel});
        const int64_t row = begin / strips % blocks * block_rows;
        const int64_t column = begin % strips * kWidestPanel;
        const Tile tile{row, std::min(block_rows, filters_ - row), column,
                        std::min(taken * kWidestPanel, columns - column)};
        if (compute(scratch, begin / strips / blocks, tile)) has_overflowed = true;
      }
    });
    return has_overflowed;
  }

 private:
  // There is a matrix for each chunk and group.
  bool compute(const TileScratch& scratch, int64_t matrix, Tile tile) const {
    const int64_t group = matrix % groups_;
    const int64_t first = matrix / groups_ * chunk_length_;
    const int64_t end = std::min(first + chunk_length_, factors_.columns().count());
    const DenseRows<T> totals{scratch.area<T>(kTotalArea), round_up(tile.columns, kWidestPanel)};
    const OverflowWatch watch;
    for (int64_t k = first; k < end; k += kMostPanelDepth) {
      const int64_t depth = std::min(kMostPanelDepth, end - k);
      const T* left = factors_.read<T>(scratch, {group * filters_ + tile.row, tile.rows, k, depth},
                                       kFactorArea);
      multiply_by_panels<T>(scratch, {left, depth}, tile.rows, windows_, group,
                            {k, depth, tile.column, tile.columns}, totals, k > first);
    }
    const bool has_overflowed = watch.has_overflowed();
    close_gaps(totals, tile.rows, tile.columns);
    tile.row += matrix * filters_;
    sums_.write(scratch, tile, totals.data);
    return has_overflowed;
  }

  Rows factors_;
  WindowsAsRows windows_;
  Rows sums_;
  int64_t groups_;
  int64_t filters_;
  int64_t chunk_length_;
};

Work multiply_chunks(const WeightGradient& gradient, const Operand& sums, int64_t chunk_length) {
  const int64_t filters = gradient.out.dims[0] / gradient.groups;
  const double terms = static_cast<double>(gradient.factors.count()) *
                       static_cast<double>(gradient.out.count()) /
                       static_cast<double>(gradient.out.dims[0]);
  const double nanoseconds =
      terms * (kNanosecondsPerTerm + kNanosecondsPerGatheredTap / static_cast<double>(filters));
  const bool is_double =
      float_or_double({&gradient.image, &gradient.factors, &gradient.out}) == ACL_DOUBLE;
  const auto run = [=](const Task& task) {
    if (is_double || ChunkedProduct<float>(gradient, sums, chunk_length).run(task, nanoseconds)) {
      ChunkedProduct<double>(gradient, sums, chunk_length).run(task, nanoseconds);
    }
  };
  return {.nanoseconds = nanoseconds, .run = run};
}

// Work that fills `sums`, which has an axis for `parts` before those of `out`, and then adds them.
Work sum_in_parts(int64_t parts, const Operand& out, FunctionRef<Work(const Operand& sums)> fill) {
  if (parts == 1) return fill(with_new_axis(out, 0));
  IntArray shape{parts};
  shape.insert(shape.end(), out.shape().begin(), out.shape().end());
  Steps steps;
  const Operand sums = steps.temporary(shape, ACL_DOUBLE);
  steps.add(fill(sums));
  steps.add(sum_along(sums, 0b1, out));
  return steps.finish();
}

}  // namespace

Work work_of(const WeightGradient& gradient) {
  const Operand& out = gradient.out;
  if (gradient.factors.count() == 0) return fill_with(out, scalar_of(0.0));
  const int64_t most_parts = std::max<int64_t>(kMostPartialSums / out.count(), 1);
  const int64_t windows = gradient.factors.count() / gradient.factors.dims[1];
  const int64_t chunk_length =
      round_up(std::max(ceil_div(windows, most_parts), kShortestChunk), kMostPanelDepth);
  return sum_in_parts(ceil_div(windows, chunk_length), out, [&](const Operand& sums) {
    return multiply_chunks(gradient, sums, chunk_length);
  });
}

}  // namespace foothill
