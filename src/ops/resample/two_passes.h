// Resampling for the types that the float32 engine cannot serve: one plain loop for each axis.
#pragma once

#include "ops/resample/axis_weights.h"
#include "runtime/plan.h"

namespace foothill {

// Both operands are UINT8, or one is DOUBLE and the other of any floating type. They have their
// axes in the order of ImageAxis and are not empty, and at least one filter does more than copy.
//
// UINT8 follows PyTorch: weights have 16 bits, and each pass rounds and clamps, the horizontal one
// first.
Work resample_in_two_passes(const AxisFilter& down, const AxisFilter& across, const Operand& source,
                            const Operand& target);

}  // namespace foothill
