// What the `plan` of an entry in this family may call.
#pragma once

#include <functional>
#include <initializer_list>

#include "kernels/activations.h"
#include "opbase/descriptors.h"
#include "runtime/plan.h"

namespace foothill {

// Computes in float32 and rounds once, to the type of `out`, which may be `self`.
Work activate(Activation formula, const Operand& self, const Operand& out,
              std::initializer_list<std::reference_wrapper<const Scalar>> attributes = {});

// 0 is by erf, and 1 by tanh.
Activation gelu_form(int64_t approximate);

}  // namespace foothill
