#include "kernels/integer_sums.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/integer_sums.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// The compiler vectorises these loops for each target.
void sum_integers(const uint64_t* x, int64_t pitch, int64_t rows, int64_t columns, bool of_columns,
                  uint64_t* __restrict totals) {
  int64_t row = 0;
  for (; of_columns && row + 4 <= rows; row += 4) {
    const uint64_t* terms = x + row * pitch;
    for (int64_t i = 0; i < columns; ++i) {
      totals[i] += terms[i] + terms[i + pitch] + terms[i + 2 * pitch] + terms[i + 3 * pitch];
    }
  }
  for (; row < rows; ++row) {
    const uint64_t* terms = x + row * pitch;
    if (of_columns) {
      for (int64_t i = 0; i < columns; ++i) totals[i] += terms[i];
      continue;
    }
    const int64_t half = columns / 2;
    uint64_t total = columns % 2 != 0 ? terms[columns - 1] : 0;
    for (int64_t i = 0; i < half; ++i) total += terms[i] + terms[half + i];
    totals[row] += total;
  }
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

IntegerSums integer_sums() { return FOOTHILL_DISPATCH(sum_integers); }

}  // namespace foothill
#endif
