// For operators that compute in float32, or in double when they are given a DOUBLE tensor.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "runtime/plan.h"

namespace foothill {

// DOUBLE if any operand is, and otherwise FLOAT. Null stands for an operand that is absent.
inline aclDataType float_or_double(std::initializer_list<const Operand*> operands) {
  const auto is_double = [](const Operand* operand) {
    return operand != nullptr && operand->dtype == ACL_DOUBLE;
  };
  return std::ranges::any_of(operands, is_double) ? ACL_DOUBLE : ACL_FLOAT;
}

}  // namespace foothill
