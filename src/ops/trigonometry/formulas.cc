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

using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::cosh,
    std::sinh, std::tan;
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

// For a slope from 0 to 1. The relative error is 2e-8.
HWY_INLINE Lanes reduced_arctangent(Lanes slope) {
  const Lanes rest =
      polynomial(slope * slope, {0.0029751607F, -0.016583594F, 0.043557726F, -0.07580963F,
                                 0.1067914F, -0.14214267F, 0.19994146F, -0.33333167F});
  return mul_add(slope * slope * slope, rest, slope);
}

HWY_INLINE Lanes atan(Lanes x) {
  const LaneMask is_far = abs(x) > 1;
  const Lanes angle = reduced_arctangent(select(is_far, 1 / abs(x), abs(x)));
  return copysign(select(is_far, pi / 2 - angle, angle), x);
}

HWY_INLINE Lanes atan2(Lanes y, Lanes x) {
  const LaneMask is_steep = abs(y) > abs(x);
  const Lanes slope = abs(select(is_steep, x, y) / select(is_steep, y, x));
  // Two zeros or two infinities have no quotient.
  const Lanes angle =
      reduced_arctangent(select(equals(abs(x), abs(y)), select(equals(x, 0), 0, 1), slope));
  const Lanes acute = select(is_steep, pi / 2 - angle, angle);
  return copysign(select(copysign(1, x) < 0, pi - acute, acute), y);
}

// sin(pi x), whose angle is reduced exactly.
HWY_INLINE Lanes sine_of_half_turns(Lanes x) {
  const Lanes whole = hn::Round(x.raw);
  const Lanes sine = hn::Sin(Floats(), (select(abs(x) < kInfinite, x - whole, 0) * pi).raw);
  return select(equals(floor(whole * 0.5) * 2, whole), sine, -sine);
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

// Below this a square does not overflow.
constexpr float kLargestRoot = 0x1p63;

HWY_INLINE Lanes asinh(Lanes x) {
  const Lanes size = log1p(abs(x) + x * x / (1 + sqrt(mul_add(x, x, 1))));
  return repaired(
      abs(x) < kLargestRoot, copysign(size, x),
      [](float value, float /*none*/) { return std::asinh(value); }, x);
}

HWY_INLINE Lanes acosh(Lanes x) {
  const Lanes size = log1p((x - 1) + sqrt((x - 1) * (x + 1)));
  return repaired(
      x < kLargestRoot, select(x < 1, kNotANumber, size),
      [](float value, float /*none*/) { return std::acosh(value); }, x);
}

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

struct Asinh : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    return asinh(x);
  }
};

struct Acosh : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    return acosh(x);
  }
};

struct Atanh : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    return atanh(x);
  }
};

struct Sinc : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    if constexpr (std::is_same_v<T, Lanes>) {
      const T ratio = sine_of_half_turns(x) / (x * pi);
      return select(abs(x) < 0x1p-14, 1, select(abs(x) < kInfinite, ratio, kNotANumber));
    } else {
      return x == T{0} ? T{1} : std::sin(x * pi) / (x * pi);
    }
  }
};

struct Atan2 : OnFloats {
  template <class T>
  T operator()(T y, T x) const {
    return atan2(y, x);
  }
};

struct Angle : InVectorsOrByLibrary {
  template <class T>
  auto operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      return std::arg(x);
    } else {
      return select(is_nan(x), x, select(x < 0, T(pi), T(0)));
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
