// The element-wise part of each optimiser, which formulas.cc compiles for each SIMD target.
#pragma once

#include "opbase/arguments.h"

namespace foothill {

// Tensors of one shape.
struct AdamState {
  const Operand& param;
  const Operand& exp_avg;
  const Operand& exp_avg_sq;
  const Operand* max_exp_avg_sq;  // Null without amsgrad.
};

struct AdamOptions {
  double lr;
  double beta1;
  double beta2;
  double weight_decay;
  double eps;
  bool decouples_decay;  // Whether it shrinks the parameter, or is added to the gradient.
};

// Tensors of rank 0. The gradient is divided by `divisor` before it is used.
struct AdamFactors {
  Operand step_size;        // lr / (1 - beta1^step)
  Operand root_correction;  // 1 / sqrt(1 - beta2^step)
  Operand divisor;
};

Work update_by_adam(const AdamState& state, const Operand& grad, const AdamFactors& factors,
                    const AdamOptions& options);

struct SgdOptions {
  double weight_decay;
  double momentum;
  double lr;
  double dampening;
  bool nesterov;
  bool is_first_step;  // Then the buffer is not read.
};

Work update_by_sgd(const Operand& param, const Operand& grad, const Operand* buffer,
                   const Operand& divisor, const SgdOptions& options);

// Multiplies each of some aligned floats by `factor`, and returns whether all of them were finite.
bool scale_finite(aclDataType dtype, std::byte* values, int64_t count, double factor);

Work divide_in_place(const Operand& grad, const Operand& scale);

}  // namespace foothill
