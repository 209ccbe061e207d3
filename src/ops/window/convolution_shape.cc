#include "ops/window/convolution_shape.h"

#include <algorithm>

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

void check_channels(const Operand& input, const Operand& weight, bool transposed, int64_t groups) {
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
}

}  // namespace

ConvolutionShape checked_convolution(const Operand& input, const Operand& weight,
                                     const ConvolutionArguments& given) {
  check_channels(input, weight, given.transposed, given.groups);
  WindowAxes all;
  const std::span<WindowAxis> window_axes = window_axes_of(input, input.rank - 2, all);
  set_each(window_axes, &WindowAxis::kernel, "the end of weight's shape",
           {weight.dims.begin() + 2, weight.dims.begin() + weight.rank}, 1);
  set_each(window_axes, &WindowAxis::stride, "stride", given.stride, 1);
  set_each(window_axes, &WindowAxis::padding, "padding", given.padding, 0);
  set_each(window_axes, &WindowAxis::dilation, "dilation", given.dilation, 1);
  set_outputs(window_axes, input, given.transposed, given.output_padding);
  const int64_t channels = given.transposed ? weight.dims[1] * given.groups : weight.dims[0];
  return {all, shape_after(std::array{input.dims[0], channels}, window_axes)};
}

}  // namespace foothill
