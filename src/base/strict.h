// FOOTHILL_STRICT, which is read with the other settings.
#pragma once

#include "base/checks.h"
#include "base/export.h"

namespace foothill {

// Whether the warnings of this rule for kernels count as errors.
FOOTHILL_API bool is_strict(Check check);

}  // namespace foothill
