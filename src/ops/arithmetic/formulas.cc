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

using OnFractions = ComputesIn<float, double, Complex64, Complex128>;

struct Div : OnFractions {
  template <class T>
  T operator()(T x, T y) const {
    return x / y;
  }
};

struct Addcmul : OnNumbers {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T y, T z, T value) const {
    return x + times_alpha(value, y) * z;
  }
};

struct Addcdiv : OnFractions {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T y, T z, T value) const {
    return x + times_alpha(value, y) / z;
  }
};

// It measures from the nearer end, so that the weights 0 and 1 give the ends exactly.
struct Lerp : OnFractions {
  template <class T>
  T operator()(T start, T end, T weight) const {
    const bool is_near_start = std::abs(weight) < 0.5F;
    return (is_near_start ? start : end) + (is_near_start ? weight : weight - T{1}) * (end - start);
  }
};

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
  return map<Add>({self, other, checked_factor("alpha", alpha, {self, other})}, {out});
}

Work plan_sub(const Operand& self, const Input& other, const Scalar& alpha, Output out) {
  return map<Sub>({self, other, checked_factor("alpha", alpha, {self, other})}, {out});
}

Work plan_rsub(const Operand& self, const Input& other, const Scalar& alpha, Output out) {
  return map<Sub>({other, self, checked_factor("alpha", alpha, {self, other})}, {out});
}

Work plan_addcmul(const Operand& self, const Operand& tensor1, const Operand& tensor2,
                  const Scalar& value, Output out) {
  const Scalar factor = checked_factor("value", value, {self, tensor1, tensor2});
  return map<Addcmul>({self, tensor1, tensor2, factor}, {out});
}

}  // namespace foothill

#include "ops/arithmetic/formula_plans.h"
