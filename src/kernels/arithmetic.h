// Formulas that hold for every kind of number, computed in FLOAT, DOUBLE or INT64. Integers wrap.
#pragma once

#include "acl/acl_base.h"
#include "kernels/pipeline.h"

namespace foothill {

// With inputs x and y, and attributes a and b of the same type.
enum class Arithmetic {
  kAbs,
  kNeg,
  kSign,
  kClamp,      // To [a, b]. NaN in any of the three gives NaN.
  kThreshold,  // b where x <= a, and else x.
  kAdd,        // x + a * y. From here on, there are two inputs.
  kMul,
  kDiv,         // Not for INT64.
  kPow,         // x to the y
  kPowOfOther,  // y to the x
  kEqual,       // 1 or 0
  kGreater,
};

RowKernel arithmetic_kernel(Arithmetic formula, aclDataType dtype);

}  // namespace foothill
