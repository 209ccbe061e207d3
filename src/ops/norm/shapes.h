// The shapes of the norms' tensors: checks and views that the operators share.
#pragma once

#include <initializer_list>
#include <span>

#include "opbase/arguments.h"

namespace foothill {

// `shape` must be the last axes of `x`. Returns how many they are.
int check_last_axes(const Operand& x, const char* name, std::span<const int64_t> shape);

// Clients keep or drop the axes that a statistic is taken over, so only its count is checked.
void check_statistic(const Operand& operand, int64_t sets);

void check_groups(const Operand& x, int64_t n, int64_t c, int64_t hx_w, int64_t groups);

// `x` must be [N, C, ...], and each of `vectors` must be [C] or null. Returns [C].
std::span<const int64_t> check_channels(const Operand& x,
                                        std::initializer_list<const Operand*> vectors);

// The output if it is wanted, or else null.
const Operand* wanted_output(Output output, const char* name, bool is_wanted,
                             std::span<const int64_t> shape, aclDataType dtype);

// The gradients that an outputMask asks for. The others are null.
struct NormGradients {
  const Operand* input;
  const Operand* weight;
  const Operand* bias;
};

NormGradients masked_gradients(const BoolArray& mask, const Operand& x,
                               std::span<const int64_t> weight_shape, Output grad_input,
                               Output grad_weight, Output grad_bias);

}  // namespace foothill
