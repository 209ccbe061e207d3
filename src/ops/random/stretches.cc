#include "ops/random/stretches.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/parallel.h"

namespace foothill {
namespace {

void visit_stretches(const Task& task, int64_t count, int64_t begin, int64_t end,
                     FunctionRef<void(const Stretch&)> visit) {
  const TileScratch scratch(task, Stretch::kAreas, Stretch::kLongest);
  for (int64_t i = begin; i < end; ++i) {
    const int64_t first = i * Stretch::kLongest;
    visit({scratch, first, std::min(Stretch::kLongest, count - first)});
  }
}

}  // namespace

const uint64_t* Stretch::draws(const Generator& generator, int64_t each) const {
  auto* draws = scratch_.area<uint64_t>(kDrawArea);
  random_kernels().draw(generator.stream(scratch_.task()), first() * each / kDrawGroup,
                        ceil_div(count() * each, kDrawGroup), draws);
  return draws;
}

Work map_stretches(int64_t count, double nanoseconds, std::function<void(const Stretch&)> visit) {
  const double total = static_cast<double>(count) * nanoseconds;
  return {.nanoseconds = total, .run = [count, total, visit = std::move(visit)](const Task& task) {
            parallel_for(ceil_div(count, Stretch::kLongest), total,
                         [&](int64_t begin, int64_t end) {
                           visit_stretches(task, count, begin, end, visit);
                         });
          }};
}

Work check_elements(const Operand& operand, double least, double most, const char* rule) {
  const int64_t count = operand.count();
  const auto check = [=, rows = in_order(operand, ACL_DOUBLE),
                      name = operand.name](const Stretch& stretch) {
    const auto* values = stretch.read<double>(rows);
    for (int64_t i = 0; i < stretch.count(); ++i) {
      if (values[i] >= least && values[i] <= most) continue;
      refuse("element {} of {} is {}, but must be {}", stretch.first() + i, name, values[i], rule);
    }
  };
  return {.nanoseconds = static_cast<double>(count), .run = [count, check](const Task& task) {
            visit_stretches(task, count, 0, ceil_div(count, Stretch::kLongest), check);
          }};
}

void require_probability(const char* name, double value) {
  if (std::isnan(value) || value < 0 || value > 1) {
    refuse("{} is {}, but must be from 0 to 1", name, value);
  }
}

}  // namespace foothill
