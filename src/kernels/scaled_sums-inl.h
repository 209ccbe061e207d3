// Sums of 16-bit floats in doubles, with no conversion instruction, which would bound their speed.
// Moving a number's exponent and mantissa to their places in a double gives the number times a
// fixed power of two, exactly. Only infinity and NaN come out wrong, so they are looked for.
// Included once for each SIMD target.
#if defined(FOOTHILL_KERNELS_SCALED_SUMS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_SCALED_SUMS_INL_H_
#undef FOOTHILL_KERNELS_SCALED_SUMS_INL_H_
#else
#define FOOTHILL_KERNELS_SCALED_SUMS_INL_H_
#endif

#include <bit>

#include "kernels/lane_folds-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR

// A sum for each of the kWidth places of some lines.
template <int kExponentBits, bool kKeepsSigns>
class ScaledSums {
 public:
  static constexpr int64_t kWidth = 32;

  // Lines start `step` bytes apart, and what lies `lead` bytes on from each is asked for.
  HWY_INLINE ScaledSums(const std::byte* line, int64_t count, int64_t step, int64_t lead)
      : largest_(hn::Zero(Words())) {
#pragma GCC unroll 16
    for (VDouble& sum : sums_) sum = hn::Zero(Doubles());
    for (int64_t i = 0; i < count; ++i) {
      prefetch<1>(line + i * step, lead);
#pragma GCC unroll 4
      for (int64_t v = 0; v < kVectors; ++v)
        add(line + i * step + v * sizeof(VDouble), sums_ + 4 * v);
    }
  }

  // Otherwise the sums mean nothing.
  HWY_INLINE bool terms_were_finite() const {
    constexpr int16_t kInfinity = ((1 << kExponentBits) - 1) << (15 - kExponentBits);
    return hn::AllTrue(Words(), hn::Lt(largest_, hn::Set(Words(), kInfinity)));
  }

  HWY_INLINE double total() const {
    VDouble fours[kVectors];
#pragma GCC unroll 4
    for (int64_t v = 0; v < kVectors; ++v) {
      const VDouble* own = sums_ + 4 * v;
      fours[v] = hn::Add(hn::Add(own[0], own[1]), hn::Add(own[2], own[3]));
    }
    return sum_of_vectors<kVectors>(Doubles(), fours) * kScale;
  }

  HWY_INLINE void add_to(double* totals) const {
    double ordered[kWidth];
#pragma GCC unroll 4
    for (int64_t v = 0; v < kVectors; ++v) {
      const VDouble* own = sums_ + 4 * v;
      hn::StoreInterleaved4(own[0], own[1], own[2], own[3], Doubles(),
                            ordered + v * kWidth / kVectors);
    }
    for (int64_t i = 0; i < kWidth; ++i) totals[i] += ordered[i] * kScale;
  }

 private:
  using Words = hn::ScalableTag<int16_t>;
  using Doubles = hn::ScalableTag<double>;
  using VDouble = hn::Vec<Doubles>;
  static constexpr int64_t kVectors = kWidth / hn::MaxLanes(Words());

  static constexpr int kShift = 11 - kExponentBits;
  static constexpr uint64_t kFields =
      (uint64_t{kKeepsSigns} << 63) | (uint64_t{0x7FFF} << (48 - kShift));
  static constexpr uint64_t kBias = (1 << (kExponentBits - 1)) - 1;
  static constexpr double kScale = std::bit_cast<double>((2 * 1023 - kBias) << 52);

  // One number of each pair, with its sign at the top and its other fields kShift further down.
  template <bool kOdd>
  static HWY_INLINE VInt shifted(VInt pairs) {
#if HWY_TARGET == HWY_AVX2
    // The multipliers are otherwise idle, and need one step for either number.
    return VInt{
        _mm256_madd_epi16(pairs.raw, _mm256_set1_epi32(1 << (16 - kShift) << (kOdd ? 16 : 0)))};
#else
    return hn::ShiftRight<kShift>(kOdd ? pairs : hn::ShiftLeft<16>(pairs));
#endif
  }

  // Each 64-bit lane holds four numbers, which go to four sums.
  HWY_INLINE void add(const std::byte* from, VDouble* sums) {
    const hn::RebindToUnsigned<Doubles> wide;
    const VInt pairs = load(Ints(), from);
    largest_ = hn::Max(largest_, hn::And(hn::BitCast(Words(), pairs), hn::Set(Words(), 0x7FFF)));
    const auto odd = hn::BitCast(wide, shifted<true>(pairs));
    const auto even = hn::BitCast(wide, shifted<false>(pairs));
    const auto fields = hn::Set(wide, kFields);
    sums[0] = hn::Add(sums[0], hn::BitCast(Doubles(), hn::And(hn::ShiftLeft<32>(even), fields)));
    sums[1] = hn::Add(sums[1], hn::BitCast(Doubles(), hn::And(hn::ShiftLeft<32>(odd), fields)));
    sums[2] = hn::Add(sums[2], hn::BitCast(Doubles(), hn::And(even, fields)));
    sums[3] = hn::Add(sums[3], hn::BitCast(Doubles(), hn::And(odd, fields)));
  }

  VDouble sums_[4 * kVectors];
  hn::Vec<Words> largest_;  // Of the terms' magnitudes, as bits.
};

#endif

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
