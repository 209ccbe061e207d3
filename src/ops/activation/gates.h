// The formulas of the gated units. Each takes the half to activate, and then the other half.
#pragma once

#include "loops/elementwise/formula.h"

namespace foothill {

const Formula& silu_gate();

// It gives the product, and then the GELU alone.
const Formula& gelu_gate(int64_t approximate);

}  // namespace foothill
