// The gradients of the layer and RMS norms, in one visit to each row. The rows are cut into bands
// by the shape alone. Each band sums the weights' gradients for itself, and the bands are added
// last.
#include <algorithm>
#include <atomic>
#include <bit>
#include <optional>

#include "base/overflow_watch.h"
#include "kernels/norms.h"
#include "kernels/plane_norms.h"
#include "loops/float_or_double.h"
#include "loops/promotion.h"
#include "loops/rows/tiling.h"
#include "opbase/steps.h"
#include "ops/norm/plans.h"
#include "ops/norm/shapes.h"
#include "ops/norm/small_tensors.h"

namespace foothill {
namespace {

struct RowGradientTensors {
  Operand dy;
  Operand x;
  int axes;
  std::optional<Operand> mean;  // An RMS norm has none.
  Operand rstd;
  std::optional<Operand> weight;
  std::optional<Operand> dx;
  std::optional<Operand> of_weight;
  std::optional<Operand> of_bias;
};

// Those tensors as tiles of one type.
struct RowGradientJob {
  RowGradientJob(const RowGradientTensors& given, aclDataType type)
      : dy(Rows::along_last_axes(given.dy, given.axes, type)),
        x(Rows::along_last_axes(given.x, given.axes, type)),
        rstd(Rows::along(given.rstd, 0, type)) {
    if (given.mean) mean = Rows::along(*given.mean, 0, type);
    if (given.weight) weight = Rows::along_last_axes(*given.weight, given.axes, type);
    if (given.dx) dx = Rows::along_last_axes(*given.dx, given.axes, type);
  }

  Rows dy;
  Rows x;
  Rows rstd;
  std::optional<Rows> mean;
  std::optional<Rows> weight;
  std::optional<Rows> dx;
  Tiling tiling = Tiling(x).costing(0.5);
  // Enough to share among threads, and few enough that adding them up costs little.
  int64_t bands = std::min<int64_t>(
      tiling.groups(), std::bit_floor<uint64_t>(std::clamp<int64_t>(tiling.rows() / 64, 4, 64)));
};

// The work of one thread on one band.
template <class T>
class GradientBand {
 public:
  enum Area { kDy, kX, kWeight, kDx, kMeans, kScales, kSums, kWeightParts, kAreas };

  // `totals` is null, or has room for the sums for the weight and then for the bias.
  GradientBand(const RowGradientJob& job, const TileScratch& scratch, double* totals)
      : job_(job), tiling_(job.tiling), scratch_(scratch), totals_(totals) {}

  void run(int64_t band) {
    if (totals_ != nullptr) std::fill_n(totals_, 2 * tiling_.columns(), 0);
    std::fill_n(weight_parts_, 2 * widest_, 0);
    for (int64_t group = first_group(band); group < first_group(band + 1); ++group) visit(group);
    move_parts();
  }

 private:
  // The weights' gradients are summed in T over this many rows.
  static constexpr int64_t kRowsInPart = 32;
  static constexpr int64_t kElementsAtOnce = 768;

  int64_t first_group(int64_t band) const {
    return tiling_.groups() / job_.bands * band + std::min(band, tiling_.groups() % job_.bands);
  }

  void visit(int64_t group) {
    const Tile first = tiling_.tile(group, 0);
    const Tile statistics{first.row, first.rows, 0, 1};
    if (job_.mean) means_ = job_.mean->read<T>(scratch_, statistics, kMeans);
    scales_ = job_.rstd.read<T>(scratch_, statistics, kScales);
    std::fill_n(sums_, first.rows, SumPair());
    const int64_t segments = tiling_.segments();
    if (segments == 1) {
      // Rows are finished while they are in the first cache, and short ones do not wait for their
      // sums.
      read(first);
      const int64_t step = kElementsAtOnce / (first.columns + 1) + 1;
      for (int64_t begin = 0; begin < first.rows; begin += step) {
        const int64_t end = std::min(begin + step, first.rows);
        add_sums(begin, end);
        write_gradients(begin, end);
      }
      return store();
    }
    for (int64_t segment = 0; segment < segments; ++segment) {
      read(tiling_.tile(group, segment));
      add_sums(0, first.rows);
      move_parts();
    }
    for (int64_t segment = 0; job_.dx && segment < segments; ++segment) {
      read(tiling_.tile(group, segment));
      write_gradients(0, first.rows);
      store();
    }
  }

  void read(const Tile& tile) {
    tile_ = tile;
    dy_ = job_.dy.read<T>(scratch_, tile, kDy);
    x_ = job_.x.read<T>(scratch_, tile, kX);
    if (job_.weight && (weight_ == nullptr || tiling_.segments() > 1)) {
      weight_ = job_.weight->read<T>(scratch_, {0, 1, tile.column, tile.columns}, kWeight);
    }
    dx_ = job_.dx ? reinterpret_cast<T*>(job_.dx->dense_place_of(scratch_.task(), tile)) : nullptr;
    if (dx_ == nullptr) dx_ = scratch_.area<T>(kDx);
  }

  LayerRows<T> rows_from(int64_t row, int64_t count, ptrdiff_t lead) const {
    return {.x = x_ + row * tile_.columns,
            .weight = weight_,
            .centres = means_ != nullptr ? means_ + row : nullptr,
            .scales = scales_ + row,
            .rows = count,
            .columns = tile_.columns,
            .lead = lead};
  }

  void add_sums(int64_t row, int64_t end) {
    while (row < end) {
      const int64_t count = std::min(end - row, kRowsInPart - rows_in_parts_);
      kernels_.sum_row_gradients(rows_from(row, count, bytes_between(x_, dx_)),
                                 dy_ + row * tile_.columns, sums_ + row, weight_parts_,
                                 weight_parts_ + widest_);
      row += count;
      rows_in_parts_ += count;
      if (rows_in_parts_ == kRowsInPart) move_parts();
    }
  }

  void move_parts() {
    if (rows_in_parts_ == 0) return;
    rows_in_parts_ = 0;
    if (totals_ == nullptr) return static_cast<void>(std::fill_n(weight_parts_, 2 * widest_, 0));
    double* totals = totals_ + tile_.column;
    kernels_.move_sums(weight_parts_, totals, tile_.columns);
    kernels_.move_sums(weight_parts_ + widest_, totals + tiling_.columns(), tile_.columns);
  }

  void write_gradients(int64_t row, int64_t end) const {
    if (!job_.dx) return;
    const auto length = static_cast<double>(tiling_.columns());
    const int64_t at = row * tile_.columns;
    const auto lead = std::max(tile_.columns, kElementsAtOnce) * static_cast<ptrdiff_t>(sizeof(T));
    kernels_.write_row_gradients(rows_from(row, end - row, lead), dy_ + at, sums_ + row, length,
                                 dx_ + at);
  }

  void store() const {
    if (job_.dx) job_.dx->write(scratch_, tile_, dx_);
  }

  const RowGradientJob& job_;
  const Tiling& tiling_;
  const TileScratch& scratch_;
  double* totals_;
  NormKernels<T> kernels_ = norm_kernels<T>();
  SumPair* sums_ = scratch_.area<SumPair>(kSums);
  int64_t widest_ = tiling_.tile(0, 0).columns;
  T* weight_parts_ = scratch_.area<T>(kWeightParts);  // Those of the bias follow them.
  int64_t rows_in_parts_ = 0;
  Tile tile_{};
  const T* dy_ = nullptr;
  const T* x_ = nullptr;
  T* dx_ = nullptr;
  const T* weight_ = nullptr;
  const T* means_ = nullptr;
  const T* scales_ = nullptr;
};

// `totals` is null, or has each band's in turn. Returns whether a step overflowed.
template <class T>
bool visit_bands(const Task& task, const RowGradientJob& job, double* totals) {
  std::atomic<bool> has_overflowed = false;
  job.tiling.share(
      task, job.bands, GradientBand<T>::kAreas, [&](const TileScratch& scratch, int64_t band) {
        const OverflowWatch watch;
        double* own = totals != nullptr ? totals + band * 2 * job.tiling.columns() : nullptr;
        GradientBand<T>(job, scratch, own).run(band);
        if (watch.has_overflowed()) has_overflowed = true;
      });
  return has_overflowed;
}

Work work_of_row_gradients(const RowGradientTensors& given, aclDataType type) {
  const RowGradientJob job(given, type);
  check_statistic(given.rstd, job.tiling.rows());
  if (given.mean) check_statistic(*given.mean, job.tiling.rows());
  const int64_t columns = job.tiling.columns();
  Steps steps;
  std::optional<int> slot;
  if (columns > 0 && (given.of_weight || given.of_bias)) {
    const std::array shape{std::max<int64_t>(job.bands, 1), int64_t{2}, columns};
    slot = steps.temporary(shape, ACL_DOUBLE).slot;
  }
  const auto run = [=](const Task& task) {
    auto* totals = slot ? reinterpret_cast<double*>(task.data(*slot)) : nullptr;
    // Part of a sum may overflow float32 although the whole fits.
    if (type == ACL_DOUBLE || visit_bands<float>(task, job, totals)) {
      visit_bands<double>(task, RowGradientJob(given, ACL_DOUBLE), totals);
    }
    if (totals == nullptr) return;
    if (job.bands == 0) std::fill_n(totals, 2 * columns, 0);
    for (int64_t band = 1; band < job.bands; ++band) {
      std::transform(totals, totals + 2 * columns, totals + band * 2 * columns, totals,
                     std::plus<>());
    }
    if (given.of_weight) write_doubles(task, *given.of_weight, {totals, totals + columns});
    if (given.of_bias)
      write_doubles(task, *given.of_bias, {totals + columns, totals + 2 * columns});
  };
  steps.add({.nanoseconds = job.tiling.nanoseconds(), .run = run});
  return steps.finish();
}

Work plan_row_gradients(const Operand& dy, const Operand& x, int axes, const Operand* mean,
                        const Operand& rstd, const Operand* weight, const NormGradients& out) {
  require_same_shape(dy, x);
  return work_of_row_gradients(
      {dy, x, axes, kept(mean), rstd, kept(weight), kept(out.input), kept(out.weight),
       kept(out.bias)},
      float_or_double({&dy, &x, mean, &rstd, weight, out.input, out.weight, out.bias}));
}

}  // namespace

Work plan_layer_norm_backward(const Operand& grad_out, const Operand& input,
                              const IntArray& normalized_shape, const Operand& mean,
                              const Operand& rstd, const Operand* weight, const Operand* bias,
                              const BoolArray& output_mask, Output grad_input, Output grad_weight,
                              Output grad_bias) {
  const int axes = check_last_axes(input, "normalizedShape", normalized_shape);
  for (const Operand* operand : {weight, bias}) {
    if (operand != nullptr) require_shape(*operand, normalized_shape, "which is normalizedShape");
  }
  return plan_row_gradients(
      grad_out, input, axes, &mean, rstd, weight,
      masked_gradients(output_mask, input, normalized_shape, grad_input, grad_weight, grad_bias));
}

Work plan_rms_norm_grad(const Operand& dy, const Operand& x, const Operand& rstd,
                        const Operand& gamma, Output dx, Output dgamma) {
  const int axes = check_last_axes(x, "the shape of gamma", gamma.shape());
  return plan_row_gradients(dy, x, axes, nullptr, rstd, &gamma,
                            {&dx.like(x), &dgamma.like(gamma, computing_type(x.dtype)), nullptr});
}

}  // namespace foothill
