// The best element along some axes, for real types. NaN beats every number, and the first of equal
// values beats the others.
#pragma once

#include "runtime/plan.h"

namespace foothill {

// The magnitudes are for floats only, and give a result without its sign.
enum class Best { kGreatest, kLeast, kGreatestMagnitude, kLeastMagnitude };

Work best_values(Best best, const Operand& self, uint32_t axes, const Operand& out);

// `values` may be null.
Work best_positions(Best best, const Operand& self, uint32_t axes, const Operand& positions,
                    const Operand* values);

}  // namespace foothill
