// The rarer circular and hyperbolic functions, and complex numbers from their parts.
#include <cmath>
#include <numbers>

#include "loops/elementwise/library_formula.h"
#include "loops/elementwise/vector_formula.h"
#include "ops/trigonometry/plans.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/trigonometry/formulas.cc"
#include <hwy/foreach_target.h>

#include "loops/elementwise/vector_formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

using std::acos, std::asin, std::atan, std::atanh, std::cosh, std::sinh, std::tan;
using std::numbers::pi;

HWY_INLINE Lanes tan(Lanes x) { return sin(x) / cos(x); }

// The arcsine of |x| up to 1/2. Beyond that it is half of the arccosine.
HWY_INLINE Lanes reduced_arcsine(Lanes x) {
  const LaneMask is_near = abs(x) <= 0.5;
  const Lanes square = select(is_near, x * x, (1 - abs(x)) * 0.5);
  const Lanes sine = select(is_near, abs(x), sqrt(square));
  // The relative error is 5e-9.
  return mul_add(
      sine * square,
      polynomial(square, {0.042210512F, 0.024152815F, 0.04547591F, 0.07495253F, 0.16666754F}),
      sine);
}

HWY_INLINE Lanes asin(Lanes x) {
  const Lanes angle = reduced_arcsine(x);
  return copysign(select(abs(x) <= 0.5, angle, mul_add(angle, -2, pi / 2)), x);
}

HWY_INLINE Lanes acos(Lanes x) {
  const Lanes angle = copysign(reduced_arcsine(x), x);
  return select(abs(x) <= 0.5, pi / 2 - angle, mul_add(angle, 2, select(x < 0, pi, 0)));
}

HWY_INLINE Lanes atan(Lanes x) {
  const LaneMask is_far = abs(x) > 1;
  const Lanes slope = select(is_far, 1 / abs(x), abs(x));
  // The relative error is 2e-8.
  const Lanes rest =
      polynomial(slope * slope, {0.0029751607F, -0.016583594F, 0.043557726F, -0.07580963F,
                                 0.1067914F, -0.14214267F, 0.19994146F, -0.33333167F});
  const Lanes angle = mul_add(slope * slope * slope, rest, slope);
  return copysign(select(is_far, pi / 2 - angle, angle), x);
}

// Beyond this the exponential overflows, a little before its half does.
constexpr float kLargestPower = 88;

HWY_INLINE Lanes sinh(Lanes x) {
  const Lanes grown = expm1(abs(x));
  const Lanes size = select(abs(x) < 0x1p-13, x, (grown + grown / (grown + 1)) * 0.5);
  return repaired(
      abs(x) < kLargestPower, copysign(size, x),
      [](float value, float /*none*/) { return std::sinh(value); }, x);
}

HWY_INLINE Lanes cosh(Lanes x) {
  const Lanes grown = exp(abs(x));
  return repaired(
      abs(x) < kLargestPower, mul_add(grown, 0.5, 0.5 / grown),
      [](float value, float /*none*/) { return std::cosh(value); }, x);
}

HWY_INLINE Lanes atanh(Lanes x) { return copysign(log1p(2 * abs(x) / (1 - abs(x))) * 0.5, x); }

using InVectorsOrByLibrary = OnFloatsAnd<Complex128>;

struct Tan : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    return tan(x);
  }
};

struct Asin : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    return asin(x);
  }
};

struct Acos : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    return acos(x);
  }
};

struct Atan : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    return atan(x);
  }
};

struct Sinh : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    return sinh(x);
  }
};

struct Cosh : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    return cosh(x);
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

struct Atanh : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    return atanh(x);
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
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "ops/trigonometry/formula_plans.h"
#endif
