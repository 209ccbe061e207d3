// Variances and standard deviations. The mean is found first, so that a large one cancels nothing.
#include <algorithm>
#include <cmath>
#include <limits>

#include "loops/complex.h"
#include "loops/elementwise/broadcast.h"
#include "loops/imaginary_parts.h"
#include "loops/promotion.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/reduction.h"
#include "loops/reduce/sums.h"
#include "opbase/steps.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

enum class Spread { kVariance, kDeviation };

template <class T>
struct SquaredDeviations {
  using In = std::tuple<T, T>;
  using Out = std::tuple<double>;
  using State = double;

  Spread spread;
  double correction;

  State identity() const { return 0; }
  State of(T value, T mean) const { return std::norm(value - mean); }
  State merge(State earlier, State later) const { return earlier + later; }
  Out finish(State total, int64_t count) const {
    if (count == 0) return std::numeric_limits<double>::quiet_NaN();
    const double variance = total / std::max(static_cast<double>(count) - correction, 0.0);
    return spread == Spread::kDeviation ? std::sqrt(variance) : variance;
  }
};

// The caller may want no `mean_result`.
Work spread_along(Spread spread, const Operand& self, const IntArray& dims, int64_t correction,
                  bool keep_dim, Output result, Output mean_result) {
  const uint32_t axes = reduced_axes(self, dims);
  const Operand& out = reduced_output(result, self, axes, keep_dim, real_type(self.dtype));
  const bool is_complex = category_of(self.dtype) == Category::kComplex;
  Steps steps;
  const Operand means =
      steps.temporary(reduced_shape(self, axes, true), is_complex ? ACL_COMPLEX128 : ACL_DOUBLE);
  steps.add(mean_along(self, axes, means));
  const auto deviations = [&]<class T>(T /*zero*/) {
    return reduce(SquaredDeviations<T>{spread, static_cast<double>(correction)},
                  {self, broadcast_to(means, self)}, axes, {out});
  };
  steps.add(is_complex ? deviations(Complex128()) : deviations(0.0));
  if (mean_result) {
    const Operand& mean_out = reduced_output(mean_result, self, axes, keep_dim, self.dtype);
    require_room_for_imaginary_parts(self, mean_out);
    // Each is the mean of one element, which moves it to its place whatever axes are kept.
    steps.add(mean_along(means, axes, mean_out));
  }
  return steps.finish();
}

}  // namespace

Work plan_var_correction(const Operand& self, const IntArray& dims, int64_t correction,
                         bool keep_dim, Output out) {
  return spread_along(Spread::kVariance, self, dims, correction, keep_dim, out, {});
}

Work plan_var_mean(const Operand& self, const IntArray& dims, int64_t correction, bool keep_dim,
                   Output var_out, Output mean_out) {
  return spread_along(Spread::kVariance, self, dims, correction, keep_dim, var_out, mean_out);
}

Work plan_std(const Operand& self, const IntArray& dims, int64_t correction, bool keep_dim,
              Output out) {
  return spread_along(Spread::kDeviation, self, dims, correction, keep_dim, out, {});
}

Work plan_std_mean_correction(const Operand& self, const IntArray& dims, int64_t correction,
                              bool keep_dim, Output std_out, Output mean_out) {
  return spread_along(Spread::kDeviation, self, dims, correction, keep_dim, std_out, mean_out);
}

}  // namespace foothill
