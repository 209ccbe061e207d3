// Checks a convolution's arguments, and derives the shape of its result.
#include "loops/matrix/product.h"
#include "loops/matrix/shared_type.h"
#include "ops/window/convolution_product.h"
#include "ops/window/plans.h"

namespace foothill {
namespace {

void set_outputs(std::span<WindowAxis> window_axes, const Operand& input, bool transposed,
                 const IntArray& output_padding) {
  if (!output_padding.empty())
    set_each(window_axes, &WindowAxis::output, "outputPadding", output_padding, 0);
  for (WindowAxis& window_axis : window_axes) {
    const int64_t added = output_padding.empty() ? 0 : window_axis.output;
    if (added >= (transposed ? std::max(window_axis.stride, window_axis.dilation) : 1)) {
      refuse("outputPadding is {}, but must be {}", list_text(output_padding),
             transposed ? "less than the stride or the dilation" : "0 unless transposed is true");
    }
    if (!transposed) {
      window_axis.fit(input);
      continue;
    }
    window_axis.output = (window_axis.input - 1) * window_axis.stride - 2 * window_axis.padding +
                         window_axis.reach() + added;
    if (window_axis.output < 1)
      refuse("padding has {}, which leaves no output", window_axis.padding);
  }
}

}  // namespace

Work plan_convolution(const Operand& input, const Operand& weight, const Operand* bias,
                      const IntArray& stride, const IntArray& padding, const IntArray& dilation,
                      bool transposed, const IntArray& output_padding, int64_t groups,
                      Output result, int8_t cube_math_type) {
  check_cube_math_type(cube_math_type);
  if (input.rank < 3 || input.rank > 5) {
    refuse("input has shape {}, but it must be [N, C] and 1 to 3 more axes",
           list_text(input.shape()));
  }
  require_rank(weight, input.rank, "of the rank of input");
  const int64_t channels = input.dims[1];
  if (groups < 1 || weight.dims[0] % groups != 0 || channels % groups != 0 || channels < groups) {
    refuse(
        "groups is {}, but must divide the channels of input, {}, and the first axis of weight, {}",
        groups, channels, weight.dims[0]);
  }
  if (weight.count() == 0 ||
      (transposed ? weight.dims[0] != channels : weight.dims[1] != channels / groups)) {
    refuse("weight has shape {}, but it must not be empty, and its axis {} must have length {}",
           list_text(weight.shape()), transposed ? 0 : 1,
           transposed ? channels : channels / groups);
  }
  const int axes = input.rank - 2;
  WindowAxes all;
  const std::span<WindowAxis> window_axes = window_axes_of(input, axes, all);
  set_each(window_axes, &WindowAxis::kernel, "the end of weight's shape",
           {weight.dims.begin() + 2, weight.dims.begin() + weight.rank}, 1);
  set_each(window_axes, &WindowAxis::stride, "stride", stride, 1);
  set_each(window_axes, &WindowAxis::padding, "padding", padding, 0);
  set_each(window_axes, &WindowAxis::dilation, "dilation", dilation, 1);
  set_outputs(window_axes, input, transposed, output_padding);
  const int64_t filters = transposed ? weight.dims[1] : weight.dims[0] / groups;
  const std::array<int64_t, 2> leading{input.dims[0], filters * groups};
  const Operand& out =
      result.with_shape(shape_after(leading, window_axes), shared_type({&input, &weight, bias}),
                        "that of the convolution");
  if (bias != nullptr) {
    require_shape(*bias, std::span(leading).last(1), "an entry for each channel of out");
  }
  return work_of(Convolution{.input = input,
                             .weight = weight,
                             .bias = bias != nullptr ? std::optional(*bias) : std::nullopt,
                             .out = out,
                             .window_axes = all,
                             .groups = groups,
                             .is_transposed = transposed,
                             .computes_in = computing_type_for({&input, &weight, bias, &out})});
}

}  // namespace foothill
