// Evenly distributed numbers, real or whole.
#include <algorithm>
#include <cmath>

#include "loops/promotion.h"
#include "ops/random/number_line.h"
#include "ops/random/plans.h"
#include "ops/random/stretches.h"

namespace foothill {
namespace {

Work uniform_reals(const Operand& self, double from, double to, const Generator& generator) {
  const NumberLine line(real_type(self.dtype));
  const bool fits = line.least() <= from && from <= to && to <= line.most();
  if (!fits || !std::isfinite(to - from)) {
    refuse("from is {} and to is {}, but they must be in order and within the range of {}", from,
           to, name_of(self.dtype));
  }
  // Rounding to the tensor's type must not take a value out of [from, to).
  auto least = static_cast<double>(line.rounded_up(from));
  auto most = static_cast<double>(line.rounded_down(std::nextafter(to, -HUGE_VAL)));
  if (least > most) least = most = from;
  const int64_t parts = category_of(self.dtype) == Category::kComplex ? 2 : 1;
  const Rows out = in_order(self, parts == 2 ? ACL_COMPLEX128 : ACL_DOUBLE);
  return map_stretches(self.count(), 1.5, [=](const Stretch& stretch) {
    const uint64_t* draws = stretch.draws(generator, parts);
    auto* values = stretch.results<double>();
    for (int64_t i = 0; i < stretch.count() * parts; ++i) {
      values[i] = std::min(most, std::max(least, from + fraction_of(draws[i]) * (to - from)));
    }
    stretch.write_results(out);
  });
}

// Two draws as a fraction of 128 bits, times `range`. One would favour some numbers of a wide
// range.
uint64_t share_of(uint64_t range, uint64_t low, uint64_t high) {
  return static_cast<uint64_t>((__uint128_t{high} * range + (__uint128_t{low} * range >> 64)) >>
                               64);
}

// Both ends are included.
Work uniform_integers(const Operand& self, int64_t first, int64_t last,
                      const Generator& generator) {
  const NumberLine line(self.dtype);
  const long double low = line.rounded_up(first);
  const long double high = line.rounded_down(last);
  if (first < line.least() || last > line.most() || low > high) {
    refuse("from is {} and to is {}, but {} must span that range and hold a number in it", first,
           last + 1, name_of(self.dtype));
  }
  const auto least = static_cast<int64_t>(low);
  const auto most = static_cast<int64_t>(high);
  const uint64_t range = static_cast<uint64_t>(last) - first + 1;
  const Rows out = in_order(self, ACL_INT64);
  return map_stretches(self.count(), 3, [=](const Stretch& stretch) {
    const uint64_t* draws = stretch.draws(generator, 2);
    auto* values = stretch.results<int64_t>();
    for (int64_t i = 0; i < stretch.count(); ++i) {
      const uint64_t value = first + share_of(range, draws[2 * i], draws[2 * i + 1]);
      values[i] = std::clamp(static_cast<int64_t>(value), least, most);
    }
    stretch.write_results(out);
  });
}

Work integers_below(const Operand& self, int64_t from, int64_t to, const Generator& generator) {
  if (from >= to) refuse("from is {}, but must be less than to, which is {}", from, to);
  return uniform_integers(self, from, to - 1, generator);
}

Work any_integers(const Operand& self, const Generator& generator) {
  const long double last = NumberLine(self.dtype).last_consecutive();
  return uniform_integers(self, 0, static_cast<int64_t>(last), generator);
}

}  // namespace

Work plan_inplace_uniform(const Operand& self_ref, double from, double to, int64_t seed,
                          int64_t offset) {
  return uniform_reals(self_ref, from, to, {seed, offset});
}

Work plan_inplace_uniform_tensor(const Operand& self_ref, double from, double to,
                                 const Operand& seed_tensor, const Operand& offset_tensor,
                                 int64_t offset) {
  return uniform_reals(self_ref, from, to, {seed_tensor, offset_tensor, offset});
}

Work plan_inplace_random(const Operand& self_ref, int64_t from, int64_t to, int64_t seed,
                         int64_t offset) {
  return integers_below(self_ref, from, to, {seed, offset});
}

Work plan_inplace_random_tensor(const Operand& self_ref, int64_t from, int64_t to,
                                const Operand& seed_tensor, const Operand& offset_tensor,
                                int64_t offset) {
  return integers_below(self_ref, from, to, {seed_tensor, offset_tensor, offset});
}

Work plan_inplace_random_without_from_to(const Operand& self_ref, int64_t seed, int64_t offset) {
  return any_integers(self_ref, {seed, offset});
}

Work plan_inplace_random_without_from_to_tensor(const Operand& self_ref, const Operand& seed_tensor,
                                                const Operand& offset_tensor, int64_t offset) {
  return any_integers(self_ref, {seed_tensor, offset_tensor, offset});
}

}  // namespace foothill
