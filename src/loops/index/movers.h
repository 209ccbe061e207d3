// The inner loops of a gather or a scatter.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "acl/acl_base.h"
#include "kernels/picked_lines.h"
#include "loops/index/selection.h"

namespace foothill {

// It takes the picks in order.
using Mover = std::function<void(const PickedLines&)>;

Mover copying_mover(MoveDirection direction, aclDataType dtype);

// Only for lines of adjacent elements.
Mover converting_mover(MoveDirection direction, aclDataType table, aclDataType dense);

// It combines elements with the table's. kAdd takes every type but the floats of 8 bits, and for
// BOOL it is a logical or. kMultiply takes the computing types, and kMax and kMin the real ones.
// Fails for anything else.
Mover combining_mover(Combine combine, aclDataType dtype);

// Whether add_lines_kernel is the mover for these types. It needs no conversion beforehand.
bool adds_floats(Combine combine, aclDataType table, aclDataType dense);

// For a table of FLOAT16 or BF16, and picks that all name one line of adjacent elements. It adds
// them in FLOAT, and rounds once.
Mover summing_mover(aclDataType table, aclDataType dense);

}  // namespace foothill
