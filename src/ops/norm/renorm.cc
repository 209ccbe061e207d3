#include "loops/axes.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "opbase/steps.h"
#include "ops/arithmetic/plans.h"
#include "ops/norm/plans.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

struct RenormFactor : ComputesIn<double> {
  template <class T>
  T operator()(T norm, T most) const {
    constexpr double kPyTorchMargin = 1e-7;
    return norm > most ? most / (norm + kPyTorchMargin) : 1;
  }
};

}  // namespace

Work plan_renorm(const Operand& self, const Scalar& p, int64_t dim, const Scalar& max_norm,
                 Output out) {
  if (self.rank < 2) {
    refuse("{} has shape {}, but it must have rank 2 or more", self.name, list_text(self.shape()));
  }
  const auto order = value_of<double>(p);
  const auto most = value_of<double>(max_norm);
  if (!(order > 0)) refuse("p is {}, but must be positive", order);
  if (!(most >= 0)) refuse("maxNorm is {}, but must be at least 0", most);
  const int kept = axis_of("dim", dim, self);
  IntArray others;
  IntArray shape(self.rank, 1);
  shape[kept] = self.dims[kept];
  for (int axis = 0; axis < self.rank; ++axis) {
    if (axis != kept) others.push_back(axis);
  }
  const Operand& result = out.like(self);
  if (self.count() == 0) return in_turn({});
  Steps steps;
  const Operand factors = steps.temporary(shape, computing_type(real_type(self.dtype)));
  steps.add(plan_norm(self, p, others, true, factors));
  steps.add(map<RenormFactor>({factors, scalar_of(most)}, {factors}));
  steps.add(plan_mul(self, factors, result));
  return steps.finish();
}

}  // namespace foothill
