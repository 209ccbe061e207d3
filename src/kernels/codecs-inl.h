// Each element type's way into and out of 32-bit lanes. Included once for each SIMD target.
//
// A codec has kBytes, a `load` of one vector and a `store` of a quad. Floating-point codecs work
// in VFloat and round once, to nearest with ties to even. Integer ones work in VInt and keep the
// low bits. All 16-bit loads and stores go through here, because Highway's bfloat16 conversion
// truncates and its one-lane float16 conversions lose infinity and NaN.
#if defined(FOOTHILL_KERNELS_CODECS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_CODECS_INL_H_
#undef FOOTHILL_KERNELS_CODECS_INL_H_
#else
#define FOOTHILL_KERNELS_CODECS_INL_H_
#endif

#include "kernels/hifloat8_tables.h"
#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

HWY_INLINE VBits bits(uint32_t value) { return hn::Set(Bits(), value); }

template <class V>
HWY_INLINE VBits bits_of_lanes(V vector) {
  return hn::BitCast(Bits(), vector);
}

// As integers, magnitudes are in order of size and NaN comes after infinity.
HWY_INLINE VInt magnitude_bits(VFloat value) { return hn::BitCast(Ints(), hn::Abs(value)); }

// For codecs that turn each lane into a code by Codec::encode.
template <class Codec, size_t kElementBytes, bool kInHighHalf = false>
struct StoresCodes {
  static constexpr size_t kBytes = kElementBytes;

  template <class V>
  static HWY_INLINE void store(V a, V b, V c, V d, std::byte* to, bool stream) {
    store_narrowed<kBytes, kInHighHalf>(Codec::encode(a), Codec::encode(b), Codec::encode(c),
                                        Codec::encode(d), to, stream);
  }
};

// The three that operators compute on also load into vectors of fewer lanes, and store one vector.

struct Float32 : StoresCodes<Float32, 4> {
  template <class D = Floats>
  static HWY_INLINE hn::Vec<D> load(const std::byte* from, D d = D()) {
    return HWY_NAMESPACE::load(d, from);
  }
  static HWY_INLINE VBits encode(VFloat value) { return bits_of_lanes(value); }
  static HWY_INLINE void store_one(VFloat value, std::byte* to, bool stream) {
    HWY_NAMESPACE::store(value, to, stream);
  }
};

struct Float16 {
  static constexpr size_t kBytes = 2;

  template <class D, class Codes>
  static HWY_INLINE hn::Vec<D> decode(D d, Codes codes) {
#if HWY_TARGET == HWY_SCALAR
    return hn::Set(d, half_to_float(hn::GetLane(codes)));
#else
    return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), codes));
#endif
  }

  template <class D = Floats>
  static HWY_INLINE hn::Vec<D> load(const std::byte* from, D d = D()) {
    return decode(d, HWY_NAMESPACE::load(hn::Rebind<uint16_t, D>(), from));
  }

  static HWY_INLINE void store_one(VFloat value, std::byte* to, [[maybe_unused]] bool stream) {
#if HWY_TARGET == HWY_SCALAR
    store_unaligned(float_to_half(hn::GetLane(value)), to);
#else
    HWY_NAMESPACE::store(hn::DemoteTo(hn::Rebind<hwy::float16_t, Floats>(), value), to, stream);
#endif
  }

  static HWY_INLINE void store(VFloat a, VFloat b, VFloat c, VFloat d, std::byte* to, bool stream) {
    store_one(a, to, stream);
    store_one(b, to + kLanes * kBytes, stream);
    store_one(c, to + 2 * kLanes * kBytes, stream);
    store_one(d, to + 3 * kLanes * kBytes, stream);
  }
};

struct BFloat16 : StoresCodes<BFloat16, 2, true> {
  template <class D = Floats>
  static HWY_INLINE hn::Vec<D> load(const std::byte* from, D d = D()) {
    return hn::BitCast(d,
                       hn::ShiftLeft<16>(load_widened<uint16_t>(hn::RebindToUnsigned<D>(), from)));
  }

  // The result is in the high half of each lane. A NaN must have nothing in its low half.
  static HWY_INLINE VBits round(VFloat value) {
    const VBits exact = bits_of_lanes(value);
    return exact + bits(0x7FFF) + (hn::ShiftRight<16>(exact) & bits(1));
  }

  static HWY_INLINE VBits encode(VFloat value) {
    return round(value) | bits_of_lanes(hn::VecFromMask(Floats(), hn::IsNaN(value)));
  }

  static HWY_INLINE void store_one(VFloat value, std::byte* to, bool stream) {
    const VInt codes = hn::BitCast(Ints(), hn::ShiftRight<16>(encode(value)));
    HWY_NAMESPACE::store(hn::DemoteTo(hn::Rebind<uint16_t, Ints>(), codes), to, stream);
  }
};

// The code, with its sign, of the nearest value of a small IEEE-like format. Larger magnitudes
// than `largest` get its code, and so does NaN.
template <int kCodeBits, int kMantissaBits, int kLowestExponent>
HWY_INLINE VBits encode_small_float(VFloat value, float largest) {
  constexpr int kDropped = kFloatMantissaBits - kMantissaBits;
  constexpr uint32_t kLowestNormal = power_of_two_bits(kLowestExponent);
  const VInt magnitude = hn::Min(magnitude_bits(value), magnitude_bits(hn::Set(Floats(), largest)));
  const VBits binade =
      hn::Max(bits_of_lanes(magnitude) & bits(kFloatInfinityBits), bits(kLowestNormal));
  // The last place of this addend is the format's last place in that binade. So the addition does
  // the rounding, and leaves the significand as an integer in the low bits of the sum.
  const VFloat addend = hn::BitCast(Floats(), binade + bits(kDropped << kFloatMantissaBits));
  const VBits significand = bits_of_lanes(hn::BitCast(Floats(), magnitude) + addend);
  const VBits sign = hn::ShiftRight<32 - kCodeBits>(bits_of_lanes(value) & bits(kFloatSignBit));
  return (significand + hn::ShiftRight<kDropped>(binade - bits(kLowestNormal))) | sign;
}

HWY_INLINE VBits where_nan(VFloat value, uint32_t code) {
  return bits_of_lanes(hn::VecFromMask(Floats(), hn::IsNaN(value))) & bits(code);
}

// The high byte of a float16.
struct Float8E5M2 : StoresCodes<Float8E5M2, 1> {
  static HWY_INLINE VFloat load(const std::byte* from) {
    const hn::Rebind<uint16_t, Floats> words;
    return Float16::decode(Floats(), hn::ShiftLeft<8>(load_widened<uint8_t>(words, from)));
  }
  static HWY_INLINE VBits encode(VFloat value) {
    constexpr float kWhereInfinityIs = 65536;
    return encode_small_float<8, 2, -14>(value, kWhereInfinityIs) | where_nan(value, 0x7F);
  }
};

struct Float8E4M3 : StoresCodes<Float8E4M3, 1> {
  static HWY_INLINE VFloat load(const std::byte* from) {
    // Moved into a float16 with the top exponent bit clear, the value is 256 times too small. NaN
    // alone carries into that bit when its last place is added.
    const hn::Rebind<int16_t, Floats> words;
    const auto top_exponent_bit = hn::Set(words, 0x4000);
    const auto small =
        hn::AndNot(top_exponent_bit, hn::ShiftLeft<7>(load_widened<int8_t>(words, from)));
    const auto half = small | ((small + hn::Set(words, 0x80)) & top_exponent_bit);
    return Float16::decode(Floats(), half) * hn::Set(Floats(), 256.0F);
  }
  static HWY_INLINE VBits encode(VFloat value) {
    return encode_small_float<8, 3, -6>(value, 448) | where_nan(value, 0x7F);
  }
};

// One code to a byte, before packing. These formats have no NaN, which becomes 0.
template <int kMantissaBits>
struct Float4Code : StoresCodes<Float4Code<kMantissaBits>, 1> {
  static HWY_INLINE VBits encode(VFloat value) {
    return encode_small_float<4, kMantissaBits, 0>(hn::IfThenZeroElse(hn::IsNaN(value), value),
                                                   kMantissaBits == 1 ? 6.0F : 1.75F);
  }
};

// Rounds to nearest with ties away from zero.
struct HiFloat8 : StoresCodes<HiFloat8, 1> {
  static HWY_INLINE VFloat load(const std::byte* from) {
    return hn::GatherIndex(Floats(), kHiFloat8Values.data(), load_widened<uint8_t>(Ints(), from));
  }
  static HWY_INLINE VBits encode(VFloat value) {
    const VInt bucket = hn::ShiftRight<HiFloat8Buckets::kShift>(magnitude_bits(value)) -
                        hn::Set(Ints(), HiFloat8Buckets::kFirst);
    const VInt clamped =
        hn::Min(hn::Max(bucket, hn::Zero(Ints())), hn::Set(Ints(), HiFloat8Buckets::kCount - 1));
    const VBits code = hn::GatherIndex(Bits(), kHiFloat8Codes.data(), clamped);
    // There is no negative zero: that code is NaN.
    const VBits sign = hn::ShiftRight<24>(bits_of_lanes(value)) & bits(0x80);
    return hn::IfThenElse(hn::RebindMask(Bits(), hn::IsNaN(value)), bits(kHiFloat8Nan),
                          hn::IfThenZeroElse(code == bits(0), code | sign));
  }
};

template <class T>
struct Integer : StoresCodes<Integer<T>, sizeof(T)> {
  static HWY_INLINE VInt load(const std::byte* from) { return load_widened<T>(Ints(), from); }
  static HWY_INLINE VBits encode(VInt value) { return bits_of_lanes(value); }
};

// Any byte but 0 is true.
struct Bool {
  static constexpr size_t kBytes = 1;
  static HWY_INLINE VInt load(const std::byte* from) {
    return hn::Min(load_widened<uint8_t>(Ints(), from), hn::Set(Ints(), 1));
  }
};

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
