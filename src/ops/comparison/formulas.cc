// Comparing, and choosing by the result.
#include <cmath>
#include <limits>

#include "loops/elementwise/formula_kernels.h"
#include "ops/comparison/plans.h"

namespace foothill {
namespace {

struct Equal : OnNumbers {
  static constexpr bool kCompares = true;
  template <class T>
  bool operator()(T x, T y) const {
    return x == y;
  }
};

struct Unequal : OnNumbers {
  static constexpr bool kCompares = true;
  template <class T>
  bool operator()(T x, T y) const {
    return x != y;
  }
};

struct Greater : OnReals {
  static constexpr bool kCompares = true;
  template <class T>
  bool operator()(T x, T y) const {
    return x > y;
  }
};

struct AtLeast : OnReals {
  static constexpr bool kCompares = true;
  template <class T>
  bool operator()(T x, T y) const {
    return x >= y;
  }
};

struct Where : OnNumbers {
  template <class T>
  T operator()(bool condition, T x, T y) const {
    return condition ? x : y;
  }
};

// An integer keeps its sign as a FLOAT, and stays finite.
using OnRealFloats = ComputesIn<float, double>;
using OnAnyFloats = ComputesIn<float, double, Complex128>;

struct IsFinite : OnAnyFloats {
  template <class T>
  bool operator()(T x) const {
    return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
  }
};

struct IsPosInf : OnRealFloats {
  template <class T>
  bool operator()(T x) const {
    return x == std::numeric_limits<T>::infinity();
  }
};

struct IsNegInf : OnRealFloats {
  template <class T>
  bool operator()(T x) const {
    return x == -std::numeric_limits<T>::infinity();
  }
};

struct Signbit : OnRealFloats {
  template <class T>
  bool operator()(T x) const {
    return std::copysign(T{1}, x) < 0;  // g++ 12 crashes on std::signbit for AVX-512.
  }
};

struct IsClose : OnAnyFloats {
  static constexpr int kAttributes = 3;
  template <class T>
  bool operator()(T x, T y, T rtol, T atol, bool equal_nan) const {
    const auto is_nan = [](T z) { return std::isunordered(std::real(z), std::imag(z)); };
    const auto distance = std::abs(x - y);
    return x == y || (equal_nan && is_nan(x) && is_nan(y)) ||
           (std::isfinite(distance) && distance <= std::real(atol) + std::abs(rtol * y));
  }
};

}  // namespace

Work plan_lt_tensor(const Operand& self, const Input& other, Output out) {
  return map<Greater>({other, self}, {out});
}

Work plan_le_tensor(const Operand& self, const Input& other, Output out) {
  return map<AtLeast>({other, self}, {out});
}

Work plan_is_close(const Operand& self, const Operand& other, double rtol, double atol,
                   bool equal_nan, Output out) {
  if (!(rtol >= 0)) refuse("rtol is {}, but must be at least 0", rtol);
  if (!(atol >= 0)) refuse("atol is {}, but must be at least 0", atol);
  return map<IsClose>({self, other, scalar_of(rtol), scalar_of(atol), scalar_of(equal_nan)}, {out});
}

}  // namespace foothill

#include "ops/comparison/formula_plans.h"
