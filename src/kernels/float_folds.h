// Products of floats, and sums over pairs of them, along the rows or the columns of a matrix. They
// are kept in doubles.
#pragma once

#include <cstdint>

namespace foothill {

enum class FloatFold { kProduct, kSumOfProducts, kSumOfSquaredGaps };

// Two matrices of one shape. A product takes only the first, and the second must be the same.
struct FoldedFloats {
  const float* a;
  int64_t a_pitch;
  const float* b;
  int64_t b_pitch;
  int64_t rows;
  int64_t columns;
  bool keeps_columns;  // There is a total for each column, or else for each row.
};

// It goes on from what `totals` holds.
using FoldFloats = void (*)(const FoldedFloats&, double* totals);
FoldFloats fold_floats_kernel(FloatFold fold);

}  // namespace foothill
