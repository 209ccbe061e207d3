#pragma once

#include "opbase/arguments.h"

namespace foothill {

// Rounds one tensor as the code in `mode` says.
Work round_off(const Operand& x, const Scalar& mode, Output out);

}  // namespace foothill
