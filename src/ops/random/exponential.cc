#include <algorithm>
#include <cmath>

#include "ops/random/number_line.h"
#include "ops/random/plans.h"
#include "ops/random/stretches.h"

namespace foothill {
namespace {

Work exponentials(const Operand& self, double rate, const Generator& generator) {
  if (std::isnan(rate) || rate <= 0) refuse("lambd is {}, but must be positive", rate);
  // Samplers divide by these values, so none may round to 0.
  const auto least = static_cast<double>(
      std::isinf(rate) ? 0 : NumberLine(self.dtype).rounded_up(std::nextafter(0.0, 1.0)));
  const Rows out = in_order(self, ACL_DOUBLE);
  return map_stretches(self.count(), 8, [=](const Stretch& stretch) {
    const uint64_t* draws = stretch.draws(generator);
    auto* values = stretch.results<double>();
    for (int64_t i = 0; i < stretch.count(); ++i) {
      values[i] = std::max(least, -std::log(1 - fraction_of(draws[i])) / rate);
    }
    stretch.write_results(out);
  });
}

}  // namespace

Work plan_sim_thread_exponential(const Operand& self_ref, int64_t count, double lambd, int64_t seed,
                                 int64_t offset) {
  if (count != self_ref.count()) {
    refuse("count is {}, but must be {}, the number of elements of selfRef", count,
           self_ref.count());
  }
  return exponentials(self_ref, lambd, {seed, offset});
}

Work plan_stateless_exponential_tensor(const Operand& self_ref, const Operand& seed_tensor,
                                       const Operand& offset_tensor, int64_t offset, double lambd) {
  return exponentials(self_ref, lambd, {seed_tensor, offset_tensor, offset});
}

}  // namespace foothill
