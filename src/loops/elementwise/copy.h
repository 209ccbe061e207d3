#pragma once

#include "base/export.h"
#include "runtime/plan.h"

namespace foothill {

// Copies between views of one shape, converting as aclnnCast does if their dtypes differ. Fails for
// a pair that has no conversion.
FOOTHILL_API Work plan_copy(const Operand& from, const Operand& to);

}  // namespace foothill
