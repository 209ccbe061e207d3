#include <algorithm>
#include <cmath>
#include <limits>

#include "base/wide_range.h"
#include "kernels/row_math.h"
#include "kernels/softmax.h"
#include "loops/float_or_double.h"
#include "loops/rows/tiling.h"
#include "ops/softmax/plans.h"

namespace foothill {
namespace {

constexpr double kNanosecondsPerLogit = 2.5;

enum Area { kLogits, kLabels, kGradients, kLosses, kAreas };

struct CrossEntropy {
  Rows logits;
  Rows labels;
  Rows gradients;
  Rows losses;
};

// Returns the row's loss, and writes its gradient.
template <class T>
double cross_entropy_of_row(const T* logits, const T* labels, T* gradient, int64_t count) {
  T maximum = -std::numeric_limits<T>::infinity();
  for (int64_t i = 0; i < count; ++i) maximum = std::max(maximum, logits[i]);
  shifted_exponentials(logits, maximum, gradient, count);
  const double sum = row_math<T>().sum(gradient, count);
  const double log_of_sum = std::log(sum);
  WideRange<T> loss = 0;
  for (int64_t i = 0; i < count; ++i) {
    loss += labels[i] * (log_of_sum - (WideRange<T>{logits[i]} - maximum));
    gradient[i] = static_cast<T>(gradient[i] / sum - labels[i]);
  }
  return static_cast<double>(loss);
}

template <class T>
void cross_entropy_of_tile(const CrossEntropy& job, const TileScratch& scratch, const Tile& tile) {
  const T* logits = job.logits.read<T>(scratch, tile, kLogits);
  const T* labels = job.labels.read<T>(scratch, tile, kLabels);
  T* gradients = scratch.area<T>(kGradients);
  auto* losses = scratch.area<double>(kLosses);
  for (int64_t row = 0, first = 0; row < tile.rows; ++row, first += tile.columns) {
    losses[row] =
        cross_entropy_of_row(logits + first, labels + first, gradients + first, tile.columns);
  }
  job.gradients.write(scratch, tile, gradients);
  job.losses.write(scratch, {tile.row, tile.rows, 0, 1}, losses);
}

}  // namespace

Work plan_softmax_cross_entropy_with_logits(const Operand& logits, const Operand& labels,
                                            Output loss_out, Output backprop_out) {
  require_rank(logits, 2, "[N, C]");
  require_same_shape(labels, logits);
  const Operand& backprop = backprop_out.like(logits);
  const Operand& loss = loss_out.with_shape(logits.shape().first(1), logits.dtype,
                                            "one entry for each row of logits");
  const aclDataType type = float_or_double({&logits, &labels, &loss, &backprop});
  const CrossEntropy job{
      Rows::along_last_axes(logits, 1, type), Rows::along_last_axes(labels, 1, type),
      Rows::along_last_axes(backprop, 1, type), Rows::along(loss, 0, ACL_DOUBLE)};
  const auto compute =
      type == ACL_DOUBLE ? cross_entropy_of_tile<double> : cross_entropy_of_tile<float>;
  const Tiling tiling = Tiling(job.logits, Tiling::Cut::kWholeRows).costing(kNanosecondsPerLogit);
  return tiling.map_groups(kAreas, [=](const TileScratch& scratch, int64_t group) {
    compute(job, scratch, tiling.tile(group, 0));
  });
}

}  // namespace foothill
