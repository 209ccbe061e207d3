// The loop of every element-wise operator: strides, merging of axes, tiles and threads.
#pragma once

#include <initializer_list>

#include "kernels/pipeline.h"
#include "runtime/plan.h"

namespace foothill {

// Applies `pipeline` to inputs that have the output's shape, in one pass. It works in place.
Work map_elements(const Pipeline& pipeline, std::initializer_list<const Operand*> inputs,
                  const Operand& output);

}  // namespace foothill
