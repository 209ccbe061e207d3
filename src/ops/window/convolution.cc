// For each sample and group, the weights times the windows of that group's channels.
#include "loops/matrix/product.h"
#include "loops/promotion.h"
#include "ops/window/plans.h"
#include "ops/window/windows.h"

namespace foothill {
namespace {

class WindowFactor final : public Factor {
 public:
  WindowFactor(const Windows& windows, int64_t depth) : windows_(windows), depth_(depth) {}

  const float* read(const TileScratch& scratch, int64_t batch, const Tile& tile) const override {
    return windows_.read(scratch, {batch * depth_ + tile.row, tile.rows, tile.column, tile.columns},
                         kPanelArea);
  }

 private:
  Windows windows_;
  int64_t depth_;
};

// A row for each sample and output channel.
Rows weight_rows(const Operand& weight, bool transposed, int64_t samples, int64_t groups) {
  Axes rows = Axes().add(samples, 0);
  Axes columns;
  if (transposed) {
    const int64_t inputs = weight.dims[0] / groups;
    rows.add(groups, groups > 1 ? inputs * stride_of(weight, 0) : 0).add(weight, 1);
    columns.add(inputs, stride_of(weight, 0));
  } else {
    rows.add(weight, 0);
    columns.add(weight, 1);
  }
  for (int axis = 2; axis < weight.rank; ++axis) columns.add(weight, axis);
  return {weight, rows, columns, ACL_FLOAT};
}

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
  aclDataType dtype = common_type(input.dtype, weight.dtype);
  if (bias != nullptr) dtype = common_type(dtype, bias->dtype);
  const Operand& out =
      result.with_shape(shape_after(leading, window_axes), dtype, "that of the convolution");

  const Rows left = weight_rows(weight, transposed, input.dims[0], groups);
  const Windows windows(input, axes, all, transposed);
  Product product{filters, left, std::make_shared<WindowFactor>(windows, left.columns().count()),
                  Rows::along_last_axes(out, axes, ACL_FLOAT)};
  if (bias != nullptr) {
    require_shape(*bias, std::span(leading).last(1), "an entry for each channel of out");
    product.bias = Rows(*bias, Axes().add(leading[0], 0).add(*bias, 0),
                        Axes().add(product.out.columns().count(), 0), ACL_FLOAT);
  }
  return work_of(std::move(product));
}

}  // namespace foothill
