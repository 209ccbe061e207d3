// The gradients of the layer and RMS norms, in one visit to each row. The rows are cut into bands
// by the shape alone. Each band sums the weights' gradients for itself, and the bands are added
// last.
#include <algorithm>
#include <array>
#include <optional>

#include "kernels/row_math.h"
#include "loops/elementwise/copy.h"
#include "loops/float_or_double.h"
#include "loops/promotion.h"
#include "loops/reduce/sums.h"
#include "loops/rows/tiling.h"
#include "opbase/steps.h"
#include "ops/norm/plans.h"
#include "ops/norm/shapes.h"

namespace foothill {
namespace {

struct RowGradientJob {
  Rows dy;
  Rows x;
  Rows rstd;
  Tiling tiling = Tiling(x).costing(1);
  int64_t bands = tiling.groups();
  std::optional<Rows> mean = {};  // An RMS norm has none.
  std::optional<Rows> weight = {};
  std::optional<Rows> dx = {};
  std::optional<int> sums_slot = {};  // DOUBLE [2, bands, columns]: for the weight, then the bias.
};

// The work of one thread on one band.
template <class T>
class GradientBand {
 public:
  enum Area { kDy, kX, kWeight, kDx, kMeans, kScales, kSums, kAreas };

  GradientBand(const RowGradientJob& job, const TileScratch& scratch, int64_t band)
      : job_(job), tiling_(job.tiling), scratch_(scratch), band_(band) {}

  void run() {
    if (job_.sums_slot) {
      auto* sums = reinterpret_cast<double*>(scratch_.task().data(*job_.sums_slot));
      weight_sums_ = sums + band_ * tiling_.columns();
      bias_sums_ = weight_sums_ + job_.bands * tiling_.columns();
      std::fill_n(weight_sums_, tiling_.columns(), 0);
      std::fill_n(bias_sums_, tiling_.columns(), 0);
    }
    for (int64_t group = first_group(band_); group < first_group(band_ + 1); ++group) visit(group);
  }

 private:
  int64_t first_group(int64_t band) const {
    return tiling_.groups() / job_.bands * band + std::min(band, tiling_.groups() % job_.bands);
  }

  void visit(int64_t group) {
    const Tile first = tiling_.tile(group, 0);
    const Tile statistics{first.row, first.rows, 0, 1};
    if (job_.mean) means_ = job_.mean->read<T>(scratch_, statistics, kMeans);
    scales_ = job_.rstd.read<T>(scratch_, statistics, kScales);
    std::fill_n(sums_, first.rows, GradientSums());
    const int64_t segments = tiling_.segments();
    for (int64_t segment = 0; segment < segments; ++segment) {
      read(tiling_.tile(group, segment));
      add_sums();
    }
    for (int64_t segment = 0; job_.dx && segment < segments; ++segment) {
      if (segments > 1) read(tiling_.tile(group, segment));
      write_gradients();
    }
  }

  void read(const Tile& tile) {
    tile_ = tile;
    dy_ = job_.dy.read<T>(scratch_, tile, kDy);
    x_ = job_.x.read<T>(scratch_, tile, kX);
    if (job_.weight && (weight_ == nullptr || tiling_.segments() > 1)) {
      weight_ = job_.weight->read<T>(scratch_, {0, 1, tile.column, tile.columns}, kWeight);
    }
  }

  T mean_of(int64_t row) const { return means_ != nullptr ? means_[row] : 0; }

  void add_sums() const {
    for (int64_t row = 0; row < tile_.rows; ++row) {
      const T* dy = dy_ + row * tile_.columns;
      const T* x = x_ + row * tile_.columns;
      if (job_.dx) {
        const GradientSums part = math_.sum_gradients(dy, weight_, x, mean_of(row), tile_.columns);
        sums_[row].plain += part.plain;
        sums_[row].centred += part.centred;
      }
      if (job_.sums_slot) {
        math_.add_weight_gradients(dy, x, mean_of(row), scales_[row], weight_sums_ + tile_.column,
                                   bias_sums_ + tile_.column, tile_.columns);
      }
    }
  }

  void write_gradients() const {
    const auto length = static_cast<double>(tiling_.columns());
    T* dx = scratch_.area<T>(kDx);
    for (int64_t row = 0; row < tile_.rows; ++row) {
      const int64_t at = row * tile_.columns;
      const auto shift = static_cast<T>(job_.mean ? sums_[row].plain / length : 0);
      const auto slope = static_cast<T>(sums_[row].centred * scales_[row] / length);
      math_.input_gradients(dy_ + at, weight_, x_ + at, mean_of(row), scales_[row], shift, slope,
                            dx + at, tile_.columns);
    }
    job_.dx->write(scratch_, tile_, dx);
  }

  const RowGradientJob& job_;
  const Tiling& tiling_;
  const TileScratch& scratch_;
  int64_t band_;
  RowMathOf<T> math_ = row_math<T>();
  GradientSums* sums_ = scratch_.area<GradientSums>(kSums);
  double* weight_sums_ = nullptr;
  double* bias_sums_ = nullptr;
  Tile tile_{};
  const T* dy_ = nullptr;
  const T* x_ = nullptr;
  const T* weight_ = nullptr;
  const T* means_ = nullptr;
  const T* scales_ = nullptr;
};

template <class T>
Work visit_bands(const RowGradientJob& job) {
  return {.nanoseconds = job.tiling.nanoseconds(), .run = [job](const Task& task) {
            job.tiling.share(task, job.bands, GradientBand<T>::kAreas,
                             [&](const TileScratch& scratch, int64_t band) {
                               GradientBand<T>(job, scratch, band).run();
                             });
          }};
}

// Enough to share among threads, and few enough that adding them up costs little.
int64_t band_count(const Tiling& tiling) {
  return std::min(tiling.groups(), std::clamp<int64_t>(tiling.rows() / 32, 8, 64));
}

// Adds up the bands of one half of the job's sums.
void add_bands(Steps& steps, const Operand& sums, int64_t half, const Operand* out) {
  if (out == nullptr) return;
  const Operand total = steps.temporary(sums.shape().last(1), ACL_DOUBLE);
  steps.add(sum_along(narrowed(sums, 0, half, 1), 0b11, total));
  steps.add(plan_copy(reshaped_temporary(total, out->shape()), *out));
}

Work plan_row_gradients(const Operand& dy, const Operand& x, int axes, const Operand* mean,
                        const Operand& rstd, const Operand* weight, const NormGradients& out) {
  require_same_shape(dy, x);
  const aclDataType type =
      float_or_double({&dy, &x, mean, &rstd, weight, out.input, out.weight, out.bias});
  const auto rows_of = [&](const Operand& operand) {
    return Rows::along_last_axes(operand, axes, type);
  };
  RowGradientJob job{rows_of(dy), rows_of(x), Rows::along(rstd, 0, type)};
  check_statistic(rstd, job.tiling.rows());
  if (mean != nullptr) {
    check_statistic(*mean, job.tiling.rows());
    job.mean = Rows::along(*mean, 0, type);
  }
  if (weight != nullptr) job.weight = rows_of(*weight);
  if (out.input != nullptr) job.dx = rows_of(*out.input);
  const auto visit = type == ACL_DOUBLE ? visit_bands<double> : visit_bands<float>;
  if (out.weight == nullptr && out.bias == nullptr) return visit(job);

  Steps steps;
  job.bands = band_count(job.tiling);
  const Operand sums =
      steps.temporary(std::array{int64_t{2}, job.bands, job.tiling.columns()}, ACL_DOUBLE);
  job.sums_slot = sums.slot;
  steps.add(visit(job));
  add_bands(steps, sums, 0, out.weight);
  add_bands(steps, sums, 1, out.bias);
  return steps.finish();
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
