// Temporaries that stand in for an index or a source which the caller does not give as a tensor.
#pragma once

#include <functional>
#include <span>

#include "opbase/arguments.h"
#include "opbase/steps.h"

namespace foothill {

// One element of the dtype of `target`, seen with `shape`. Fails for a tensor that has not exactly
// one element, or if an imaginary part would be lost.
Operand repeated_value(Steps& steps, const char* name, const Input& value, const Operand& target,
                       std::span<const int64_t> shape);

// An INT64 tensor. `entry_at` is given each element's row-major number.
Operand computed_index(Steps& steps, std::span<const int64_t> shape,
                       std::function<int64_t(int64_t)> entry_at);

}  // namespace foothill
