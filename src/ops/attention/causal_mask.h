// The fixed mask that stands for a causal one of any size.
#pragma once

#include "runtime/plan.h"

namespace foothill {

constexpr int64_t kCausalMaskSide = 2048;

// Checks that `mask` has `rows` rows and kCausalMaskSide columns. The work fails unless its corner
// for that many queries and keys hides just what is above the diagonal.
Work check_causal_mask(const Operand& mask, int64_t rows, int64_t queries, int64_t keys);

}  // namespace foothill
