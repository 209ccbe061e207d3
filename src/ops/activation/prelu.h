// The formulas of Prelu, which formulas.cc compiles for each SIMD target.
#pragma once

#include "loops/elementwise/formula.h"

namespace foothill {

// It takes an element and its slope.
const Formula& prelu();

// It takes the gradient before those two, and gives one for each of them.
const Formula& prelu_backward();

}  // namespace foothill
