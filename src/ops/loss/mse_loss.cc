#include "loops/elementwise/broadcast.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/promotion.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/sums.h"
#include "opbase/steps.h"
#include "ops/loss/plans.h"
#include "ops/loss/reduction.h"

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
    return map<SquaredDifference>({self, target}, {out.given_or(all.shape(), dtype)});
  }
  const auto reduce =
      reduction_from(reduction) == Reduction::kMean ? mean_square_along : sum_of_squares_along;
  Steps steps;
  const Operand errors = steps.temporary(all.shape(), ACL_DOUBLE);
  steps.add(map<Difference>({self, target}, {errors}));
  steps.add(reduce(errors, Axes::kAll, reduced_output(out, errors, Axes::kAll, false, dtype)));
  return steps.finish();
}

}  // namespace foothill
