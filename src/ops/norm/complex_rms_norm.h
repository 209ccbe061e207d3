#pragma once

#include "runtime/plan.h"

namespace foothill {

// RmsNorm over the axes that `gamma` spans, for checked shapes. As in PyTorch, it averages the
// squares of the values and not of their magnitudes, so `rstd` is complex too.
Work complex_rms_norm(const Operand& x, const Operand& gamma, double eps, const Operand& y,
                      const Operand& rstd);

}  // namespace foothill
