#include "kernels/subtracted_products.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/subtracted_products.cc"
#include <hwy/foreach_target.h>

#include "kernels/stretches-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// A stretch of each row stays in registers, and the rows share each vector of terms.
template <int kRows, int kMostVectors>
HWY_FLATTEN void subtract_from_rows(const SubtractedProducts<double> job, int64_t first) {
  for_each_stretch<double, kMostVectors>(0, job.columns, [&]<class S>(S, int64_t at) HWY_ATTR {
    const typename S::Tag d;
    hn::Vec<typename S::Tag> rests[kRows][S::kVectors];
    FOOTHILL_EACH(row, kRows) {
      FOOTHILL_EACH(i, S::kVectors) rests[row][i] = S::get(job.out[first + row] + at, i);
    }
    for (int64_t k = 0; k < job.depth; ++k) {
      FOOTHILL_EACH(row, kRows) {
        const auto factor = hn::Set(d, job.factors[first + row][k]);
        FOOTHILL_EACH(i, S::kVectors) {
          rests[row][i] = hn::NegMulAdd(factor, S::get(job.terms[k] + at, i), rests[row][i]);
        }
      }
    }
    FOOTHILL_EACH(row, kRows) {
      FOOTHILL_EACH(i, S::kVectors) S::put(rests[row][i], job.out[first + row] + at, i);
    }
  });
}

void subtract_double_products(const SubtractedProducts<double>& job) {
  constexpr int kRows = 4;
  int64_t row = 0;
  for (; row + kRows <= job.rows; row += kRows) subtract_from_rows<kRows, 2>(job, row);
  for (; row < job.rows; ++row) subtract_from_rows<1, 4>(job, row);
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

void subtract_products(const SubtractedProducts<double>& job) {
  FOOTHILL_DISPATCH(subtract_double_products)(job);
}

}  // namespace foothill
#endif
