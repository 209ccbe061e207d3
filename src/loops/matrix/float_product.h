// Products of float32, float16 and bfloat16 tensors, shared among threads.
#pragma once

#include <optional>

#include "runtime/plan.h"

namespace foothill {

// out = left * right + addend. All are batches of matrices, with the same batch axes.
struct ProductOperands {
  Operand left;
  Operand right;
  Operand out;
  std::optional<Operand> addend;
};

// Whether it has those types, no size of 0, and an addend that is not `out` itself.
bool is_float_product(const ProductOperands& operands);

// Runs `careful` in the end if a sum has overflowed.
Work plan_float_product(const ProductOperands& operands, Work (*careful)(ProductOperands));

}  // namespace foothill
