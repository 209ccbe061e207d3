// A vector of float32 that a formula can use like one number. The functions here have the same
// names for it as for scalars, so one line serves both. Included once for each SIMD target.
//
// docs/operators/activations.md gives their accuracy. Each keeps NaN.
#if defined(FOOTHILL_KERNELS_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_LANES_INL_H_
#undef FOOTHILL_KERNELS_LANES_INL_H_
#else
#define FOOTHILL_KERNELS_LANES_INL_H_
#endif

#include "kernels/exp-inl.h"

#include <hwy/contrib/math/math-inl.h>

#include <cmath>
#include <complex>
#include <limits>
#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

struct Lanes {
  HWY_INLINE Lanes(VFloat values) : raw(values) {}
  HWY_INLINE Lanes(double constant) : raw(all(static_cast<float>(constant))) {}

  VFloat raw;
};

using LaneMask = hn::Mask<Floats>;

HWY_INLINE Lanes operator-(Lanes x) { return hn::Neg(x.raw); }
HWY_INLINE Lanes operator+(Lanes x, Lanes y) { return x.raw + y.raw; }
HWY_INLINE Lanes operator-(Lanes x, Lanes y) { return x.raw - y.raw; }
HWY_INLINE Lanes operator*(Lanes x, Lanes y) { return x.raw * y.raw; }
HWY_INLINE Lanes operator/(Lanes x, Lanes y) { return x.raw / y.raw; }
HWY_INLINE LaneMask operator<(Lanes x, Lanes y) { return x.raw < y.raw; }
HWY_INLINE LaneMask operator<=(Lanes x, Lanes y) { return x.raw <= y.raw; }
HWY_INLINE LaneMask operator>(Lanes x, Lanes y) { return x.raw > y.raw; }
HWY_INLINE LaneMask operator>=(Lanes x, Lanes y) { return x.raw >= y.raw; }
HWY_INLINE LaneMask equals(Lanes x, Lanes y) { return x.raw == y.raw; }

// In place of `?:`. Both sides are computed.
HWY_INLINE Lanes select(LaneMask condition, Lanes yes, Lanes no) {
  return hn::IfThenElse(condition, yes.raw, no.raw);
}
template <class T>
T select(bool condition, T yes, T no) {
  return condition ? yes : no;
}

// x * y + z, rounded once where the target can.
HWY_INLINE Lanes mul_add(Lanes x, Lanes y, Lanes z) { return hn::MulAdd(x.raw, y.raw, z.raw); }
inline double mul_add(double x, double y, double z) { return x * y + z; }

HWY_INLINE Lanes at_least(float lowest, Lanes x) { return at_least(lowest, x.raw); }
inline double at_least(float lowest, double x) { return x < lowest ? lowest : x; }

using std::abs, std::cos, std::erf, std::exp, std::expm1, std::log, std::log1p, std::sin, std::sqrt,
    std::tanh;

HWY_INLINE Lanes abs(Lanes x) { return hn::Abs(x.raw); }
HWY_INLINE Lanes sqrt(Lanes x) { return hn::Sqrt(x.raw); }
HWY_INLINE Lanes exp(Lanes x) { return exp(x.raw); }

HWY_INLINE Lanes expm1(Lanes x) {
  // Beyond 20, the 1 or the exponential is all that counts.
  const LaneMask is_near = abs(x) < 20;
  return select(is_near, hn::Expm1(Floats(), hn::IfThenElseZero(is_near, x.raw)), exp(x) - 1);
}

HWY_INLINE Lanes log(Lanes x) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const Lanes not_positive =
      select(equals(x, 0), -kInfinity, std::numeric_limits<float>::quiet_NaN());
  return select(x > 0, select(equals(x, kInfinity), x, hn::Log(Floats(), x.raw)), not_positive);
}

HWY_INLINE Lanes tanh(Lanes x) {
  const LaneMask is_nan = hn::IsNaN(x.raw);  // Highway's functions promise nothing for NaN.
  return select(is_nan, x, hn::Tanh(Floats(), hn::IfThenZeroElse(is_nan, x.raw)));
}

// Highway's sine and cosine hold up to here. Larger angles are rare, and go to the C library.
constexpr float kLargestFastAngle = 39000;

HWY_INLINE VFloat fast_angles(Lanes x) {
  return hn::IfThenElseZero(abs(x) <= kLargestFastAngle, x.raw);
}

HWY_INLINE Lanes repair_large_angles(Lanes x, VFloat result, float (*exact)(float)) {
  if (HWY_LIKELY(hn::AllTrue(Floats(), abs(x) <= kLargestFastAngle))) return result;
  float angles[kLanes];
  float results[kLanes];
  hn::StoreU(x.raw, Floats(), angles);
  hn::StoreU(result, Floats(), results);
  for (size_t i = 0; i < kLanes; ++i) {
    if (!(std::abs(angles[i]) <= kLargestFastAngle)) results[i] = exact(angles[i]);
  }
  return hn::LoadU(Floats(), results);
}

HWY_INLINE Lanes sin(Lanes x) {
  return repair_large_angles(x, hn::Sin(Floats(), fast_angles(x)), sinf);
}
HWY_INLINE Lanes cos(Lanes x) {
  return repair_large_angles(x, hn::Cos(Floats(), fast_angles(x)), cosf);
}

// 1 / (1 + e^-x)
HWY_INLINE Lanes sigmoid(Lanes x) {
  const Lanes small = exp_of_small((-abs(x)).raw);
  return select(x > 0, 1, small) / (1 + small);
}
template <class T>
T sigmoid(T x) {
  const bool is_positive = std::real(x) > 0;
  const T small = std::exp(is_positive ? -x : x);
  return (is_positive ? T(1) : small) / (T(1) + small);
}

// log(1 + e^x)
HWY_INLINE Lanes softplus(Lanes x) {
  return at_least(0, x) + Lanes(hn::Log1p(Floats(), exp_of_small((-abs(x)).raw)));
}
inline double softplus(double x) { return at_least(0, x) + std::log1p(std::exp(-std::abs(x))); }

// The chance that a standard normal variable is below x.
HWY_INLINE Lanes normal_distribution(Lanes x) {
  // The tail over exp(-x^2 / 2), as a minimax polynomial in t with a relative error of 6.3e-8.
  const Lanes t = 1 / mul_add(abs(x), 0.25, 1);
  Lanes ratio = 0.025176978F;
  for (const float term : {-0.15012076F, 0.29049003F, -0.19923674F, 0.19715F, 0.034935027F,
                           0.10321955F, 0.09859304F, 0.099792846F}) {
    ratio = mul_add(ratio, t, term);
  }
  const Lanes tail = ratio * t * Lanes(exp_of_small((x * x * -0.5).raw));
  return select(x > 0, 1 - tail, tail);
}
inline double normal_distribution(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

HWY_INLINE Lanes erf(Lanes x) {
  // Near 0 the distribution would cancel. There the Taylor series has a relative error of 2e-9.
  Lanes series = 1.0 / 685440;
  for (const double term :
       {-1.0 / 75600, 1.0 / 9360, -1.0 / 1320, 1.0 / 216, -1.0 / 42, 1.0 / 10, -1.0 / 3, 1.0}) {
    series = mul_add(series, x * x, term);
  }
  const Lanes far = 1 - 2 * normal_distribution(abs(x) * -std::numbers::sqrt2);
  return select(abs(x) < 0.75, series * (2 * std::numbers::inv_sqrtpi) * x,
                hn::CopySignToAbs(far.raw, x.raw));
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
