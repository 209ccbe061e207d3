// Axis arguments, and parts of an operand along an axis.
#pragma once

#include <algorithm>

#include "base/error.h"
#include "runtime/plan.h"

namespace foothill {

// `dim` as an axis of `operand`. A negative one counts from the end, and rank 0 counts as one axis.
inline int axis_of(const char* name, int64_t dim, const Operand& operand) {
  const int rank = std::max(operand.rank, 1);
  if (dim < -rank || dim >= rank) {
    throw Error::of_index(ACLNN_ERR_PARAM_INVALID,
                          text("{} is {}, but must be from {} to {}, as {} has shape {}", name, dim,
                               -rank, rank - 1, operand.name, list_text(operand.shape())));
  }
  return static_cast<int>(dim < 0 ? dim + rank : dim);
}

// An empty view, or an axis of length 1, may have any stride. Those count as 0.
inline int64_t stride_of(const View& view, int axis) {
  return view.dims[axis] > 1 && view.count() > 0 ? view.strides[axis] : 0;
}

// With one axis of length 1 in place of none.
inline Operand with_an_axis(Operand operand) {
  if (operand.rank == 0) operand.dims[operand.rank++] = 1;
  return operand;
}

// With an axis of length 1 put in. There must be room for it.
inline Operand with_new_axis(Operand operand, int axis) {
  for (int i = operand.rank++; i > axis; --i) {
    operand.dims[i] = operand.dims[i - 1];
    operand.strides[i] = operand.strides[i - 1];
  }
  operand.dims[axis] = 1;
  operand.strides[axis] = 0;
  return operand;
}

// `form` is like "[N, C]".
inline void require_rank(const Operand& operand, int rank, const char* form) {
  if (operand.rank != rank) {
    refuse("{} has shape {}, but it must be {}", operand.name, list_text(operand.shape()), form);
  }
}

// `count` positions along `axis`, from `first` on and `step` apart.
inline Operand narrowed(Operand operand, int axis, int64_t first, int64_t count, int64_t step = 1) {
  const int64_t stride = stride_of(operand, axis);
  operand.dims[axis] = count;
  if (count > 0) operand.offset += first * stride;
  operand.strides[axis] = count > 1 ? stride * step : 0;
  return operand;
}

}  // namespace foothill
