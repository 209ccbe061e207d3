#include "loops/scalars.h"
#include "opbase/steps.h"
#include "ops/random/parameter.h"
#include "ops/random/plans.h"

namespace foothill {
namespace {

Work ones_by_chance(const Operand& self, const DistributionParameter& probability,
                    const Generator& generator) {
  const Rows out = in_order(self, ACL_UINT8);
  return map_stretches(self.count(), 1.5, [=](const Stretch& stretch) {
    const double* chances = probability.read(stretch, Stretch::kFirstArea);
    const uint64_t* draws = stretch.draws(generator);
    auto* values = stretch.results<uint8_t>();
    for (int64_t i = 0, count = stretch.count(); i < count; ++i) {
      values[i] = fraction_of(draws[i]) < chances[i] ? 1 : 0;
    }
    stretch.write_results(out);
  });
}

}  // namespace

Work plan_inplace_bernoulli(const Operand& self_ref, const Scalar& prob, int64_t seed,
                            int64_t offset) {
  const auto probability = value_of<double>(prob);
  require_probability("prob", probability);
  return ones_by_chance(self_ref, DistributionParameter(probability), {seed, offset});
}

Work plan_inplace_bernoulli_tensor(const Operand& self_ref, const Operand& prob, int64_t seed,
                                   int64_t offset) {
  return in_turn({check_elements(prob, 0, 1, "from 0 to 1"),
                  ones_by_chance(self_ref, {prob, self_ref}, {seed, offset})});
}

}  // namespace foothill
