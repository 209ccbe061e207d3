// The `dims` and `keepDim` arguments of a reduction.
#pragma once

#include <span>

#include "opbase/output.h"

namespace foothill {

// The axes of `self` that `dims` names, as bits. None means all.
uint32_t reduced_axes(const Operand& self, std::span<const int64_t> dims);

// An output of the shape that is left of `self`. Where that has rank 0, [1] will do too.
const Operand& reduced_output(Output result, const Operand& self, uint32_t axes, bool keep_dims,
                              aclDataType dtype);

}  // namespace foothill
