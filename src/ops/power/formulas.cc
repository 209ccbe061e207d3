// Powers.
#include <cmath>

#include "loops/elementwise/vector_formula.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "ops/arithmetic/plans.h"
#include "ops/math/plans.h"
#include "ops/power/plans.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/power/formulas.cc"
#include <hwy/foreach_target.h>

#include "loops/elementwise/vector_formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

[[maybe_unused]] int64_t power(int64_t base, int64_t exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 != 0 ? base : 1) : 0;
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2 != 0) result *= base;
  }
  return result;
}

template <class T>
T power(T base, T exponent) {
  return exponent == T{0} ? T{1} : std::pow(base, exponent);
}

// In double precision, so that exact powers come out exactly. `size` is positive and normal.
HWY_INLINE Lanes power_of_positive(Lanes size, Lanes exponent) {
  const hn::ScalableTag<double> d;
  const hn::Rebind<float, decltype(d)> narrow;
  const Octaves split(size);
  float lanes[3][kLanes];
  hn::StoreU(split.fraction.raw, Floats(), lanes[0]);
  hn::StoreU(split.octaves.raw, Floats(), lanes[1]);
  hn::StoreU(exponent.raw, Floats(), lanes[2]);
  for (size_t i = 0; i < kLanes; i += hn::MaxLanes(d)) {
    const auto fraction = hn::PromoteTo(d, hn::LoadU(narrow, lanes[0] + i));
    // The series of the logarithm and of the exponential each have a relative error near 1e-10.
    const auto ratio = (fraction - hn::Set(d, 1)) / (fraction + hn::Set(d, 1));
    auto series = hn::Set(d, 2 * std::numbers::log2e / 13);
    for (const double odd : {11, 9, 7, 5, 3, 1}) {
      series = hn::MulAdd(series, ratio * ratio, hn::Set(d, 2 * std::numbers::log2e / odd));
    }
    const auto octaves =
        hn::MulAdd(series, ratio, hn::PromoteTo(d, hn::LoadU(narrow, lanes[1] + i))) *
        hn::PromoteTo(d, hn::LoadU(narrow, lanes[2] + i));
    const auto within = hn::Min(hn::Max(octaves, hn::Set(d, -200)), hn::Set(d, 200));
    const auto rounder = hn::Set(d, 0x1.8p52 + 1023);  // It leaves the exponent field.
    const auto rounded = within + rounder;
    const auto rest = (within - (rounded - rounder)) * hn::Set(d, std::numbers::ln2);
    auto result = hn::Set(d, 1.0 / 40320);
    for (const double factorial : {5040, 720, 120, 24, 6, 2, 1, 1}) {
      result = hn::MulAdd(result, rest, hn::Set(d, 1 / factorial));
    }
    const auto scale = hn::ShiftLeft<52>(hn::BitCast(hn::ScalableTag<uint64_t>(), rounded));
    result = result * hn::BitCast(d, scale);
#if HWY_TARGET == HWY_SCALAR
    lanes[0][i] =
        static_cast<float>(hn::GetLane(result));  // Highway's would stop short of infinity.
#else
    hn::StoreU(hn::DemoteTo(narrow, result), narrow, lanes[0] + i);
#endif
  }
  return hn::LoadU(Floats(), lanes[0]);
}

HWY_INLINE Lanes power(Lanes base, Lanes exponent) {
  const Lanes size = select(equals(base, 0), 0, power_of_positive(abs(base), exponent));
  const Lanes for_whole =
      select(equals(floor(exponent * 0.5) * 2, exponent), size, copysign(size, base));
  const Lanes result =
      select(equals(floor(exponent), exponent), for_whole, select(base < 0, kNotANumber, size));
  const LaneMask is_usual =
      either(is_positive_normal(abs(base)), both(equals(base, 0), exponent > 0));
  return repaired(both(is_usual, abs(exponent) < kInfinite), result, power<float>, base, exponent);
}

// COMPLEX64 is computed in COMPLEX128, since the rounding of a logarithm grows with the exponent.
struct Pow : OnFloatsAnd<int64_t, Complex128> {
  static constexpr double kNanoseconds = 20;
  template <class T>
  T operator()(T base, T exponent) const {
    return power(base, exponent);
  }
};

struct Square : QuickOnFloatsAnd<Complex128> {
  template <class T>
  T operator()(T x) const {
    return x * x;
  }
};

struct Cube : QuickOnFloatsAnd<Complex128> {
  template <class T>
  T operator()(T x) const {
    return x * x * x;
  }
};

struct InverseSquare : ComputesIn<float, double, Complex128> {
  template <class T>
  T operator()(T x) const {
    return T{1} / (x * x);
  }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "ops/power/formula_plans.h"

namespace foothill {

Work plan_pow_tensor_scalar(const Operand& self, const Scalar& exponent, Output out) {
  const aclDataType common = promoted(std::array<Input, 2>{self, exponent});
  const auto real = value_of<double>(exponent);
  if (category_of(common) < Category::kFloat) {
    if (real < 0) refuse("exponent is {}, but a power of integers needs at least 0", real);
  } else if (common == self.dtype && category_of(exponent.dtype) != Category::kComplex) {
    // Norms, GELU and their gradients use these, and a general power is many times slower.
    if (real == 1) return plan_mul(self, scalar_of(int64_t{1}), out);
    if (real == 2) return map(FOOTHILL_FORMULA(Square), {self}, {out});
    if (real == 3) return map(FOOTHILL_FORMULA(Cube), {self}, {out});
    if (real == 0.5) return plan_sqrt(self, out);
    if (real == -0.5) return plan_rsqrt(self, out);
    if (real == -1) return plan_reciprocal(self, out);
    if (real == -2) return map(FOOTHILL_FORMULA(InverseSquare), {self}, {out});
  }
  return map(FOOTHILL_FORMULA(Pow), {self, exponent}, {out});
}

}  // namespace foothill
#endif
