// Rounding, and division with a whole quotient.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "loops/elementwise/copy.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "opbase/steps.h"
#include "ops/arithmetic/plans.h"
#include "ops/rounding/plans.h"
#include "runtime/task.h"

namespace foothill {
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
struct Division : OnWholeOrFloat {
  static constexpr double kNanoseconds = 8;
};

struct TruncDivide : Division {
  template <class T>
  T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      return y == 0 || y == -1 ? x * y : x / y;
    } else {
      return std::trunc(x / y);
    }
  }
};

struct Fmod : Division {
  template <class T>
  T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      return y == 0 || y == -1 ? 0 : x % y;
    } else {
      return std::fmod(x, y);
    }
  }
};

// Whether the truncated quotient that leaves `rest` is above the exact one.
template <class T>
bool was_rounded_up(T rest, T divisor) {
  return rest != 0 && (rest < 0) != (divisor < 0);
}

struct Remainder : Division {
  template <class T>
  T operator()(T x, T y) const {
    const T rest = Fmod()(x, y);
    return was_rounded_up(rest, y) ? rest + y : rest;
  }
};

struct FloorDivide : Division {
  template <class T>
  T operator()(T x, T y) const {
    const T rest = Fmod()(x, y);
    const T excess = was_rounded_up(rest, y) ? 1 : 0;
    if constexpr (std::is_integral_v<T>) {
      return TruncDivide()(x, y) - excess;
    } else {
      // The floor of x / y would be too high where that division rounds up to a whole number.
      const T nearly = (x - rest) / y - excess;
      if (y == 0) return x / y;
      if (nearly == 0) return std::copysign(T{0}, x / y);
      const T below = std::floor(nearly);
      return nearly - below > T{0.5} ? below + 1 : below;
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

// Integers have no result for a divisor of 0, so the task fails before it writes anything.
template <class F>
Work map_division(const Input& self, const Input& other, Output out) {
  Work division = map<F>({self, other}, {out});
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
    if (const auto place = std::find(flags, flags + count, std::byte{0}) - flags; place < count) {
      refuse("element {} of other is 0, but integers cannot be divided by 0", place);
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
  if (is_whole || decimals == 0) return map<Round>({self}, {out});
  const Scalar power = scalar_of(std::pow(10.0, std::abs(static_cast<double>(decimals))));
  return decimals > 0 ? map<RoundToFraction>({self, power}, {out})
                      : map<RoundToMultiple>({self, power}, {out});
}

Work plan_div_mod(const Operand& self, const Input& other, int mode, Output out) {
  if (mode == 0) return plan_div(self, other, out);
  if (mode == 1) return map_division<TruncDivide>(self, other, out);
  if (mode == 2) return map_division<FloorDivide>(self, other, out);
  refuse("mode is {}, but must be 0 (no rounding), 1 (toward zero) or 2 (down)", mode);
}

Work plan_floor_divide(const Operand& self, const Input& other, Output out) {
  return map_division<FloorDivide>(self, other, out);
}

Work plan_remainder_tensor_tensor(const Input& self, const Input& other, Output out) {
  return map_division<Remainder>(self, other, out);
}

Work plan_fmod_tensor(const Operand& self, const Input& other, Output out) {
  return map_division<Fmod>(self, other, out);
}

}  // namespace foothill

#include "ops/rounding/formula_plans.h"
