// The axes and outputs of a reduction, from its arguments.
#pragma once

#include <span>
#include <vector>

#include "opbase/output.h"

namespace foothill {

// The axes of `self` that `dims` names, as bits. None means all.
uint32_t reduced_axes(const Operand& self, std::span<const int64_t> dims);

std::vector<int64_t> reduced_shape(const Operand& self, uint32_t axes, bool keep_dims);

// An output of the shape that is left of `self`. Where that has rank 0, [1] will do too.
const Operand& reduced_output(Output result, const Operand& self, uint32_t axes, bool keep_dims,
                              aclDataType dtype);

// The axis that `dim` names, as a bit, for a reduction that has no value for no elements.
uint32_t nonempty_axis(const Operand& self, int64_t dim);
void require_nonempty_axes(const Operand& self, uint32_t axes);

// For the argument that says which type the result has.
void require_dtype_of_out(aclDataType dtype, const Operand& out);

// For an output that holds positions below `length`.
void require_room_for_positions(const Operand& out, int64_t length);

}  // namespace foothill
