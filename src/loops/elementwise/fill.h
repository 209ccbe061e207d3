#pragma once

#include "opbase/values.h"
#include "runtime/plan.h"

namespace foothill {

// Sets every element to `value`, converted as aclnnCast does. For types of whole bytes.
Work fill_with(const Operand& out, const Scalar& value);

}  // namespace foothill
