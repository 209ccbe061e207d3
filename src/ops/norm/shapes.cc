#include "ops/norm/shapes.h"

#include <algorithm>

#include "loops/promotion.h"
#include "loops/rows/rows.h"

namespace foothill {

int check_last_axes(const Operand& x, const char* name, std::span<const int64_t> shape) {
  if (shape.empty() || std::ssize(shape) > x.rank ||
      !std::ranges::equal(shape, x.shape().last(shape.size()))) {
    refuse("{} is {}, but must be the last axes of {}, {}", name, list_text(shape), x.name,
           list_text(x.shape()));
  }
  return static_cast<int>(shape.size());
}

void check_statistic(const Operand& operand, int64_t sets) {
  if (operand.count() != sets) {
    refuse("{} has shape {}, but it must have {} elements, one for each set that is normalised",
           operand.name, list_text(operand.shape()), sets);
  }
}

void check_groups(const Operand& x, int64_t n, int64_t c, int64_t hx_w, int64_t groups) {
  if (x.rank < 2 || x.dims[0] != n || x.dims[1] != c ||
      Axes::of(x, Axes::kAll << 2).count() != hx_w) {
    refuse(
        "{} has shape {}, but it must be [{}, {}, ...] with {} elements in each channel, as N, "
        "C and HxW say",
        x.name, list_text(x.shape()), n, c, hx_w);
  }
  if (groups < 1 || c % groups != 0) refuse("groups is {}, but must divide C, {}", groups, c);
}

std::span<const int64_t> check_channels(const Operand& x,
                                        std::initializer_list<const Operand*> vectors) {
  if (x.rank < 2) {
    refuse("{} has shape {}, but it must be [N, C, ...]", x.name, list_text(x.shape()));
  }
  const auto channels = x.shape().subspan(1, 1);
  for (const Operand* vector : vectors) {
    if (vector != nullptr) require_shape(*vector, channels, "an entry for each channel");
  }
  return channels;
}

const Operand* wanted_output(Output output, const char* name, bool is_wanted,
                             std::span<const int64_t> shape, aclDataType dtype) {
  if (!is_wanted) return nullptr;
  if (!output) fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null, but the call asks for it", name);
  return &output.with_shape(shape, dtype, "that of what it belongs to");
}

NormGradients masked_gradients(const BoolArray& mask, const Operand& x,
                               std::span<const int64_t> weight_shape, Output grad_input,
                               Output grad_weight, Output grad_bias) {
  if (mask.size() != 3) refuse("outputMask has {} entries, but it must have 3", mask.size());
  const aclDataType wide = computing_type(x.dtype);
  return {wanted_output(grad_input, "gradInput", mask[0], x.shape(), x.dtype),
          wanted_output(grad_weight, "gradWeight", mask[1], weight_shape, wide),
          wanted_output(grad_bias, "gradBias", mask[2], weight_shape, wide)};
}

}  // namespace foothill
