#pragma once

#include <span>

#include "kernels/formula_pipeline.h"
#include "loops/elementwise/operand_set.h"
#include "runtime/plan.h"

namespace foothill {

// map_elements for any layout. The tensors are not empty.
Work map_strided_elements(FormulaPipeline&& pipeline, const OperandSet& operands,
                          std::span<const Operand* const> tensors);

}  // namespace foothill
