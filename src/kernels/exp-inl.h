// The exponential. Highway's own loses NaN and takes half as long again. Included once for each
// SIMD target.
//
// Both functions are within 1.5 units in the last place, also where the result is subnormal, and
// keep NaN. tests/kernels/exp_test.cc holds them to that.
#if defined(FOOTHILL_KERNELS_EXP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_EXP_INL_H_
#undef FOOTHILL_KERNELS_EXP_INL_H_
#else
#define FOOTHILL_KERNELS_EXP_INL_H_
#endif

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

HWY_INLINE VFloat all(float value) { return hn::Set(Floats(), value); }

// The larger of the two, or x if that is NaN.
HWY_INLINE VFloat at_least(float lowest, VFloat x) {
#if HWY_TARGET == HWY_SCALAR || !HWY_ARCH_X86
  return hn::IfThenElse(x < all(lowest), all(lowest), x);
#else
  return hn::Max(all(lowest), x);  // x86 gives the second operand for NaN, but Arm the number.
#endif
}

// exp(x) * 2^kShift is `fraction` times 2 to the power of the integer in the low bits of `power`,
// less kBias.
template <int kShift, int kBias>
struct SplitExponential {
  HWY_INLINE explicit SplitExponential(VFloat x) {
    constexpr float kRounder = 0x1.8p23F + kBias;
    constexpr float kScale = std::bit_cast<float>(power_of_two_bits(kShift));
    const VFloat rounded = hn::MulAdd(x, all(0x1.715476p0F), all(kRounder));
    const VFloat n = rounded - all(kRounder);
    // ln 2 in two parts, the first short enough that its product with n is exact.
    const VFloat r = hn::NegMulAdd(n, all(0x1.7f7d1cp-20F), hn::NegMulAdd(n, all(0x1.62e4p-1F), x));
    // A minimax polynomial for |r| <= ln 2 / 2, with a relative error of 3.1e-9.
    fraction = all(0x1.6a2352p-10F * kScale);
    for (const float term :
         {0x1.123a6cp-7F, 0x1.5558f4p-5F, 0x1.55549p-3F, 0x1.fffffcp-2F, 1.0F, 1.0F}) {
      fraction = hn::MulAdd(fraction, r, all(term * kScale));
    }
    power = hn::BitCast(Bits(), rounded);
  }

  VFloat fraction;
  VBits power;
};

HWY_INLINE VFloat with_exponent_field(VBits field) {
  return hn::BitCast(Floats(), hn::ShiftLeft<kFloatMantissaBits>(field));
}

// For x of at most 64.
HWY_INLINE VFloat exp_of_small(VFloat x) {
  // The fraction is made small, so that the power stays normal. At the lowest x the power is
  // exactly 0, which spares the many -inf of an attention mask a slow underflow.
  const SplitExponential<-32, 127 + 32> split(at_least(-110.2F, x));
  return split.fraction * with_exponent_field(split.power);
}

HWY_INLINE VFloat exp(VFloat x) {
  const VFloat within = hn::Neg(at_least(-89.0F, hn::Neg(at_least(-176.0F, x))));
  // Two factors, as one cannot reach both ends. At the lowest x both are exactly 0.
  const SplitExponential<0, 2 * 127> split(within);
  const VBits half = hn::ShiftRight<1>(split.power);
  return split.fraction * with_exponent_field(half) * with_exponent_field(split.power - half);
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
