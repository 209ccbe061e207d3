// Arithmetic on every kind of number. Integers wrap.
#include <cmath>

#include "loops/elementwise/vector_formula.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "ops/arithmetic/plans.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/arithmetic/formulas.cc"
#include <hwy/foreach_target.h>

#include "loops/elementwise/vector_formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

struct Abs : QuickOnNumbers {
  static constexpr bool kRounds = false;
  template <class T>
  auto operator()(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(x <= 0 ? -x : x);
    } else {
      return abs(x);
    }
  }
};

struct Neg : QuickOnNumbers {
  static constexpr bool kRounds = false;
  template <class T>
  T operator()(T x) const {
    return -x;
  }
};

struct Sign : OnRealsAnd<Complex128> {
  template <class T>
  T operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      return x == T{0} ? x : x / std::abs(x);
    } else {
      return (x > T{0} ? T{1} : T{0}) - (T{0} > x ? T{1} : T{0});
    }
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

struct Add : QuickOnNumbers {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T y, T alpha) const {
    return x + times_alpha(alpha, y);
  }
};

struct Sub : QuickOnNumbers {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T y, T alpha) const {
    return x - times_alpha(alpha, y);
  }
};

struct Mul : QuickOnRealsAnd<bool, Complex64, Complex128> {
  template <class T>
  T operator()(T x, T y) const {
    if constexpr (std::is_same_v<T, bool>) {
      return x && y;
    } else {
      return x * y;
    }
  }
};

struct Div : QuickOnFloatsAndComplex {
  template <class T>
  T operator()(T x, T y) const {
    return x / y;
  }
};

struct Addcmul : QuickOnNumbers {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T y, T z, T value) const {
    return x + times_alpha(value, y) * z;
  }
};

struct Addcdiv : QuickOnFloatsAndComplex {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T y, T z, T value) const {
    return x + times_alpha(value, y) / z;
  }
};

// It measures from the nearer end, so that the weights 0 and 1 give the ends exactly.
struct Lerp : QuickOnFloatsAndComplex {
  template <class T>
  T operator()(T start, T end, T weight) const {
    const auto is_near_start = abs(weight) < 0.5F;
    return select(is_near_start, start, end) +
           select(is_near_start, weight, weight - T(1)) * (end - start);
  }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "ops/arithmetic/formula_plans.h"

namespace foothill {
namespace {

// A factor takes no part in promotion, so the type of the operands must hold it.
Scalar checked_factor(const char* name, const Scalar& factor,
                      std::initializer_list<Input> operands) {
  const aclDataType common = promoted(operands);
  if (category_of(common) != Category::kComplex) require_real(name, factor, common);
  if (category_of(common) >= Category::kFloat) return factor;
  require_whole(name, factor, common);
  return common == ACL_BOOL ? converted(factor, ACL_BOOL) : factor;
}

}  // namespace

Work plan_add(const Input& self, const Input& other, const Scalar& alpha, Output out) {
  return map(FOOTHILL_FORMULA(Add), {self, other, checked_factor("alpha", alpha, {self, other})},
             {out});
}

Work plan_sub(const Operand& self, const Input& other, const Scalar& alpha, Output out) {
  return map(FOOTHILL_FORMULA(Sub), {self, other, checked_factor("alpha", alpha, {self, other})},
             {out});
}

Work plan_rsub(const Operand& self, const Input& other, const Scalar& alpha, Output out) {
  return map(FOOTHILL_FORMULA(Sub), {other, self, checked_factor("alpha", alpha, {self, other})},
             {out});
}

Work plan_addcmul(const Operand& self, const Operand& tensor1, const Operand& tensor2,
                  const Scalar& value, Output out) {
  const Scalar factor = checked_factor("value", value, {self, tensor1, tensor2});
  return map(FOOTHILL_FORMULA(Addcmul), {self, tensor1, tensor2, factor}, {out});
}

}  // namespace foothill
#endif
