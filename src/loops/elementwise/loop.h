// The loop of every element-wise operator: strides, merging of axes, tiles and threads.
#pragma once

#include <span>

#include "kernels/formula_pipeline.h"
#include "runtime/plan.h"

namespace foothill {

// Applies `pipeline` to its tensors in one pass, and works in place. The outputs come first, and
// all have one shape. `nanoseconds` is for one element, if that is more than moving it takes.
Work map_elements(FormulaPipeline&& pipeline, std::span<const Operand* const> tensors,
                  double nanoseconds = 0);

}  // namespace foothill
