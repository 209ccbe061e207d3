#include <cmath>

#include "loops/scalars.h"
#include "loops/variants.h"
#include "ops/random/plans.h"
#include "ops/random/stretches.h"

namespace foothill {

Work plan_r_relu_with_noise(const Operand& self, const Operand& noise, const Scalar& lower,
                            const Scalar& upper, bool training, int64_t seed, int64_t offset,
                            Output out) {
  const auto least = value_of<double>(lower);
  const auto most = value_of<double>(upper);
  if (!std::isfinite(most - least) || least > most) {
    refuse("lower is {} and upper is {}, but they must be finite and in order", least, most);
  }
  if (training) require_same_shape(noise, self);
  const Rows inputs = in_order(self, ACL_DOUBLE);
  const Rows noises = in_order(noise, ACL_DOUBLE);
  const Rows results = in_order(out.like(self), ACL_DOUBLE);
  const Generator generator(seed, offset);
  return map_stretches(self.count(), 3, [=](const Stretch& stretch) {
    const auto* x = stretch.read<double>(inputs);
    const uint64_t* draws = training ? stretch.draws(generator) : nullptr;
    auto* values = stretch.results<double>();
    for (int64_t i = 0; i < stretch.count(); ++i) {
      const double share = training ? fraction_of(draws[i]) : 0.5;
      values[i] = x[i] <= 0 ? least + share * (most - least) : 1;
    }
    if (training) stretch.write_results(noises);
    for (int64_t i = 0; i < stretch.count(); ++i) values[i] *= x[i];
    stretch.write_results(results);
  });
}

Work plan_inplace_r_relu_with_noise(const Operand& self_ref, const Operand& noise,
                                    const Scalar& lower, const Scalar& upper, bool training,
                                    int64_t seed, int64_t offset) {
  return in_place(self_ref, [&](const Operand& source) {
    return plan_r_relu_with_noise(source, noise, lower, upper, training, seed, offset, self_ref);
  });
}

}  // namespace foothill
