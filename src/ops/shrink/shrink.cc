#include "kernels/shrink.h"

#include <cmath>

#include "kernels/convert.h"
#include "loops/elementwise/broadcast.h"
#include "loops/elementwise/loop.h"
#include "loops/scalars.h"
#include "ops/shrink/plans.h"

namespace foothill {
namespace {

float checked_threshold(float lambda) {
  if (std::isnan(lambda)) refuse("lambd is nan, but must be a number");
  return lambda;
}

// What elements of `dtype` are compared with. PyTorch rounds it to their type.
float threshold_for(const Rules& rules, aclDataType dtype, const Scalar& lambd) {
  const Scalar narrow = converted(lambd, ACL_FLOAT);
  return checked_threshold(
      value_of<float>(rules.follows_pytorch() ? converted(narrow, dtype) : narrow));
}

Work plan_shrink_backward(const Rules& rules, const Operand& grad_output, const Operand& self,
                          const Scalar& lambd, Output result) {
  const Operand& grad_input = result.with_shape(
      broadcast_shape(std::array{&grad_output, &self}).shape(),
      grad_output.dtype == self.dtype ? self.dtype : ACL_FLOAT, "that of the inputs, broadcast");
  const aclDataType common = grad_output.dtype == self.dtype ? self.dtype : ACL_FLOAT;
  // PyTorch's formula passes the gradient where self is NaN, though its vector loop does not.
  Pipeline pipeline = pass_outside_band_pipeline(common, threshold_for(rules, common, lambd),
                                                 rules.follows_pytorch());
  convert_input(pipeline, 0, grad_output.dtype, common);
  convert_input(pipeline, 1, self.dtype, common);
  append_conversion(pipeline, common, grad_input.dtype);
  const Operand gradients = broadcast_to(grad_output, grad_input);
  const Operand inputs = broadcast_to(self, grad_input);
  return map_elements(pipeline, {&gradients, &inputs}, grad_input);
}

}  // namespace

Work plan_softshrink(const Operand& self, const Scalar& lambd, Output result) {
  const Operand& out = result.given_or(self.shape(), self.dtype);
  require_same_shape(out, self);
  const auto lambda = value_of<float>(lambd);
  if (!(lambda >= 0)) refuse("lambd is {}, but must be at least 0", lambda);
  Pipeline pipeline = softshrink_pipeline(self.dtype, lambda);
  append_conversion(pipeline, self.dtype, out.dtype);
  return map_elements(pipeline, {&self}, out);
}

Work plan_hardshrink(const Rules& rules, const Operand& self, const Scalar& lambd, Output result) {
  const Operand& out = result.given_or(self.shape(), self.dtype);
  require_same_shape(out, self);
  Pipeline pipeline = hardshrink_pipeline(self.dtype, threshold_for(rules, self.dtype, lambd));
  append_conversion(pipeline, self.dtype, out.dtype);
  return map_elements(pipeline, {&self}, out);
}

Work plan_hard_shrink_grad(const Operand& grad_output, const Operand& self, double lambd,
                           Output result) {
  const Operand& out = result.given_or(self.shape(), self.dtype);
  require_same_dtype(self, grad_output);
  require_same_dtype(out, grad_output);
  require_same_shape(self, grad_output);
  require_same_shape(out, grad_output);
  const float lambda = checked_threshold(static_cast<float>(lambd));
  return map_elements(pass_outside_band_pipeline(self.dtype, lambda), {&grad_output, &self}, out);
}

Work plan_hardshrink_backward(const Rules& rules, const Operand& grad_output, const Operand& self,
                              const Scalar& lambd, Output grad_input) {
  return plan_shrink_backward(rules, grad_output, self, lambd, grad_input);
}

Work plan_softshrink_backward(const Rules& rules, const Operand& grad_output, const Operand& self,
                              const Scalar& lambd, Output grad_input) {
  return plan_shrink_backward(rules, grad_output, self, lambd, grad_input);
}

}  // namespace foothill
