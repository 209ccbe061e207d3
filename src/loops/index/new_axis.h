// An argument that says where a tensor gets one more axis.
#pragma once

#include "base/error.h"
#include "runtime/plan.h"

namespace foothill {

// `dim` as an axis of the result. A negative one counts from the end.
inline int new_axis_of(const char* name, int64_t dim, const Operand& operand) {
  const int rank = operand.rank + 1;
  if (rank > kMaxRank) {
    refuse("{} has rank {}, which leaves no room for another axis", operand.name, operand.rank);
  }
  if (dim < -rank || dim >= rank) {
    throw Error::of_index(ACLNN_ERR_PARAM_INVALID,
                          text("{} is {}, but must be from {} to {}, as the result has rank {}",
                               name, dim, -rank, rank - 1, rank));
  }
  return static_cast<int>(dim < 0 ? dim + rank : dim);
}

}  // namespace foothill
