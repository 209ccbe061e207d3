// The float32 loop of softmax and its partners: types, strides, tiles and threads.
#pragma once

#include <initializer_list>

#include "kernels/line_tile.h"
#include "runtime/plan.h"

namespace foothill {

// Applies `kernels` to each line along `axis`, in float32, and rounds once. The operands have one
// shape, and are each FLOAT, FLOAT16 or BF16. It works in place.
Work map_lines(LineKernelsFor kernels, int axis, std::initializer_list<const Operand*> inputs,
               const Operand& output);

}  // namespace foothill
