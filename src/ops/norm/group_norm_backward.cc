// The sums over each channel of each sample give every gradient. They have the shape
// [N, groups, channels of a group].
#include <array>
#include <optional>

#include "loops/elementwise/broadcast.h"
#include "loops/reduce/sums.h"
#include "ops/norm/channel_steps.h"
#include "ops/norm/plans.h"
#include "ops/norm/shapes.h"

namespace foothill {
namespace {

// [C] as [groups, C / groups].
Operand split_into_groups(Operand vector, int64_t groups) {
  const int64_t stride = stride_of(vector, 0);
  const int64_t members = vector.dims[0] / groups;
  vector.rank = 2;
  vector.dims = {groups, members};
  vector.strides = {members * stride, stride};
  return vector;
}

Operand weighted_group_sums(Steps& steps, const Operand& sums, const Operand* gamma) {
  const Operand weighted = steps.temporary(sums.shape(), ACL_DOUBLE);
  const Operand totals =
      steps.temporary(std::array{sums.dims[0], sums.dims[1], int64_t{1}}, ACL_DOUBLE);
  steps.add(product_in_double(sums, tensor_or(gamma, 1), weighted));
  steps.add(sum_along(weighted, 0b100, totals));
  return totals;
}

}  // namespace

Work plan_group_norm_backward(const Operand& grad_out, const Operand& input, const Operand& mean,
                              const Operand& rstd, const Operand* gamma, int64_t n, int64_t c,
                              int64_t hx_w, int64_t groups, const BoolArray& output_mask,
                              Output grad_input, Output grad_weight, Output grad_bias) {
  check_groups(input, n, c, hx_w, groups);
  require_same_shape(grad_out, input);
  for (const Operand* statistic : {&mean, &rstd}) {
    require_shape(*statistic, std::array{n, groups}, "an entry for each group of each sample");
  }
  const NormGradients out = masked_gradients(output_mask, input, check_channels(input, {gamma}),
                                             grad_input, grad_weight, grad_bias);
  Steps steps;
  const Operand products = steps.temporary(std::array{n, groups, c / groups}, ACL_DOUBLE);
  const Operand means = broadcast_to(with_new_axis(mean, 2), products);
  const Operand scales = with_new_axis(rstd, 2);
  const PlaneSums sums =
      sum_plane_gradients(steps, Planes::kChannelsOfEachSample, grad_out, input, means);
  if (out.weight != nullptr) {
    steps.add(product_in_double(sums.centred, scales, products));
    steps.add(sum_along(products, 1, split_into_groups(*out.weight, groups)));
  }
  if (out.bias != nullptr)
    steps.add(sum_along(sums.plain, 1, split_into_groups(*out.bias, groups)));
  if (out.input != nullptr && input.count() > 0) {
    std::optional<Operand> split_gamma;
    const Operand* weight =
        gamma != nullptr ? &split_gamma.emplace(split_into_groups(*gamma, groups)) : nullptr;
    const PlaneSums of_groups{weighted_group_sums(steps, sums.plain, weight),
                              weighted_group_sums(steps, sums.centred, weight)};
    const int64_t count = c / groups * hx_w;
    write_plane_gradients(steps, Planes::kChannelsOfEachSample, grad_out, input,
                          {means, scales, weight, of_groups, scalar_of(1.0), scalar_of(count)},
                          *out.input);
  }
  return steps.finish();
}

}  // namespace foothill
