// What both of the module's ways in, the plain functions and PyTorch's kernels, need of operators.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "opbase/direct_call.h"
#include "ops/builtin.h"

namespace foothill::python {

inline const OperatorSpec& operator_named(std::string_view name) {
  const OperatorSpec* spec = find_builtin_operator(name);
  if (spec == nullptr) refuse("there is no operator {}", name);
  return *spec;
}

// Axes from the outermost in memory to the innermost.
using AxisOrder = std::array<int, kMaxRank>;
constexpr AxisOrder kRowMajor = {0, 1, 2, 3, 4, 5, 6, 7};

// `view` with strides that leave no gaps.
inline View laid_out(View view, const AxisOrder& order) {
  uint64_t stride = 1;  // If it wraps, so does the element count, and the call refuses that.
  for (int i = view.rank - 1; i >= 0; --i) {
    view.strides[order[i]] = static_cast<int64_t>(stride);
    stride *= std::max<int64_t>(view.dims[order[i]], 1);
  }
  return view;
}

}  // namespace foothill::python
