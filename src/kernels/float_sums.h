// Sums of the rows or the columns of a matrix of floats. They are kept in doubles, where neither a
// float nor its square can overflow. All targets that have vectors add in the same order.
#pragma once

#include <cstddef>
#include <cstdint>

#include "acl/acl_base.h"

namespace foothill {

// kNumber is the value, or 0 for NaN.
enum class SumTerm { kValue, kNumber, kMagnitude, kSquare };

// Rows start `pitch` elements apart. Each function adds to what `totals` holds.
struct FloatSums {
  using Function = void (*)(const std::byte* x, int64_t pitch, int64_t rows, int64_t columns,
                            double* totals);
  Function of_rows;
  Function of_columns;
};

// For elements of FLOAT, FLOAT16 or BF16.
FloatSums float_sums(SumTerm term, aclDataType dtype);

}  // namespace foothill
