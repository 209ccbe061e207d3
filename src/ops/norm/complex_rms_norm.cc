#include "ops/norm/complex_rms_norm.h"

#include <complex>

#include "base/parallel.h"
#include "base/wide_range.h"
#include "loops/elementwise/copy.h"
#include "opbase/steps.h"
#include "runtime/task.h"

namespace foothill {
namespace {

using Complex = std::complex<double>;
using Wide = std::complex<WideRange<double>>;

constexpr double kNanosecondsPerElement = 10;

// Overwrites the row with its result, and returns its rstd.
Complex normalise_row(Complex* row, const Complex* gamma, int64_t length, WideRange<double> eps) {
  Wide sum;
  for (int64_t i = 0; i < length; ++i) sum += Wide(row[i]) * Wide(row[i]);
  const Wide rstd = Wide(1) / std::sqrt(sum / static_cast<Wide::value_type>(length) + eps);
  for (int64_t i = 0; i < length; ++i) row[i] = Complex(Wide(row[i]) * rstd * Wide(gamma[i]));
  return Complex(rstd);
}

}  // namespace

Work complex_rms_norm(const Operand& x, const Operand& gamma, double eps, const Operand& y,
                      const Operand& rstd) {
  Steps steps;
  const Operand values = steps.temporary(x.shape(), ACL_COMPLEX128);
  const Operand weights = steps.temporary(gamma.shape(), ACL_COMPLEX128);
  const Operand scales = steps.temporary(rstd.shape(), ACL_COMPLEX128);
  const double nanoseconds = static_cast<double>(x.count()) * kNanosecondsPerElement;
  const auto normalise = [=](const Task& task) {
    const auto data_of = [&](const Operand& temporary) {
      return reinterpret_cast<Complex*>(task.data(temporary.slot));
    };
    const int64_t length = weights.count();
    parallel_for(scales.count(), nanoseconds, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        data_of(scales)[row] =
            normalise_row(data_of(values) + row * length, data_of(weights), length, eps);
      }
    });
  };
  steps.add(plan_copy(x, values));
  steps.add(plan_copy(gamma, weights));
  steps.add({.nanoseconds = nanoseconds, .run = normalise});
  steps.add(plan_copy(values, y));
  steps.add(plan_copy(scales, rstd));
  return steps.finish();
}

}  // namespace foothill
