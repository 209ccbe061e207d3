// The rarer circular and hyperbolic functions, and complex numbers from their parts.
#include <cmath>
#include <numbers>

#include "loops/elementwise/library_formula.h"
#include "ops/trigonometry/plans.h"

namespace foothill {
namespace {

struct Tan : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    return std::tan(x);
  }
};

struct Asin : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    return std::asin(x);
  }
};

struct Acos : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    return std::acos(x);
  }
};

struct Atan : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    return std::atan(x);
  }
};

struct Sinh : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    return std::sinh(x);
  }
};

struct Cosh : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    return std::cosh(x);
  }
};

struct Asinh : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    return std::asinh(x);
  }
};

struct Acosh : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    return std::acosh(x);
  }
};

struct Atanh : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    return std::atanh(x);
  }
};

struct Sinc : AnyByLibrary {
  template <class T>
  T operator()(T x) const {
    const auto angle = x * std::numbers::pi;
    return x == T{0} ? T{1} : static_cast<T>(std::sin(angle) / angle);
  }
};

struct Atan2 : RealByLibrary {
  template <class T>
  T operator()(T y, T x) const {
    return std::atan2(y, x);
  }
};

struct Angle : AnyByLibrary {
  template <class T>
  auto operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      return std::arg(x);
    } else {
      return std::isnan(x) ? x : x < 0 ? std::numbers::pi_v<T> : T{0};
    }
  }
};

struct Complex : ComputesIn<float, double> {
  template <class T>
  std::complex<T> operator()(T real, T imaginary) const {
    return {real, imaginary};
  }
};

struct Polar : RealByLibrary {
  template <class T>
  std::complex<T> operator()(T magnitude, T angle) const {
    return {magnitude * std::cos(angle), magnitude * std::sin(angle)};
  }
};

}  // namespace
}  // namespace foothill

#include "ops/trigonometry/formula_plans.h"
