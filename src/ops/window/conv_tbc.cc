// A convolution along time, whose tensors have their axes in another order.
#include "loops/axes.h"
#include "loops/matrix/shared_type.h"
#include "ops/window/plans.h"
#include "ops/window/windows.h"

namespace foothill {
namespace {

constexpr const char* kTbcShape = "that of the convolution";

Operand in_order(const Operand& operand, const std::array<int, 3>& axes) {
  Operand reordered = operand;
  for (int i = 0; i < 3; ++i) {
    reordered.dims[i] = operand.dims[axes[i]];
    reordered.strides[i] = operand.strides[axes[i]];
  }
  return reordered;
}

Operand time_last(const Operand& sequences) { return in_order(sequences, {1, 2, 0}); }
Operand taps_last(const Operand& weight) { return in_order(weight, {2, 1, 0}); }

// The shape of the result. It checks the shapes here, so that a refusal shows them as they were
// given.
std::array<int64_t, 3> checked_tbc(const Operand& input, const Operand& weight, const Operand& bias,
                                   int64_t pad) {
  require_rank(input, 3, "[time, batch, channels]");
  require_rank(weight, 3, "[taps, input channels, output channels]");
  if (weight.count() == 0 || weight.dims[1] != input.dims[2] || input.dims[0] == 0) {
    refuse(
        "{} has shape {} and weight {}, but they must agree on the input channels, and only the "
        "batch may be empty",
        input.name, list_text(input.shape()), list_text(weight.shape()));
  }
  require_shape(bias, weight.shape().last(1), "an entry for each output channel of weight");
  WindowAxis time;
  set_each({&time, 1}, &WindowAxis::input, "the length in time", {input.dims[0]}, 1);
  set_each({&time, 1}, &WindowAxis::kernel, "the number of taps", {weight.dims[0]}, 1);
  set_each({&time, 1}, &WindowAxis::padding, "pad", {pad}, 0);
  time.fit(input);
  return {time.output, input.dims[1], weight.dims[2]};
}

}  // namespace

Work plan_conv_tbc(const Operand& self, const Operand& weight, const Operand& bias, int64_t pad,
                   Output result, int8_t cube_math_type) {
  const std::array<int64_t, 3> shape = checked_tbc(self, weight, bias, pad);
  const Operand& out = result.with_shape(shape, shared_type({&self, &weight, &bias}), kTbcShape);
  return plan_convolution(time_last(self), taps_last(weight), &bias, {1}, {pad}, {1}, false, {}, 1,
                          time_last(out), cube_math_type);
}

// `self` is the gradient of the result.
Work plan_conv_tbc_backward(const Operand& self, const Operand& input, const Operand& weight,
                            const Operand& bias, int64_t pad, int8_t cube_math_type,
                            Output grad_input, Output grad_weight, Output grad_bias) {
  require_shape(self, checked_tbc(input, weight, bias, pad), kTbcShape);
  return plan_convolution_backward(time_last(self), time_last(input), taps_last(weight), nullptr,
                                   {1}, {pad}, {1}, false, {}, 1, {true, true, true},
                                   cube_math_type, time_last(grad_input.like(input)),
                                   taps_last(grad_weight.like(weight)), grad_bias.like(bias));
}

}  // namespace foothill
