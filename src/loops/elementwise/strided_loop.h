#pragma once

#include <span>

#include "kernels/pipeline.h"
#include "runtime/plan.h"

namespace foothill {

// map_elements for any layout. The output comes first, and is not empty.
Work map_strided_elements(const Pipeline& pipeline, std::span<const Operand* const> operands);

}  // namespace foothill
