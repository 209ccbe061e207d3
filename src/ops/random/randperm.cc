#include <numeric>
#include <utility>

#include "loops/elementwise/copy.h"
#include "opbase/steps.h"
#include "ops/random/generator.h"
#include "ops/random/number_line.h"
#include "ops/random/plans.h"

namespace foothill {

Work plan_randperm(int64_t n, int64_t seed, int64_t offset, Output out) {
  if (n < 0) refuse("n is {}, but must be at least 0", n);
  const Operand& result = out.with_shape(std::array{n}, ACL_INT64, "which is [n]");
  if (n - 1 > NumberLine(result.dtype).last_consecutive()) {
    refuse("n is {}, but {} cannot hold every whole number below that", n, name_of(result.dtype));
  }
  Steps steps;
  const Operand order = steps.temporary(result.shape(), ACL_INT64);
  // Fisher and Yates's shuffle.
  const auto shuffle = [n, slot = order.slot,
                        generator = Generator(seed, offset)](const Task& task) {
    auto* numbers = reinterpret_cast<int64_t*>(task.data(slot));
    std::iota(numbers, numbers + n, int64_t{0});
    DrawReader draws(generator.stream(task), 0);
    for (int64_t i = 0; i < n; ++i) {
      const auto ahead = static_cast<int64_t>(__uint128_t{draws.next()} * (n - i) >> 64);
      std::swap(numbers[i], numbers[i + ahead]);
    }
  };
  steps.add({.nanoseconds = static_cast<double>(n) * 4, .run = shuffle});
  steps.add(plan_copy(order, result));
  return steps.finish();
}

}  // namespace foothill
