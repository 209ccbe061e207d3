#pragma once

#include <span>

#include "base/export.h"
#include "opbase/operator_spec.h"

namespace foothill {

// Every operator of libopapi, in order of name. The definition is generated.
FOOTHILL_API std::span<const OperatorSpec* const> builtin_operators();

}  // namespace foothill
