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
inline bool equals(double x, double y) { return x == y; }

HWY_INLINE LaneMask is_nan(Lanes x) { return hn::IsNaN(x.raw); }
template <class T>
bool is_nan(T x) {
  return std::is_floating_point_v<T> && std::isnan(x);
}

HWY_INLINE LaneMask either(LaneMask one, LaneMask other) { return hn::Or(one, other); }
inline bool either(bool one, bool other) { return one || other; }
HWY_INLINE LaneMask both(LaneMask one, LaneMask other) { return hn::And(one, other); }
inline bool both(bool one, bool other) { return one && other; }

// In place of `?:`. Both sides are computed.
HWY_INLINE Lanes select(LaneMask condition, Lanes yes, Lanes no) {
  return hn::IfThenElse(condition, yes.raw, no.raw);
}
template <class T>
T select(bool condition, T yes, T no) {
  return condition ? yes : no;
}

// These give y if the two are equal, or if either is NaN.
template <class T>
HWY_INLINE T larger(T x, T y) {
  return select(x > y, x, y);
}
template <class T>
HWY_INLINE T smaller(T x, T y) {
  return select(x < y, x, y);
}
#if HWY_TARGET != HWY_SCALAR && HWY_ARCH_X86
HWY_INLINE Lanes larger(Lanes x, Lanes y) { return hn::Max(x.raw, y.raw); }
HWY_INLINE Lanes smaller(Lanes x, Lanes y) { return hn::Min(x.raw, y.raw); }
#endif

// x * y + z, rounded once where the target can.
HWY_INLINE Lanes mul_add(Lanes x, Lanes y, Lanes z) { return hn::MulAdd(x.raw, y.raw, z.raw); }
inline double mul_add(double x, double y, double z) { return x * y + z; }

HWY_INLINE Lanes at_least(float lowest, Lanes x) { return at_least(lowest, x.raw); }
inline double at_least(float lowest, double x) { return x < lowest ? lowest : x; }

HWY_INLINE Lanes at_most(float highest, Lanes x) { return smaller(Lanes(highest), x); }
inline double at_most(float highest, double x) { return x > highest ? highest : x; }

// The highest power comes first.
template <size_t kTerms>
HWY_INLINE Lanes polynomial(Lanes x, const float (&terms)[kTerms]) {
  Lanes sum = terms[0];
#pragma GCC unroll 16
  for (size_t i = 1; i < kTerms; ++i) sum = mul_add(sum, x, terms[i]);
  return sum;
}

using ByLane = float (*)(float, float);

[[gnu::cold]] inline HWY_NOINLINE void repair_lanes(float (&lanes)[4][kLanes], ByLane exact) {
  auto& [is_right, results, x, y] = lanes;
  for (size_t i = 0; i < kLanes; ++i) {
    if (is_right[i] == 0) results[i] = exact(x[i], y[i]);
  }
}

// `result` where it is right. The other lanes are rare, and go to the C library.
HWY_INLINE Lanes repaired(LaneMask is_right, Lanes result, ByLane exact, Lanes x, Lanes y = 0) {
  if (HWY_LIKELY(hn::AllTrue(Floats(), is_right))) return result;
  float lanes[4][kLanes];
  hn::StoreU(select(is_right, 1, 0).raw, Floats(), lanes[0]);
  hn::StoreU(result.raw, Floats(), lanes[1]);
  hn::StoreU(x.raw, Floats(), lanes[2]);
  hn::StoreU(y.raw, Floats(), lanes[3]);
  repair_lanes(lanes, exact);
  return hn::LoadU(Floats(), lanes[1]);
}

using std::abs, std::copysign, std::cos, std::erf, std::exp, std::expm1, std::floor, std::log,
    std::log1p, std::sin, std::sqrt, std::tanh;

HWY_INLINE Lanes abs(Lanes x) { return hn::Abs(x.raw); }
HWY_INLINE Lanes copysign(Lanes size, Lanes sign) { return hn::CopySign(size.raw, sign.raw); }
HWY_INLINE Lanes floor(Lanes x) { return hn::Floor(x.raw); }
HWY_INLINE Lanes sqrt(Lanes x) { return hn::Sqrt(x.raw); }
HWY_INLINE Lanes exp(Lanes x) { return exp(x.raw); }

// (e^x - 1) / 2, for x from -20 to 89.
HWY_INLINE Lanes half_expm1(Lanes x) {
  constexpr float kRounder = 0x1.8p23F + 126;  // It leaves the exponent field of 2^(n - 1).
  const Lanes rounded = mul_add(x, std::numbers::log2e, kRounder);
  const Lanes n = rounded - kRounder;
  const Lanes r = mul_add(n, -0x1.7f7d1cp-20F, mul_add(n, -0x1.62e4p-1F, x));
  // For |r| <= ln 2 / 2, the relative error is 1.4e-8.
  const Lanes near = mul_add(
      r * r, polynomial(r, {0.0013870283F, 0.008366253F, 0.04166744F, 0.16666546F, 0.49999997F}),
      r);
  const Lanes scale = with_exponent_field(hn::BitCast(Bits(), rounded.raw));
  return mul_add(scale, near, scale - 0.5);
}

HWY_INLINE Lanes expm1(Lanes x) {
  return select(abs(x) < 0x1p-25, x, 2 * half_expm1(at_most(89, at_least(-20, x))));
}

HWY_INLINE Lanes tanh(Lanes x) {
  const Lanes half = half_expm1(2 * at_most(10, abs(x)));
  return select(abs(x) < 0x1p-13, x, hn::CopySignToAbs((half / (half + 1)).raw, x.raw));
}

// A positive normal number as `fraction` times 2^`octaves`, with a fraction from 2/3 to 4/3.
struct Octaves {
  HWY_INLINE explicit Octaves(Lanes x) {
    const VBits given = hn::BitCast(Bits(), x.raw);
    const VInt whole = hn::ShiftRight<kFloatMantissaBits>(
        hn::BitCast(Ints(), given - hn::BitCast(Bits(), all(2.0F / 3))));
    octaves = hn::ConvertTo(Floats(), whole);
    fraction = hn::BitCast(Floats(),
                           given - hn::ShiftLeft<kFloatMantissaBits>(hn::BitCast(Bits(), whole)));
  }

  Lanes octaves = 0;
  Lanes fraction = 0;
};

constexpr float kInfinite = std::numeric_limits<float>::infinity();
constexpr float kNotANumber = std::numeric_limits<float>::quiet_NaN();

HWY_INLINE LaneMask is_positive_normal(Lanes x) {
  return both(x >= std::numeric_limits<float>::min(), x < kInfinite);
}

// A logarithm of x is `octaves` times that of 2, plus `rest` times that of e.
struct SplitLogarithm {
  HWY_INLINE explicit SplitLogarithm(Lanes x) {
    const bool is_usual = hn::AllTrue(Floats(), is_positive_normal(x));
    const LaneMask is_tiny = x < std::numeric_limits<float>::min();
    const Octaves split(HWY_LIKELY(is_usual) ? x : x * select(is_tiny, 0x1p23, 1));
    const Lanes f = split.fraction - 1;
    // For |f| <= 1/3, the relative error is 4.7e-9.
    rest = mul_add(f * f,
                   polynomial(f, {-0.1288907F, 0.13986897F, -0.12184893F, 0.14005306F, -0.16680439F,
                                  0.20010446F, -0.24999799F, 0.33333215F, -0.5F}),
                   f);
    octaves = split.octaves;
    if (HWY_LIKELY(is_usual)) return;
    const Lanes at_ends = select(equals(x, 0), -kInfinite, select(x > 0, x, kNotANumber));
    octaves = select(both(x > 0, x < kInfinite), octaves - select(is_tiny, 23, 0), at_ends);
  }

  Lanes octaves = 0;
  Lanes rest = 0;
};

HWY_INLINE Lanes log(Lanes x) {
  const SplitLogarithm split(x);
  return mul_add(split.octaves, std::numbers::ln2, split.rest);
}

HWY_INLINE Lanes log1p(Lanes x) {
  // The second term undoes the rounding of the sum. It is NaN at either end.
  const Lanes sum = 1 + x;
  const Lanes lost = (x - (sum - 1)) / sum;
  return select(equals(sum, 1), x, log(sum) + select(abs(lost) < 1, lost, 0));
}

// Highway's sine and cosine hold up to here.
HWY_INLINE LaneMask is_fast_angle(Lanes x) { return abs(x) <= 39000; }

HWY_INLINE Lanes sin(Lanes x) {
  // Highway's loses the sign of a zero.
  const Lanes fast = hn::Sin(Floats(), select(is_fast_angle(x), x, 0).raw);
  return repaired(
      is_fast_angle(x), select(equals(x, 0), x, fast),
      [](float angle, float /*none*/) { return std::sin(angle); }, x);
}
HWY_INLINE Lanes cos(Lanes x) {
  return repaired(
      is_fast_angle(x), hn::Cos(Floats(), select(is_fast_angle(x), x, 0).raw),
      [](float angle, float /*none*/) { return std::cos(angle); }, x);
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
  return at_least(0, x) + log1p(Lanes(exp_of_small((-abs(x)).raw)));
}
inline double softplus(double x) { return at_least(0, x) + std::log1p(std::exp(-std::abs(x))); }

// The chance that a standard normal variable is below x.
HWY_INLINE Lanes normal_distribution(Lanes x) {
  // The tail over exp(-x^2 / 2), as a minimax polynomial in t with a relative error of 6.3e-8.
  const Lanes t = 1 / mul_add(abs(x), 0.25, 1);
  const Lanes ratio =
      polynomial(t, {0.025176978F, -0.15012076F, 0.29049003F, -0.19923674F, 0.19715F, 0.034935027F,
                     0.10321955F, 0.09859304F, 0.099792846F});
  const Lanes tail = ratio * t * Lanes(exp_of_small((x * x * -0.5).raw));
  return select(x > 0, 1 - tail, tail);
}
inline double normal_distribution(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

HWY_INLINE Lanes erf(Lanes x) {
  // Each fit has a relative error below 1e-8. The second is of ln(1 - erf x).
  const Lanes excess = polynomial(x * x, {7.8069745e-05F, -0.0007997865F, 0.0051871627F,
                                          -0.026853347F, 0.11283579F, -0.37612626F, 0.12837917F});
  const Lanes power =
      polynomial(at_most(4, abs(x)) - 1, {8.266885e-05F, -0.0014575361F, 0.0094280755F,
                                          -0.041252423F, -0.84317356F, -2.6389627F, -1.8496056F});
  const Lanes far = 1 - Lanes(exp_of_small(power.raw));
  return select(abs(x) < 1, mul_add(x, excess, x), hn::CopySignToAbs(far.raw, x.raw));
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
