// The greatest real part is taken out of each exponent, so that none overflows.
#include <cmath>
#include <limits>

#include "loops/elementwise/copy.h"
#include "loops/elementwise/fill.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/imaginary_parts.h"
#include "loops/promotion.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/sums.h"
#include "opbase/steps.h"
#include "ops/arithmetic/plans.h"
#include "ops/math/plans.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

// Taking an infinity out of itself would give NaN.
struct FiniteOrZero : ComputesIn<double> {
  template <class T>
  T operator()(T x) const {
    return std::isinf(x) ? 0 : x;
  }
};

struct ShiftedLog : ComputesIn<double, Complex128> {
  template <class T>
  T operator()(T sum, T shift) const {
    return std::log(sum) + shift;
  }
};

}  // namespace

Work plan_log_sum_exp(const Operand& self, const IntArray& dims, bool keep_dim, Output result) {
  const uint32_t axes = reduced_axes(self, dims);
  const aclDataType dtype = category_of(self.dtype) < Category::kFloat ? ACL_FLOAT : self.dtype;
  const Operand& out = reduced_output(result, self, axes, keep_dim, dtype);
  require_room_for_imaginary_parts(self, out);
  if (self.count() == 0) return fill_with(out, scalar_of(-std::numeric_limits<double>::infinity()));

  const aclDataType wide =
      computing_type(common_type(dtype, real_type(out.dtype)));  // As precise as either.
  Steps steps;
  const Operand terms = steps.temporary(self.shape(), wide);
  Operand shifts = steps.temporary(reduced_shape(self, axes, true), real_type(wide));
  const Operand sums = steps.temporary(out.shape(), common_type(wide, ACL_DOUBLE));
  Operand real_parts = self;
  if (category_of(dtype) == Category::kComplex) {
    real_parts = steps.temporary(self.shape(), real_type(wide));
    steps.add(plan_copy(self, real_parts));
  }
  steps.add(plan_amax(real_parts, dims, true, shifts));
  steps.add(map<FiniteOrZero>({shifts}, {shifts}));
  steps.add(plan_sub(self, shifts, scalar_of(int64_t{1}), terms));
  steps.add(plan_exp(terms, terms));
  steps.add(sum_along(terms, axes, sums));
  static_cast<View&>(shifts) = contiguous_view(out.shape(), shifts.dtype);
  steps.add(map<ShiftedLog>({sums, shifts}, {out}));
  return steps.finish();
}

}  // namespace foothill
