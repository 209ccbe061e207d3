// Arithmetic on every kind of number. Integers wrap.
#include <cmath>

#include "loops/elementwise/formula_kernels.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "ops/arithmetic/plans.h"

namespace foothill {
namespace {

struct Abs : OnNumbers {
  template <class T>
  auto operator()(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(x <= 0 ? -x : x);
    } else {
      return std::abs(x);
    }
  }
};

struct Neg : OnNumbers {
  template <class T>
  T operator()(T x) const {
    return -x;
  }
};

struct Sign : OnReals {
  template <class T>
  T operator()(T x) const {
    return (x > T{0} ? T{1} : T{0}) - (T{0} > x ? T{1} : T{0});
  }
};

// A NaN in the bound or in x gives NaN.
struct ClampMin : OnReals {
  template <class T>
  T operator()(T x, T min) const {
    return x > min || std::isnan(x) ? x : min;
  }
};

struct ClampMax : OnReals {
  template <class T>
  T operator()(T x, T max) const {
    return x < max || std::isnan(x) ? x : max;
  }
};

struct Clamp : OnReals {
  template <class T>
  T operator()(T x, T min, T max) const {
    // GCC does not vectorise ClampMax of ClampMin.
    const T raised = x <= min ? min : x;
    const T limited = raised >= max ? max : raised;
    return std::isunordered(min, max) ? min + max : limited;
  }
};

// A real alpha must not mix the parts of a complex number, as 0 times infinity would.
template <class T>
T times_alpha(T alpha, T x) {
  if constexpr (kIsComplex<T>) {
    if (alpha.imag() == 0) return alpha.real() * x;
  }
  return alpha * x;
}

struct Add : OnNumbers {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T y, T alpha) const {
    return x + times_alpha(alpha, y);
  }
};

struct Sub : OnNumbers {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T y, T alpha) const {
    return x - times_alpha(alpha, y);
  }
};

struct Mul : OnNumbers {
  template <class T>
  T operator()(T x, T y) const {
    return x * y;
  }
};

struct Div : ComputesIn<float, double, Complex64, Complex128> {
  template <class T>
  T operator()(T x, T y) const {
    return x / y;
  }
};

int64_t power(int64_t base, int64_t exponent) {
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

// COMPLEX64 is computed in COMPLEX128, since the rounding of a logarithm grows with the exponent.
struct Pow : ComputesIn<int64_t, float, double, Complex128> {
  static constexpr double kNanoseconds = 10;
  template <class T>
  T operator()(T base, T exponent) const {
    return power(base, exponent);
  }
};

Scalar checked_alpha(const Scalar& alpha, const Operand& self, const Input& other) {
  const aclDataType common = promoted(std::array<Input, 2>{self, other});
  if (category_of(common) != Category::kComplex) require_real("alpha", alpha, common);
  if (category_of(common) >= Category::kFloat) return alpha;
  // Clients pass 1 as a FLOAT whatever the tensors are.
  const auto real = value_of<double>(alpha);
  if (category_of(alpha.dtype) >= Category::kFloat &&
      static_cast<double>(value_of<int64_t>(alpha)) != real) {
    refuse("alpha is {}, but must be a whole number for {} operands", real, name_of(common));
  }
  return common == ACL_BOOL ? converted(alpha, ACL_BOOL) : alpha;
}

// -1 if the whole number `bound` is below every value of `dtype`, 1 if above them, and otherwise 0.
int side_of(aclDataType dtype, const Scalar& bound) {
  const bool is_negative = value_of<double>(bound) < 0;
  const Scalar held = converted(bound, dtype);
  const bool fits = value_of<int64_t>(held) == value_of<int64_t>(bound) &&
                    (value_of<double>(held) < 0) == is_negative;
  return fits ? 0 : is_negative ? -1 : 1;
}

// Fails if every result would be a bound that the integer type cannot hold.
void require_range_within(aclDataType dtype, const Scalar* min, const Scalar* max) {
  const int side_of_max = max != nullptr ? side_of(dtype, *max) : 1;
  if (side_of_max < 0) {
    refuse("max is {}, which is below every {}", value_of<int64_t>(*max), name_of(dtype));
  }
  if (side_of_max > 0 && min != nullptr && side_of(dtype, *min) > 0) {
    refuse("min is {}, which is above every {}", static_cast<uint64_t>(value_of<int64_t>(*min)),
           name_of(dtype));
  }
}

}  // namespace

Work plan_add(const Operand& self, const Input& other, const Scalar& alpha, Output out) {
  return map<Add>({self, other, checked_alpha(alpha, self, other)}, {out});
}

Work plan_sub(const Operand& self, const Input& other, const Scalar& alpha, Output out) {
  return map<Sub>({self, other, checked_alpha(alpha, self, other)}, {out});
}

Work plan_clamp(const Operand& self, const Scalar* min, const Scalar* max, Output out) {
  if (min == nullptr && max == nullptr) refuse("min and max are both null, but one must be given");
  Promotion promotion;
  promotion.add(self);
  for (const Scalar* bound : {min, max}) {
    if (bound != nullptr) promotion.add(*bound);
  }
  const aclDataType common = promotion.result();
  if (category_of(common) == Category::kInteger) require_range_within(common, min, max);
  if (max == nullptr) return map<ClampMin>({self, as_bound("min", *min, common)}, {out});
  if (min == nullptr) return map<ClampMax>({self, as_bound("max", *max, common)}, {out});
  return map<Clamp>({self, as_bound("min", *min, common), as_bound("max", *max, common)}, {out});
}

Work plan_clamp_min(const Operand& self, const Scalar& min, Output out) {
  return plan_clamp(self, &min, nullptr, out);
}

Work plan_clamp_max(const Operand& self, const Scalar& max, Output out) {
  return plan_clamp(self, nullptr, &max, out);
}

}  // namespace foothill

#include "ops/arithmetic/formula_plans.h"
