// The rarer logarithms and exponentials, and the relatives of the error function.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "loops/elementwise/library_formula.h"
#include "ops/special/plans.h"

namespace foothill {
namespace {

using std::expm1, std::log1p, std::numbers::ln2;

Complex128 log1p(Complex128 x) {
  // The last factor undoes the rounding of the sum.
  const Complex128 sum = 1.0 + x;
  if (sum == 1.0) return x;
  return sum - 1.0 == x ? std::log(sum) : std::log(sum) * (x / (sum - 1.0));
}

Complex128 expm1(Complex128 x) {
  const double half_sine = std::sin(x.imag() / 2);
  return {expm1(x.real()) * std::cos(x.imag()) - 2 * half_sine * half_sine,
          std::exp(x.real()) * std::sin(x.imag())};
}

struct Log2 : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      return std::log(x) / ln2;
    } else {
      return std::log2(x);
    }
  }
};

struct Log10 : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    return std::log10(x);
  }
};

struct Log1p : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    return log1p(x);
  }
};

struct Exp2 : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      return std::exp(x * ln2);
    } else {
      return std::exp2(x);
    }
  }
};

struct Expm1 : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    return expm1(x);
  }
};

// The logarithm of a sum of two powers, in the base whose natural logarithm is `unit`.
template <class T>
T log_of_sum(T x, T y, double unit) {
  if (x == y && std::isinf(std::real(x))) return x;
  if (std::real(x) < std::real(y)) std::swap(x, y);
  return x + log1p(std::exp((y - x) * static_cast<T>(unit))) / static_cast<T>(unit);
}

struct LogAddExp : AnyByLibrary {
  template <class T>
  T operator()(T x, T y) const {
    return log_of_sum(x, y, 1);
  }
};

struct LogAddExp2 : RealByLibrary {
  template <class T>
  T operator()(T x, T y) const {
    return log_of_sum(x, y, ln2);
  }
};

struct XLogY : RealByLibrary {
  template <class T>
  T operator()(T x, T y) const {
    return x == 0 && !std::isnan(y) ? 0 : x * std::log(y);
  }
};

// A negative eps means that x is not clamped.
struct Logit : RealByLibrary {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T eps) const {
    const T p = eps < 0 ? x : x < eps ? eps : std::min(x, 1 - eps);
    return std::log(p / (1 - p));
  }
};

struct LogitGrad : RealByLibrary {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T gradient, T eps) const {
    const T margin = std::max(eps, T{0});
    if (x < margin || x > 1 - margin) return eps < 0 ? std::numeric_limits<T>::quiet_NaN() : 0;
    return gradient / std::abs(x * (1 - x));
  }
};

struct Erfc : RealByLibrary {
  template <class T>
  T operator()(T x) const {
    return std::erfc(x);
  }
};

struct Erfinv : RealByLibrary {
  static constexpr double kNanoseconds = 100;
  template <class T>
  T operator()(T x) const {
    const double y = std::abs(x);
    if (!(y < 1))
      return y == 1 ? x * std::numeric_limits<T>::infinity() : std::numeric_limits<T>::quiet_NaN();
    // Winitzki's approximation has about three digits, and each of Halley's steps triples them.
    constexpr double kShape = 0.147;
    const double logarithm = log1p(-y * y);
    const double middle = 2 / (std::numbers::pi * kShape) + logarithm / 2;
    double root = std::sqrt(std::sqrt(middle * middle - logarithm / kShape) - middle);
    for (int steps = std::is_same_v<T, float> ? 2 : 3; steps > 0; --steps) {
      const double excess = y > 0.5 ? (1 - y) - std::erfc(root) : std::erf(root) - y;
      root -= excess / (2 * std::numbers::inv_sqrtpi * std::exp(-root * root) + root * excess);
    }
    return std::copysign(static_cast<T>(root), x);
  }
};

}  // namespace
}  // namespace foothill

#include "ops/special/formula_plans.h"
