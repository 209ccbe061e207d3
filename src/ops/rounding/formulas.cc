// Rounding, and division with a whole quotient.
#include <cmath>
#include <concepts>
#include <cstring>
#include <numeric>

#include "loops/elementwise/copy.h"
#include "loops/elementwise/vector_formula.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "opbase/steps.h"
#include "ops/arithmetic/plans.h"
#include "ops/rounding/plans.h"
#include "runtime/task.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rounding/formulas.cc"
#include <hwy/foreach_target.h>

#include "loops/elementwise/vector_formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

using OnWholeOrFloat = ComputesIn<int64_t, float, double>;

struct Ceil : OnWholeOrFloat {
  template <class T>
  T operator()(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return x;
    } else {
      return std::ceil(x);
    }
  }
};

struct Floor : OnWholeOrFloat {
  template <class T>
  T operator()(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return x;
    } else {
      return std::floor(x);
    }
  }
};

struct Trunc : OnWholeOrFloat {
  template <class T>
  T operator()(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return x;
    } else {
      return std::trunc(x);
    }
  }
};

struct Round : OnWholeOrFloat {
  template <class T>
  T operator()(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return x;
    } else {
      return std::nearbyint(x);
    }
  }
};

struct Frac : ComputesIn<float, double> {
  template <class T>
  T operator()(T x) const {
    return x - std::trunc(x);
  }
};

struct RoundToFraction : ComputesIn<float, double> {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T parts) const {
    return std::nearbyint(x * parts) / parts;
  }
};

struct RoundToMultiple : ComputesIn<float, double> {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T step) const {
    return std::nearbyint(x / step) * step;
  }
};

// The processor would trap on an integer divisor of 0, or of -1 for the lowest dividend. The
// padding of a block has such divisors too.
template <std::integral T>
T truncated_quotient(T x, T y) {
  if constexpr (std::is_same_v<T, int32_t>) {
    // This is exact, and unlike a division of integers it can be done in vectors.
    const auto quotient = static_cast<T>(static_cast<double>(x) / (y == 0 || y == -1 ? 1 : y));
    return y == -1 ? -quotient : quotient;
  } else {
    return y == 0 || y == -1 ? x * y : x / y;
  }
}

template <std::integral T>
T truncated_rest(T x, T y) {
  return x - truncated_quotient(x, y) * y;
}

[[maybe_unused]] double truncated_rest(double x, double y) { return std::fmod(x, y); }

HWY_INLINE Lanes truncated_rest(Lanes x, Lanes y) {
  // A small quotient is right or one too large, and a fused multiply-add then leaves the exact
  // rest.
  const Lanes quotient = floor(abs(x / y));
  const Lanes rest = mul_add(-quotient, abs(y), abs(x));
  return repaired(both(quotient < (HWY_NATIVE_FMA ? 0x1p23 : 0), abs(y) < kInfinite),
                  copysign(select(rest < 0, rest + abs(y), rest), x), fmodf, x, y);
}

// Whether the truncated quotient that leaves `rest` is above the exact one.
template <class T>
auto was_rounded_up(T rest, T divisor) {
  if constexpr (std::is_integral_v<T>) {
    return (rest != 0) & ((rest ^ divisor) < 0);  // A branch here would be hard to predict.
  } else {
    return either(both(rest<0, divisor> 0), both(rest > 0, divisor < 0));
  }
}

using Division = OnFloatsAnd<int32_t, int64_t>;

struct TruncDivide : ComputesIn<int32_t, int64_t, float, double> {
  template <class T>
  T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      return truncated_quotient(x, y);
    } else {
      return std::trunc(x / y);
    }
  }
};

struct Fmod : Division {
  template <class T>
  T operator()(T x, T y) const {
    return truncated_rest(x, y);
  }
};

struct Remainder : Division {
  template <class T>
  T operator()(T x, T y) const {
    const T rest = truncated_rest(x, y);
    if constexpr (std::is_integral_v<T>) {
      return rest + (y & -was_rounded_up(rest, y));
    } else {
      return select(was_rounded_up(rest, y), rest + y, rest);
    }
  }
};

struct FloorDivide : Division {
  template <class T>
  T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      return truncated_quotient(x, y) - was_rounded_up(truncated_rest(x, y), y);
    } else {
      // The floor of x / y is too high where that division rounds up to a whole number.
      if constexpr (std::is_same_v<T, Lanes> && HWY_NATIVE_FMA) {
        // For a small quotient, the sign of the exact rest shows that.
        const T quotient = floor(x / y);
        const T rest = mul_add(-quotient, y, x);
        if (hn::AllTrue(Floats(), both(abs(quotient) < 0x1p20, abs(rest) < kInfinite))) {
          return select(rest * copysign(T(1), y) < 0, quotient - 1, quotient);
        }
      }
      const T rest = truncated_rest(x, y);
      const T nearly = (x - rest) / y - select(was_rounded_up(rest, y), T(1), T(0));
      const T below = floor(nearly);
      const T nearest = select(nearly - below > 0.5, below + 1, below);
      return select(equals(y, 0), x / y, select(equals(nearly, 0), copysign(T(0), x / y), nearest));
    }
  }
};

struct Gcd : ComputesIn<int64_t> {
  static constexpr double kNanoseconds = 20;

  template <class T>
  T operator()(T x, T y) const {
    const auto magnitude = [](T value) {
      return value < 0 ? -static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
    };
    return static_cast<T>(std::gcd(magnitude(x), magnitude(y)));
  }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "ops/rounding/formula_plans.h"

namespace foothill {
namespace {

// Integers have no result for a divisor of 0, so the task fails before it writes anything.
Work map_division(const Formula& formula, const Input& self, const Input& other, Output out) {
  Work division = map(formula, {self, other}, {out});
  if (category_of(promoted(std::array{self, other})) >= Category::kFloat) return division;
  if (other.tensor() == nullptr) {
    if (value_of<int64_t>(other.scalar()) == 0) {
      refuse("other is 0, but integers cannot be divided by 0");
    }
    return division;
  }
  Steps steps;
  const Operand is_divisor = steps.temporary(other.tensor()->shape(), ACL_BOOL);
  steps.add(plan_copy(*other.tensor(), is_divisor));
  steps.add({.run = [slot = is_divisor.slot, count = is_divisor.count()](const Task& task) {
    const std::byte* flags = task.data(slot);
    if (const void* zero = count > 0 ? std::memchr(flags, 0, count) : nullptr) {
      refuse("element {} of other is 0, but integers cannot be divided by 0",
             static_cast<const std::byte*>(zero) - flags);
    }
  }});
  steps.add(std::move(division));
  return steps.finish();
}

}  // namespace

Work plan_round_decimals(const Operand& self, int64_t decimals, Output out) {
  const bool is_whole = category_of(self.dtype) < Category::kFloat;
  if (is_whole && decimals < 0) {
    refuse("decimals is {}, but must be at least 0 for {}", decimals, name_of(self.dtype));
  }
  if (is_whole || decimals == 0) return map(FOOTHILL_FORMULA(Round), {self}, {out});
  const Scalar power = scalar_of(std::pow(10.0, std::abs(static_cast<double>(decimals))));
  return decimals > 0 ? map(FOOTHILL_FORMULA(RoundToFraction), {self, power}, {out})
                      : map(FOOTHILL_FORMULA(RoundToMultiple), {self, power}, {out});
}

Work plan_div_mod(const Operand& self, const Input& other, int mode, Output out) {
  if (mode == 0) return plan_div(self, other, out);
  if (mode == 1) return map_division(FOOTHILL_FORMULA(TruncDivide), self, other, out);
  if (mode == 2) return map_division(FOOTHILL_FORMULA(FloorDivide), self, other, out);
  refuse("mode is {}, but must be 0 (no rounding), 1 (toward zero) or 2 (down)", mode);
}

Work plan_floor_divide(const Operand& self, const Input& other, Output out) {
  return map_division(FOOTHILL_FORMULA(FloorDivide), self, other, out);
}

Work plan_remainder_tensor_tensor(const Input& self, const Input& other, Output out) {
  return map_division(FOOTHILL_FORMULA(Remainder), self, other, out);
}

Work plan_fmod_tensor(const Operand& self, const Input& other, Output out) {
  return map_division(FOOTHILL_FORMULA(Fmod), self, other, out);
}

}  // namespace foothill
#endif
