// The formulas of the gated units. Each takes the half to activate, and then the other half.
#pragma once

#include "loops/elementwise/formula.h"

namespace foothill {

const Formula& sigmoid_gate();

// It takes the gradient before those two, and gives one for each of them.
const Formula& sigmoid_gate_backward();

const Formula& silu_gate();

// Fails unless it is 0 or 1.
bool is_by_tanh(int64_t approximate);

// It gives the product, and then the GELU alone.
const Formula& gelu_gate(int64_t approximate);

}  // namespace foothill
