// Copies between a plane of a tensor and float32 scratch, which convert and transpose in one pass.
// They walk along the tensor's lines, since the scratch is in the cache and the tensor may not be.
#pragma once

#include "acl/acl_base.h"
#include "kernels/copy_plane.h"

namespace foothill {

struct FloatPlaneCopies {
  CopyPlane read;   // From the tensor.
  CopyPlane write;  // To it, rounding to nearest.
};

constexpr bool has_float_plane_copies(aclDataType dtype) {
  return dtype == ACL_FLOAT || dtype == ACL_FLOAT16 || dtype == ACL_BF16;
}

FloatPlaneCopies float_plane_copies(aclDataType dtype);

}  // namespace foothill
