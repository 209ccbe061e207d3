// Conversion steps among types of at most 32 bits.
#include <type_traits>

#include "kernels/convert_steps.h"
#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/convert_narrow.cc"
#include <hwy/foreach_target.h>

#include "kernels/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

using Int8 = Integer<int8_t>;
using Int16 = Integer<int16_t>;
using Int32 = Integer<int32_t>;

struct AsFloat {
  HWY_INLINE VFloat operator()(VFloat value) const { return value; }
  HWY_INLINE VFloat operator()(VInt value) const { return hn::ConvertTo(Floats(), value); }
};

// Floats truncate and saturate, and NaN is 0.
struct AsInt {
  HWY_INLINE VInt operator()(VInt value) const { return value; }
  HWY_INLINE VInt operator()(VFloat value) const {
    return hn::ConvertTo(Ints(), hn::IfThenZeroElse(hn::IsNaN(value), value));
  }
};

// Gives INT32_MIN for all that it may get wrong. The bare instruction does that on x86, for NaN and
// for both overflows.
HWY_INLINE VInt quickly_as_int(VFloat value) {
#if HWY_TARGET == HWY_AVX2
  return VInt{_mm256_cvttps_epi32(value.raw)};
#elif HWY_TARGET == HWY_AVX3
  return VInt{_mm512_cvttps_epi32(value.raw)};
#else
  return AsInt()(value);
#endif
}

// Repairing each vector would cost several times the conversion, so a quad is checked as a whole.
template <class From, class To>
void float_to_integer(const Row& given) {
  const Row row = given;
  constexpr size_t kStep = kLanes * From::kBytes;
  for (size_t i = 0; i < row.count; i += kQuad) {
    const std::byte* in = row.in + i * From::kBytes;
    prefetch<4 * kStep>(in, row.lead);
    VInt quad[4];
    for (size_t j = 0; j < 4; ++j) quad[j] = quickly_as_int(From::load(in + j * kStep));
    const VInt least = hn::Min(hn::Min(quad[0], quad[1]), hn::Min(quad[2], quad[3]));
    if (HWY_UNLIKELY(!hn::AllFalse(Ints(), least == hn::Set(Ints(), hwy::LimitsMin<int32_t>())))) {
      for (size_t j = 0; j < 4; ++j) quad[j] = AsInt()(From::load(in + j * kStep));
    }
    To::store(quad[0], quad[1], quad[2], quad[3], row.out + i * To::kBytes, row.stream);
  }
}

// From 2^23 on, the low byte is folded into the bit above it, so that the float is exact and still
// on the right side of every bfloat16 tie. The other narrow formats have overflowed by then.
HWY_INLINE VInt fold_low_byte_if_large(VInt value) {
  const VInt low_byte =
      hn::IfThenElseZero(hn::Abs(value) > hn::Set(Ints(), 1 << 23), hn::Set(Ints(), 0xFF));
  return hn::AndNot(low_byte, value | ((value & low_byte) + low_byte));
}

// A large addend leaves room for only 8 bits, which the addition rounds with ties to even. The
// value must have at most 23, so that the addend is even also where the sum has a higher exponent.
HWY_INLINE VBits nearest_bfloat16(VInt short_value) {
  const VFloat value = hn::ConvertTo(Floats(), short_value);
  const VFloat factor = hn::Set(Floats(), 0x1p16F);
  return bits_of_lanes(hn::NegMulAdd(value, factor, hn::MulAdd(value, factor, value)));
}

void int32_to_bfloat16(const Row& given) {
  const Row row = given;
  for (size_t i = 0; i < row.count; i += kQuad) {
    const std::byte* in = row.in + i * Int32::kBytes;
    prefetch<4 * sizeof(VInt)>(in, row.lead);
    VInt quad[4];
    for (size_t j = 0; j < 4; ++j) quad[j] = Int32::load(in + j * sizeof(VInt));
    const VInt magnitudes =
        (hn::Abs(quad[0]) | hn::Abs(quad[1])) | (hn::Abs(quad[2]) | hn::Abs(quad[3]));
    if (HWY_UNLIKELY(!hn::AllTrue(Ints(), hn::ShiftRight<23>(magnitudes) == hn::Zero(Ints())))) {
      for (VInt& value : quad) value = fold_low_byte_if_large(value);
    }
    store_narrowed<2, true>(nearest_bfloat16(quad[0]), nearest_bfloat16(quad[1]),
                            nearest_bfloat16(quad[2]), nearest_bfloat16(quad[3]), row.out + 2 * i,
                            row.stream);
  }
}

template <class From, class To, class Formula>
void convert(const Row& row) {
  map_row<From, To>(row, Formula());
}

// A value is true if it has any of the bits in kMask, which leaves out a float's sign.
template <uint32_t kMask>
struct HasAnyBit {
  template <class V>
  HWY_INLINE V operator()(V value) const {
    const hn::DFromV<V> d;
    const hn::RebindToUnsigned<decltype(d)> du;
    return hn::BitCast(d, hn::Min(hn::BitCast(du, value) & hn::Set(du, kMask), hn::Set(du, 1)));
  }
};

template <class T, uint32_t kMask>
void to_bool(const Row& row) {
  if constexpr (sizeof(T) == 1) {
    map_raw_row<T>(row, HasAnyBit<kMask>());
  } else {
    map_row<Integer<T>, Int8>(row, HasAnyBit<kMask>());
  }
}

RowKernel to_bool_kernel(aclDataType from) {
  switch (from) {
    case ACL_INT8:
    case ACL_HIFLOAT8:
      return to_bool<uint8_t, 0xFF>;
    case ACL_FLOAT8_E4M3FN:
    case ACL_FLOAT8_E5M2:
      return to_bool<uint8_t, 0x7F>;
    case ACL_INT16:
      return to_bool<uint16_t, 0xFFFF>;
    case ACL_FLOAT16:
    case ACL_BF16:
      return to_bool<uint16_t, 0x7FFF>;
    case ACL_INT32:
      return to_bool<int32_t, 0xFFFF'FFFF>;
    case ACL_FLOAT:
      return to_bool<int32_t, 0x7FFF'FFFF>;
    default:
      return nullptr;
  }
}

template <class Codec>
constexpr bool kIsFloat = std::is_same_v<decltype(Codec::load(nullptr)), VFloat>;

template <class From, class To, class Formula>
constexpr RowKernel unless_same() {
  if constexpr (std::is_same_v<From, To>) {
    return nullptr;
  } else if constexpr (std::is_same_v<Formula, AsInt> && kIsFloat<From>) {
    return float_to_integer<From, To>;
  } else {
    return convert<From, To, Formula>;
  }
}

// Every source has a step to the two types that vectors are held in.
template <class From>
RowKernel to_hub(aclDataType to) {
  if (to == ACL_FLOAT) return unless_same<From, Float32, AsFloat>();
  return to == ACL_INT32 ? unless_same<From, Int32, AsInt>() : nullptr;
}

// The types that networks use most also have a step to each other.
template <class From>
RowKernel to_common(aclDataType to) {
  switch (to) {
    case ACL_FLOAT16:
      return unless_same<From, Float16, AsFloat>();
    case ACL_BF16:
      if constexpr (std::is_same_v<From, Int32>) {
        return int32_to_bfloat16;
      } else {
        return unless_same<From, BFloat16, AsFloat>();
      }
    case ACL_FLOAT8_E4M3FN:
      return unless_same<From, Float8E4M3, AsFloat>();
    case ACL_FLOAT8_E5M2:
      return unless_same<From, Float8E5M2, AsFloat>();
    case ACL_INT8:
      return unless_same<From, Int8, AsInt>();
    default:
      return to_hub<From>(to);
  }
}

RowKernel narrow_kernel(aclDataType from, aclDataType to) {
  if (to == ACL_BOOL) return to_bool_kernel(from);
  switch (from) {
    case ACL_FLOAT:
      if (to == ACL_HIFLOAT8) return convert<Float32, HiFloat8, AsFloat>;
      return to == ACL_INT16 ? float_to_integer<Float32, Int16> : to_common<Float32>(to);
    case ACL_INT32:
      return to == ACL_INT16 ? convert<Int32, Int16, AsInt> : to_common<Int32>(to);
    case ACL_BOOL:
      return to == ACL_INT8 ? to_bool_kernel(ACL_INT8) : to_common<Bool>(to);
    case ACL_FLOAT16:
      return to_common<Float16>(to);
    case ACL_BF16:
      return to_common<BFloat16>(to);
    case ACL_FLOAT8_E4M3FN:
      return to_common<Float8E4M3>(to);
    case ACL_FLOAT8_E5M2:
      return to_common<Float8E5M2>(to);
    case ACL_INT8:
      return to_common<Int8>(to);
    case ACL_HIFLOAT8:
      return to_hub<HiFloat8>(to);
    case ACL_UINT8:
      return to_hub<Integer<uint8_t>>(to);
    case ACL_INT16:
      return to_hub<Int16>(to);
    case ACL_UINT16:
      return to_hub<Integer<uint16_t>>(to);
    default:
      return nullptr;
  }
}

RowKernel encode_float4_kernel(aclDataType to) {
  return to == ACL_FLOAT4_E2M1 ? convert<Float32, Float4Code<1>, AsFloat>
                               : convert<Float32, Float4Code<2>, AsFloat>;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

RowKernel narrow_conversion(aclDataType from, aclDataType to) {
  return FOOTHILL_DISPATCH(narrow_kernel)(from, to);
}

RowKernel encode_float4(aclDataType to) { return FOOTHILL_DISPATCH(encode_float4_kernel)(to); }

}  // namespace foothill
#endif
