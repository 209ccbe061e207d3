#include "loops/elementwise/broadcast.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/float_or_double.h"
#include "loops/promotion.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/sums.h"
#include "opbase/steps.h"
#include "ops/loss/plans.h"
#include "ops/loss/reduction.h"
#include "ops/loss/squared_errors.h"

namespace foothill {

struct Difference : ComputesIn<float, double> {
  template <class T>
  double operator()(T x, T y) const {
    return double{x} - y;
  }
};

struct SquaredDifference : Difference {
  template <class T>
  double operator()(T x, T y) const {
    return (double{x} - y) * (double{x} - y);
  }
};

Work plan_mse_loss(const Operand& self, const Operand& target, int64_t reduction, Output out) {
  const aclDataType dtype = promoted(std::array<Input, 2>{self, target});
  const View all = broadcast_shape(std::array{&self, &target});
  if (reduction_from(reduction) == Reduction::kNone) {
    const Operand& squares = out.given_or(all.shape(), dtype);
    return float_or_double({&self, &target, &squares}) == ACL_DOUBLE
               ? map<SquaredDifference>({self, target}, {squares})
               : map_squared_errors(self, target, squares);
  }
  const bool is_mean = reduction_from(reduction) == Reduction::kMean;
  if (can_sum_in_one_pass(self, target)) {
    const Operand& loss = reduced_output(out, self, Axes::kAll, false, dtype);
    return sum_squared_errors(self, target, is_mean, loss);
  }
  const auto reduce = is_mean ? mean_square_along : sum_of_squares_along;
  Steps steps;
  const Operand errors = steps.temporary(all.shape(), ACL_DOUBLE);
  steps.add(map<Difference>({self, target}, {errors}));
  steps.add(reduce(errors, Axes::kAll, reduced_output(out, errors, Axes::kAll, false, dtype)));
  return steps.finish();
}

}  // namespace foothill
