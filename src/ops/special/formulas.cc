// The rarer logarithms and exponentials, and the relatives of the error function.
#include <cmath>
#include <numbers>

#include "loops/elementwise/vector_formula.h"
#include "ops/special/plans.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/special/formulas.cc"
#include <hwy/foreach_target.h>

#include "loops/elementwise/vector_formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

using HWY_NAMESPACE::expm1, HWY_NAMESPACE::log1p;
using std::erfc, std::exp2, std::log10, std::log2, std::numbers::ln2;

HWY_INLINE Lanes log2(Lanes x) {
  const SplitLogarithm split(x);
  return mul_add(split.rest, std::numbers::log2e, split.octaves);
}

HWY_INLINE Lanes log10(Lanes x) {
  // The logarithm of 2 is in two parts, the first short enough that its product is exact.
  constexpr double kShort = 0x1.344p-2;
  const SplitLogarithm split(x);
  return mul_add(split.octaves, kShort,
                 mul_add(split.octaves, ln2 * std::numbers::log10e - kShort,
                         split.rest * std::numbers::log10e));
}

HWY_INLINE Lanes exp2(Lanes x) {
  constexpr float kRounder = 0x1.8p23F + 2 * 127;  // It leaves the sum of two exponent fields.
  const Lanes within = at_most(200, at_least(-200, x));
  const Lanes rounded = within + kRounder;
  const VBits fields = hn::BitCast(Bits(), rounded.raw);
  const VBits half = hn::ShiftRight<1>(fields);
  return exp_of_small(((within - (rounded - kRounder)) * ln2).raw) * with_exponent_field(half) *
         with_exponent_field(fields - half);
}

HWY_INLINE Lanes erfc(Lanes x) { return 2 * normal_distribution(x * -std::numbers::sqrt2); }

[[maybe_unused]] Complex128 log1p(Complex128 x) {
  // The last factor undoes the rounding of the sum.
  const Complex128 sum = 1.0 + x;
  if (sum == 1.0) return x;
  return sum - 1.0 == x ? std::log(sum) : std::log(sum) * (x / (sum - 1.0));
}

[[maybe_unused]] Complex128 expm1(Complex128 x) {
  const double half_sine = std::sin(x.imag() / 2);
  return {expm1(x.real()) * std::cos(x.imag()) - 2 * half_sine * half_sine,
          std::exp(x.real()) * std::sin(x.imag())};
}

using InVectorsOrByLibrary = OnFloatsAnd<Complex128>;

struct Log2 : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      return std::log(x) / ln2;
    } else {
      return log2(x);
    }
  }
};

struct Log10 : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    return log10(x);
  }
};

struct Log1p : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    return log1p(x);
  }
};

struct Exp2 : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      return std::exp(x * ln2);
    } else {
      return exp2(x);
    }
  }
};

struct Expm1 : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x) const {
    return expm1(x);
  }
};

// The logarithm of a sum of two powers, in the base whose natural logarithm is `unit`.
template <class T>
T log_of_sum(T x, T y, double unit) {
  if constexpr (kIsComplex<T>) {
    if (x == y && std::isinf(x.real())) return x;
    if (x.real() < y.real()) std::swap(x, y);
    return x + log1p(std::exp((y - x) * T(unit))) / T(unit);
  } else {
    // Equal infinities have no difference.
    const T gap = select(equals(x, y), T(0), abs(x - y));
    return larger(x, y) + log1p(exp(gap * -unit)) / unit;
  }
}

struct LogAddExp : InVectorsOrByLibrary {
  template <class T>
  T operator()(T x, T y) const {
    return log_of_sum(x, y, 1);
  }
};

struct LogAddExp2 : OnFloats {
  template <class T>
  T operator()(T x, T y) const {
    return log_of_sum(x, y, ln2);
  }
};

struct XLogY : OnFloats {
  template <class T>
  T operator()(T x, T y) const {
    return select(both(equals(x, 0), equals(y, y)), T(0), x * log(y));
  }
};

// A negative eps means that x is not clamped.
struct Logit : OnFloats {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T eps) const {
    const T p = select(eps < 0, x, select(x < eps, eps, smaller(1 - eps, x)));
    return log(p / (1 - p));
  }
};

struct LogitGrad : OnFloats {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T gradient, T eps) const {
    const T margin = at_least(0, eps);
    return select(either(x<margin, x> 1 - margin), select(eps < 0, T(kNotANumber), T(0)),
                  gradient / abs(x * (1 - x)));
  }
};

struct Erfc : OnFloats {
  template <class T>
  T operator()(T x) const {
    return erfc(x);
  }
};

// The result over x is a smooth function of the logarithm below, or far out of its root. Each fit
// has a relative error below 7e-8.
HWY_INLINE Lanes erfinv(Lanes x) {
  const Lanes depth = -log((1 - x) * (1 + x));
  const Lanes near = polynomial(
      depth - 2.5, {-8.263732e-09F, 2.803171e-08F, 4.6027216e-07F, -3.5217713e-06F, -4.9446357e-06F,
                    0.00021857038F, -0.0012527545F, -0.004177661F, 0.24664028F, 1.5014094F});
  const Lanes far = polynomial(
      sqrt(depth) - 3, {-0.00020678398F, 0.00010199577F, 0.0013616944F, -0.003674182F, 0.005731768F,
                        -0.007622558F, 0.009440629F, 1.0016742F, 2.8329768F});
  return x * select(depth < 5, near, select(equals(depth, kInfinite), depth, far));
}

[[maybe_unused]] double erfinv(double x) {
  const double y = std::abs(x);
  if (!(y < 1)) return y == 1 ? x * kInfinite : kNotANumber;
  // Winitzki's approximation has about three digits, and each of Halley's steps triples them.
  constexpr double kShape = 0.147;
  const double logarithm = log1p(-y * y);
  const double middle = 2 / (std::numbers::pi * kShape) + logarithm / 2;
  double root = std::sqrt(std::sqrt(middle * middle - logarithm / kShape) - middle);
  for (int step = 0; step < 3; ++step) {
    const double excess = y > 0.5 ? (1 - y) - std::erfc(root) : std::erf(root) - y;
    root -= excess / (2 * std::numbers::inv_sqrtpi * std::exp(-root * root) + root * excess);
  }
  return std::copysign(root, x);
}

struct Erfinv : OnFloats {
  static constexpr double kNanoseconds = 30;
  template <class T>
  T operator()(T x) const {
    return erfinv(x);
  }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "ops/special/formula_plans.h"
#endif
