#pragma once

#include "opbase/arguments.h"

namespace foothill {

// An optional tensor, or the number that stands for it.
inline Input tensor_or(const Operand* tensor, double absent) {
  return tensor != nullptr ? Input(*tensor) : Input(scalar_of(absent));
}

}  // namespace foothill
