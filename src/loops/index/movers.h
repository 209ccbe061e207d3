// The inner loops of a gather or a scatter.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "acl/acl_base.h"
#include "loops/index/selection.h"

namespace foothill {

// For each of some picks, a line of evenly spaced elements. Offsets, steps and strides count bytes,
// and the elements may have any alignment.
struct PickedLines {
  int64_t picks;
  std::byte* table;
  const int64_t* offsets;  // Of each pick's line in the table.
  std::byte* dense;
  int64_t dense_step;  // From one pick's line to the next.
  int64_t length;
  int64_t table_stride;
  int64_t dense_stride;
};

// It takes the picks in order.
using Mover = std::function<void(const PickedLines&)>;

enum class MoveDirection { kFromTable, kToTable };

Mover copying_mover(MoveDirection direction, aclDataType dtype);

// Only for lines of adjacent elements.
Mover converting_mover(MoveDirection direction, aclDataType table, aclDataType dense);

// It combines elements with the table's. kAdd takes every type but the floats of 8 bits, and for
// BOOL it is a logical or. kMultiply takes the computing types, and kMax and kMin the real ones.
// Fails for anything else.
Mover combining_mover(Combine combine, aclDataType dtype);

}  // namespace foothill
