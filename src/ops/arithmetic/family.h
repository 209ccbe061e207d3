// What the `plan` of an entry in this family may call. Operands are broadcast and promoted, and
// the result is converted to the type of `out`, which may be an input.
#pragma once

#include "kernels/arithmetic.h"
#include "opbase/descriptors.h"
#include "runtime/plan.h"

namespace foothill {

// The second operand of a formula: a tensor or a scalar.
struct Other {
  Other(const Operand& operand) : tensor(&operand) {}
  Other(const Scalar& value) : scalar(&value) {}

  const Operand* tensor = nullptr;
  const Scalar* scalar = nullptr;
};

Work map_number(Arithmetic formula, const Operand& self, const Operand& out);
Work map_numbers(Arithmetic formula, const Operand& self, Other other, const Operand& out);

Work add_multiple(const Operand& self, Other other, const Scalar& alpha, const Operand& out);
Work subtract_multiple(const Operand& self, Other other, const Scalar& alpha, const Operand& out);

// One bound may be null.
Work clamp_between(const Operand& self, const Scalar* min, const Scalar* max, const Operand& out);

}  // namespace foothill
