#include "ops/window/pointwise.h"

#include <algorithm>

#include "loops/matrix/matrices.h"

namespace foothill {
namespace {

struct MatrixAxis {
  int64_t length;
  int64_t stride;
};

Operand matrices_in(Operand operand, const std::array<MatrixAxis, 3>& axes) {
  operand.rank = 3;
  for (int axis = 0; axis < 3; ++axis) {
    operand.dims[axis] = axes[axis].length;
    operand.strides[axis] = axes[axis].stride;
  }
  return operand;
}

MatrixAxis own_axis(const View& view, int axis) { return {view.dims[axis], stride_of(view, axis)}; }

std::optional<MatrixAxis> joined_axes(const View& view, uint32_t chosen) {
  const Axes axes = Axes::of(view, chosen);
  if (axes.run_length() != axes.count()) return std::nullopt;
  return MatrixAxis{axes.count(), axes.run_stride()};
}

bool is_pointwise(const WindowAxes& window_axes, int64_t groups) {
  return groups == 1 && std::ranges::all_of(window_axes, [](const WindowAxis& along) {
           return along.kernel == 1 && along.stride == 1 && along.padding == 0 &&
                  along.input == along.output;
         });
}

}  // namespace

std::optional<Work> convolve_pointwise(const Convolution& convolution) {
  // Below this, each sample's product would be too small to pay for packing the weights.
  constexpr int64_t kManyPlaces = 256;
  if (!is_pointwise(convolution.window_axes, convolution.groups)) return {};
  const Operand& input = convolution.input;
  const Operand& out = convolution.out;
  const MatrixAxis filters = own_axis(convolution.weight, convolution.is_transposed ? 1 : 0);
  const MatrixAxis channels = own_axis(convolution.weight, convolution.is_transposed ? 0 : 1);
  const std::optional<Operand>& bias = convolution.bias;

  const auto input_rows = joined_axes(input, kAllButChannels);
  const auto out_rows = joined_axes(out, kAllButChannels);
  if (input_rows && out_rows && stride_of(out, 1) == 1) {
    constexpr MatrixAxis kOne{1, 0};
    ProductOperands product{matrices_in(input, {kOne, *input_rows, own_axis(input, 1)}),
                            matrices_in(convolution.weight, {kOne, channels, filters}),
                            matrices_in(out, {kOne, *out_rows, own_axis(out, 1)}), std::nullopt};
    if (bias)
      product.addend = matrices_in(*bias, {kOne, {out_rows->length, 0}, own_axis(*bias, 0)});
    return multiply_matrices(product);
  }
  const auto input_places = joined_axes(input, ~0b11U);
  const auto out_places = joined_axes(out, ~0b11U);
  if (!input_places || !out_places || out_places->length < kManyPlaces) return {};
  const MatrixAxis repeated{out.dims[0], 0};
  ProductOperands product{
      matrices_in(convolution.weight, {repeated, filters, channels}),
      matrices_in(input, {own_axis(input, 0), own_axis(input, 1), *input_places}),
      matrices_in(out, {own_axis(out, 0), own_axis(out, 1), *out_places}), std::nullopt};
  if (bias) {
    product.addend = matrices_in(*bias, {repeated, own_axis(*bias, 0), {out_places->length, 0}});
  }
  return multiply_matrices(product);
}

// As it stands, the loop transposes the factors and the result. Exchanged, it transposes the image.
std::optional<WeightGradient> exchanged_pointwise(const WeightGradient& gradient) {
  constexpr int64_t kFillsVectors = 16;
  const Operand& image = gradient.image;
  if (!is_pointwise(gradient.window_axes, gradient.groups) || image.dims[1] < kFillsVectors ||
      image.count() > gradient.factors.count() + gradient.out.count()) {
    return {};
  }
  WeightGradient exchanged = gradient;
  std::swap(exchanged.image, exchanged.factors);
  std::swap(exchanged.out.dims[0], exchanged.out.dims[1]);
  std::swap(exchanged.out.strides[0], exchanged.out.strides[1]);
  return exchanged;
}

}  // namespace foothill
