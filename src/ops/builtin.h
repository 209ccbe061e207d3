#pragma once

#include <span>

#include "base/export.h"
#include "opbase/direct_call.h"
#include "opbase/operator_spec.h"

namespace foothill {

// Every operator of libopapi, in order of name. The definition is generated.
FOOTHILL_API std::span<const OperatorSpec* const> builtin_operators();

// Those that Python has, in the same order, for calls that go through no handle or stream.
FOOTHILL_API std::span<const DirectOperator> direct_operators();

}  // namespace foothill
