// Reading and writing the elements of a table that index tensors name.
//
// The selected elements have the shape of the dense tensor that they go to or come from. For the
// element at [i, j] of that tensor:
//
//   table[index[i], j]      is  {table, {kIndexed, 1}, {{index as [I, 1], 0b01}}}
//   table[i, index[i, j]]   is  {table, {0, kIndexed}, {{index, 0b10}}}
//   table[a[i], b[j]]       is  {table, {kIndexed, kIndexed}, {{a as [I, 1], 0b01},
//                                                              {b as [1, J], 0b10}}}
//
// Both loops check every index before they write anything, and fail the task for the first that is
// out of range. They tell the observers which parts of the table they used, and their results do
// not depend on the thread count. Elements are of whole bytes, and convert as in aclnnCast.
#pragma once

#include <cstdint>
#include <vector>

#include "base/export.h"
#include "runtime/plan.h"

namespace foothill {

struct Index {
  // It has the rank of the dense tensor, and length 1 on the axes that it does not depend on.
  Operand entries;
  // As bits. An entry numbers the positions of these axes together, in row-major order.
  uint32_t table_axes;
  bool negatives_count_from_end = false;
};

struct Selection {
  static constexpr int kIndexed = -1;

  Operand table;
  // For each axis of the dense tensor, the axis of the table that it walks along, or kIndexed. The
  // table's axis must be at least as long, and must belong to no index.
  std::vector<int> walks;
  std::vector<Index> indices;  // At least one.
};

// The slices along `axis` that `index` names. The index's axes take the place of that one, and the
// caller has checked that a tensor can have so many.
FOOTHILL_API Selection slices_along(const Operand& table, int axis, const Operand& index);

// Each element of `index` names a place along `axis`, and keeps its own place along the others. The
// caller has checked that it has the table's rank, and does not exceed it along those.
Selection elements_along(const Operand& table, int axis, const Operand& index);

// Each element of `index` is the row-major number of an element of the table. A negative one
// counts from the end.
Selection numbered_elements(const Operand& table, const Operand& index);

// In both loops `prepare`, if given, runs once the indices have been checked. It may give the
// table its first values, which a bad index then leaves unwritten too.
FOOTHILL_API Work gather(const Selection& selection, const Operand& out, Work prepare = {});

// In the order of the operators' codes.
enum class Combine { kReplace, kAdd, kMultiply, kMax, kMin, kMean };

// Elements that go to the same place arrive in the row-major order of `source`, and each result is
// rounded to the table's type. movers.h says which types can be combined, and combining.h has a
// form for all of them.
FOOTHILL_API Work scatter(const Selection& selection, const Operand& source, Combine combine,
                          Work prepare = {});

// Whether that scatter rounds only its last results, as it does if it adds rows of 16-bit floats.
bool scatter_rounds_once(const Selection& selection, const Operand& source, Combine combine);

}  // namespace foothill
