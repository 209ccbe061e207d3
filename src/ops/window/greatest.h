// The greatest element of each window, and its place.
#pragma once

#include "ops/window/pooling.h"

namespace foothill {

// A window that holds only padding, which dilation makes possible, has this for its place.
constexpr int32_t kNoPlace = -1;

// The shapes have been checked.
Work pool_greatest(const PoolingShape& shape, const Operand& self, const Operand& out);

// An index counts through its plane of `self`. It names the first of equal elements, or the last
// NaN. Fails if a plane is too large for INT32. Indices of type INT8 are the bytes of
// INT32 ones, and their planes have four for each window.
Work pool_greatest_with_indices(const PoolingShape& shape, const Operand& self, const Operand& out,
                                const Operand& indices);

}  // namespace foothill
