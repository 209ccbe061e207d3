#include <cmath>
#include <limits>

#include "kernels/activations.h"
#include "kernels/pipeline.h"
#include "kernels/row_math.h"
#include "loops/rows/tiling.h"
#include "ops/loss/plans.h"

namespace foothill {
namespace {

// Returns the row's loss, and writes its gradient.
double cross_entropy(const float* logits, const float* labels, float* gradient, int64_t count) {
  float maximum = -std::numeric_limits<float>::infinity();
  for (int64_t i = 0; i < count; ++i) maximum = std::max(maximum, logits[i]);
  for (int64_t i = 0; i < count; ++i) gradient[i] = logits[i] - maximum;
  Pipeline exponential(bits_of(ACL_FLOAT));
  exponential.add(activation_kernel(Activation::kExp), bits_of(ACL_FLOAT));
  auto* terms = reinterpret_cast<std::byte*>(gradient);
  exponential.run({.in = {terms}, .out = terms, .count = static_cast<size_t>(count)});
  const double sum = row_math().sum(gradient, count);
  const double log_of_sum = std::log(sum);
  double loss = 0;
  for (int64_t i = 0; i < count; ++i) {
    loss += labels[i] * (log_of_sum - (static_cast<double>(logits[i]) - maximum));
    gradient[i] = static_cast<float>(gradient[i] / sum - labels[i]);
  }
  return loss;
}

}  // namespace

Work plan_softmax_cross_entropy_with_logits(const Operand& logits, const Operand& labels,
                                            const Operand& loss, const Operand& backprop) {
  require_rank(logits, 2, "[N, C]");
  require_same_shape(labels, logits);
  require_same_shape(backprop, logits);
  require_shape(loss, logits.shape().first(1), "one entry for each row of logits");
  const Rows scores = Rows::along_last_axes(logits, 1, ACL_FLOAT);
  const Rows chances = Rows::along_last_axes(labels, 1, ACL_FLOAT);
  const Rows gradients = Rows::along_last_axes(backprop, 1, ACL_FLOAT);
  const Rows losses = Rows::along(loss, 0, ACL_DOUBLE);
  const Tiling tiling(scores, Tiling::Cut::kWholeRows);
  return tiling.map_groups(4, [=](const TileScratch& scratch, int64_t group) {
    const Tile tile = tiling.tile(group, 0);
    const auto* x = scores.read<float>(scratch, tile, 0);
    const auto* wanted = chances.read<float>(scratch, tile, 1);
    auto* gradient = scratch.area<float>(2);
    auto* each = scratch.area<double>(3);
    for (int64_t row = 0, first = 0; row < tile.rows; ++row, first += tile.columns) {
      each[row] = cross_entropy(x + first, wanted + first, gradient + first, tile.columns);
    }
    gradients.write(scratch, tile, gradient);
    losses.write(scratch, {tile.row, tile.rows, 0, 1}, each);
  });
}

}  // namespace foothill
