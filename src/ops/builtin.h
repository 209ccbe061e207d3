#pragma once

#include <span>
#include <string_view>

#include "base/export.h"
#include "opbase/operator_spec.h"

namespace foothill {

// Every operator of libopapi, in order of name.
FOOTHILL_API std::span<const OperatorSpec* const> builtin_operators();

// `name` is like "aclnnCast". Null if there is none.
FOOTHILL_API const OperatorSpec* find_builtin_operator(std::string_view name);

}  // namespace foothill
