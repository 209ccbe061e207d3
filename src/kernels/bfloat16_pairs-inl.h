// Two bfloat16 in each 32-bit lane. Widening them where they lie saves moving them between lanes.
// Included once for each SIMD target.
#if defined(FOOTHILL_KERNELS_BFLOAT16_PAIRS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_BFLOAT16_PAIRS_INL_H_
#undef FOOTHILL_KERNELS_BFLOAT16_PAIRS_INL_H_
#else
#define FOOTHILL_KERNELS_BFLOAT16_PAIRS_INL_H_
#endif

#include "kernels/codecs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

HWY_INLINE VFloat even_bfloat16(VBits pairs) {
  return hn::BitCast(Floats(), hn::ShiftLeft<16>(pairs));
}

HWY_INLINE VFloat odd_bfloat16(VBits pairs) {
  return hn::BitCast(Floats(), pairs & bits(0xFFFF'0000));
}

// For values that bfloat16 holds.
HWY_INLINE VBits exact_bfloat16_pairs(VFloat even, VFloat odd) {
  return hn::ShiftRight<16>(bits_of_lanes(even)) | bits_of_lanes(odd);
}

// To nearest, with ties to even. It would damage a NaN with bits in its low half, but arithmetic
// makes none unless it is given one.
HWY_INLINE VBits rounded_bfloat16_pairs(VFloat even, VFloat odd) {
#if HWY_TARGET == HWY_SCALAR
  return hn::ShiftRight<16>(BFloat16::round(even)) | (BFloat16::round(odd) & bits(0xFFFF'0000));
#else
  const hn::ScalableTag<uint16_t> halves;
  const VBits first = bits_of_lanes(even) + bits(0x8000);
  const VBits second = bits_of_lanes(odd) + bits(0x8000);
  const auto kept =
      hn::OddEven(hn::BitCast(halves, second), hn::BitCast(halves, hn::ShiftRight<16>(first)));
  const auto dropped =
      hn::OddEven(hn::BitCast(halves, hn::ShiftLeft<16>(second)), hn::BitCast(halves, first));
  // A tie has gone up and dropped nothing. Only then does this sum lack its last bit.
  return bits_of_lanes(kept & hn::SaturatedAdd(dropped, hn::Set(halves, 0xFFFE)));
#endif
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
