// A leaky ReLU whose slopes are learned: one for each channel, or one for all.
#include "ops/activation/prelu.h"

#include <algorithm>

#include "loops/promotion.h"
#include "loops/reduce/sums.h"
#include "opbase/steps.h"
#include "ops/activation/plans.h"

namespace foothill {
namespace {

constexpr int kChannelAxis = 1;

// The weights as a view that broadcasts along the channels of `self`. They may come as [C], or with
// axes of length 1 around that.
Operand slopes_for(const Operand& self, const Operand& weight) {
  const int64_t channels = self.rank > kChannelAxis ? self.dims[kChannelAxis] : 1;
  const auto long_axis = std::ranges::find(weight.shape(), channels);
  const bool is_shared = weight.count() == 1;
  if (!is_shared && (weight.count() != channels || long_axis == weight.shape().end())) {
    refuse("weight has shape {}, but must have 1 element or one axis of {}, as self has shape {}",
           list_text(weight.shape()), channels, list_text(self.shape()));
  }
  Operand slopes = weight;
  slopes.rank = self.rank;
  slopes.dims.fill(1);
  if (!is_shared) {
    slopes.dims[kChannelAxis] = channels;
    slopes.strides[kChannelAxis] = weight.strides[long_axis - weight.shape().begin()];
  }
  return slopes;
}

}  // namespace

Work plan_prelu(const Operand& self, const Operand& weight, Output out) {
  return map(prelu(), {self, slopes_for(self, weight)}, {out.like(self)});
}

Work plan_prelu_backward(const Operand& grad_output, const Operand& self, const Operand& weight,
                         Output grad_input, Output grad_weight) {
  require_same_shape(grad_output, self);
  const Operand slopes = slopes_for(self, weight);
  const uint32_t axes = weight.count() == 1 ? Axes::kAll : Axes::kAll & ~(1U << kChannelAxis);
  Steps steps;
  const Operand terms = steps.temporary(self.shape(), computing_type(self.dtype));
  steps.add(map(prelu_backward(), {grad_output, self, slopes}, {grad_input.like(self), terms}));
  steps.add(sum_along(terms, axes, slopes_for(self, grad_weight.like(weight))));
  return steps.finish();
}

}  // namespace foothill
