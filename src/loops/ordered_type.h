// The types in which real elements are put in order.
#pragma once

#include "loops/promotion.h"

namespace foothill {

// FLOAT, DOUBLE, INT64 or UINT64, whichever holds every value of `dtype`.
inline aclDataType ordered_type(aclDataType dtype) {
  return dtype == ACL_UINT64 ? dtype : computing_type(dtype);
}

// Calls `visit` with a zero of that type.
template <class Visit>
auto with_ordered_type(aclDataType dtype, const Visit& visit) {
  switch (ordered_type(dtype)) {
    case ACL_FLOAT:
      return visit(float{});
    case ACL_DOUBLE:
      return visit(double{});
    case ACL_UINT64:
      return visit(uint64_t{});
    default:
      return visit(int64_t{});
  }
}

}  // namespace foothill
