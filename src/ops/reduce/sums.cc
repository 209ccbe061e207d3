// Sums and means.
#include "loops/reduce/sums.h"

#include <cmath>

#include "loops/elementwise/copy.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/promotion.h"
#include "loops/reduce/reduced_shape.h"
#include "opbase/steps.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

// Terms that cancel as numbers do not as truth values, so they are converted before they are added.
Work sum_of_truths(const Operand& self, uint32_t axes, const Operand& out) {
  Steps steps;
  const Operand truths = steps.temporary(self.shape(), ACL_BOOL);
  steps.add(plan_copy(self, truths));
  steps.add(sum_along(truths, axes, out));
  return steps.finish();
}

struct ZeroForNan : ComputesIn<double, Complex128> {
  template <class T>
  T operator()(T x) const {
    return std::isnan(std::real(x)) || std::isnan(std::imag(x)) ? T() : x;
  }
};

}  // namespace

Work plan_reduce_sum(const Operand& self, const IntArray& dims, bool keep_dims, aclDataType dtype,
                     Output result) {
  const uint32_t axes = reduced_axes(self, dims);
  const Operand& out = reduced_output(result, self, axes, keep_dims, dtype);
  require_dtype_of_out(dtype, out);
  return dtype == ACL_BOOL ? sum_of_truths(self, axes, out) : sum_along(self, axes, out);
}

Work plan_mean(const Operand& self, const IntArray& dims, bool keep_dim, aclDataType dtype,
               Output result) {
  const uint32_t axes = reduced_axes(self, dims);
  const Operand& out = reduced_output(result, self, axes, keep_dim, dtype);
  require_dtype_of_out(dtype, out);
  return mean_along(self, axes, out);
}

Work plan_reduce_nansum(const Operand& self, const IntArray& dims, bool keep_dim, aclDataType dtype,
                        Output out) {
  if (category_of(self.dtype) < Category::kFloat) {
    return plan_reduce_sum(self, dims, keep_dim, dtype, out);
  }
  if (computing_type(self.dtype) == ACL_FLOAT && category_of(dtype) == Category::kFloat) {
    const uint32_t axes = reduced_axes(self, dims);
    const Operand& sums = reduced_output(out, self, axes, keep_dim, dtype);
    require_dtype_of_out(dtype, sums);
    return sum_of_numbers_along(self, axes, sums);
  }
  Steps steps;
  Operand numbers = steps.temporary(self.shape(), self.dtype);
  numbers.name = self.name;
  steps.add(map<ZeroForNan>({self}, {numbers}));
  steps.add(plan_reduce_sum(numbers, dims, keep_dim, dtype, out));
  return steps.finish();
}

}  // namespace foothill
