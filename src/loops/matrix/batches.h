// Tensors as batches of matrices, which are their last two axes.
#pragma once

#include "loops/rows/rows.h"

namespace foothill {

inline Axes batch_axes(const View& view) { return Axes::of(view, (1U << (view.rank - 2)) - 1); }

inline Operand transposed(Operand operand) {
  std::swap(operand.dims[operand.rank - 2], operand.dims[operand.rank - 1]);
  std::swap(operand.strides[operand.rank - 2], operand.strides[operand.rank - 1]);
  return operand;
}

// Gives both the batch axes that theirs broadcast to.
inline void broadcast_batches(Operand& first, Operand& second) {
  const auto describe = [](const Operand& operand) { return list_text(operand.shape()); };
  const std::array<Operand, 2> given{first, second};
  const int rank = std::max(first.rank, second.rank);
  for (Operand* operand : {&first, &second}) {
    while (operand->rank < rank) *operand = with_new_axis(*operand, 0);
  }
  for (int axis = 0; axis < rank - 2; ++axis) {
    if (first.dims[axis] == second.dims[axis]) continue;
    Operand& narrow = first.dims[axis] == 1 ? first : second;
    if (narrow.dims[axis] != 1) {
      refuse("{} has shape {}, whose batch axes do not broadcast with those of {}, {}", second.name,
             describe(given[1]), first.name, describe(given[0]));
    }
    narrow.dims[axis] = (&narrow == &first ? second : first).dims[axis];
    narrow.strides[axis] = 0;
  }
}

}  // namespace foothill
