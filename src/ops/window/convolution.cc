// Convolution and its gradients.
#include <algorithm>

#include "loops/float_or_double.h"
#include "loops/matrix/product.h"
#include "loops/matrix/shared_type.h"
#include "loops/reduce/sums.h"
#include "opbase/steps.h"
#include "ops/window/convolution_loops.h"
#include "ops/window/convolution_shape.h"
#include "ops/window/plans.h"

namespace foothill {
namespace {

Output wanted_gradient(Output gradient, const char* name) {
  if (!gradient) fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null, but outputMask asks for it", name);
  return gradient;
}

// PyTorch gives [0] for a convolution that had no bias.
void check_bias_sizes(const IntArray* sizes, int64_t channels) {
  if (sizes != nullptr && !sizes->empty() && *sizes != IntArray{channels} &&
      *sizes != IntArray{0}) {
    refuse("biasSizes is {}, but must be [{}], the channels of gradOutput", list_text(*sizes),
           channels);
  }
}

}  // namespace

Work plan_convolution(const Operand& input, const Operand& weight, const Operand* bias,
                      const IntArray& stride, const IntArray& padding, const IntArray& dilation,
                      bool transposed, const IntArray& output_padding, int64_t groups,
                      Output result, int8_t cube_math_type) {
  check_cube_math_type(cube_math_type);
  const ConvolutionShape shape = checked_convolution(
      input, weight, {stride, padding, dilation, transposed, output_padding, groups});
  const Operand& out = result.with_shape(shape.output, shared_type({&input, &weight, bias}),
                                         "that of the convolution");
  if (bias != nullptr) {
    require_shape(*bias, out.shape().subspan(1, 1), "an entry for each channel of out");
  }
  return convolve({.input = input,
                   .weight = weight,
                   .bias = bias != nullptr ? std::optional(*bias) : std::nullopt,
                   .out = out,
                   .window_axes = shape.window_axes,
                   .groups = groups,
                   .is_transposed = transposed,
                   .computes_in = computing_type_for({&input, &weight, bias, &out})});
}

Work plan_conv_depthwise2d(const Operand& self, const Operand& weight, const IntArray& kernel_size,
                           const Operand* bias, const IntArray& stride, const IntArray& padding,
                           const IntArray& dilation, Output out, int8_t cube_math_type) {
  require_rank(self, 4, "[N, C, H, W]");
  require_rank(weight, 4, "[a multiple of C, 1, kH, kW]");
  const IntArray kernel = kernel_size.size() == 1 ? IntArray(2, kernel_size[0]) : kernel_size;
  if (!std::ranges::equal(kernel, weight.shape().last(2))) {
    refuse("kernelSize is {}, but must be the end of weight's shape, {}", list_text(kernel_size),
           list_text(weight.shape()));
  }
  return plan_convolution(self, weight, bias, stride, padding, dilation, false, {}, self.dims[1],
                          out, cube_math_type);
}

Work plan_convolution_backward(const Operand& grad_output, const Operand& input,
                               const Operand& weight, const IntArray* bias_sizes,
                               const IntArray& stride, const IntArray& padding,
                               const IntArray& dilation, bool transposed,
                               const IntArray& output_padding, int64_t groups,
                               const BoolArray& output_mask, int8_t cube_math_type,
                               Output grad_input, Output grad_weight, Output grad_bias) {
  check_cube_math_type(cube_math_type);
  if (output_mask.size() != 3)
    refuse("outputMask has {} entries, but must have 3", output_mask.size());
  const ConvolutionShape shape = checked_convolution(
      input, weight, {stride, padding, dilation, transposed, output_padding, groups});
  require_shape(grad_output, shape.output, "that of the convolution");
  check_bias_sizes(bias_sizes, grad_output.dims[1]);

  std::vector<Work> steps;
  if (output_mask[0]) {
    const Operand& out = wanted_gradient(grad_input, "gradInput").like(input);
    steps.push_back(convolve({.input = grad_output,
                              .weight = weight,
                              .bias = std::nullopt,
                              .out = out,
                              .window_axes = reversed(shape.window_axes),
                              .groups = groups,
                              .is_transposed = !transposed,
                              .computes_in = float_or_double({&grad_output, &weight, &out})}));
  }
  if (output_mask[1]) {
    steps.push_back(
        sum_windows({.image = transposed ? grad_output : input,
                     .factors = transposed ? input : grad_output,
                     .out = wanted_gradient(grad_weight, "gradWeight").like(weight),
                     .window_axes = transposed ? reversed(shape.window_axes) : shape.window_axes,
                     .groups = groups}));
  }
  if (output_mask[2]) {
    const Operand& out = wanted_gradient(grad_bias, "gradBias")
                             .with_shape(grad_output.shape().subspan(1, 1), grad_output.dtype,
                                         "an entry for each channel of gradOutput");
    steps.push_back(sum_along(grad_output, kAllButChannels & ((1U << grad_output.rank) - 1), out));
  }
  return in_turn(std::move(steps));
}

}  // namespace foothill
