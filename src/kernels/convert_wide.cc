// Conversion steps to and from 64-bit types and UINT32. Most targets have no instruction for them,
// so they are plain loops, which the compiler vectorises for the targets that do.
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "kernels/convert_steps.h"
#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/convert_wide.cc"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

template <class From, class To, To (*kConvert)(From)>
void each(const Row& row) {
  const std::byte* in = row.in;
  std::byte* out = row.out;
  const size_t count = row.count;
  for (size_t i = 0; i < count; ++i) {
    store_unaligned(kConvert(load_unaligned<From>(in + i * sizeof(From))), out + i * sizeof(To));
  }
}

template <class To, class From>
HWY_INLINE To saturate(From value) {
  constexpr To kLowest = std::numeric_limits<To>::min();
  if (value >= -static_cast<From>(kLowest)) return std::numeric_limits<To>::max();
  if (value > static_cast<From>(kLowest)) return static_cast<To>(value);
  return value < 0 ? kLowest : 0;  // NaN fails every comparison.
}

template <class From, class To>
HWY_INLINE To convert_value(From value) {
  if constexpr (std::is_integral_v<From> || !std::is_integral_v<To> || std::is_same_v<To, bool>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_signed_v<To>) {
    return saturate<To>(value);
  } else if constexpr (std::is_same_v<To, uint32_t>) {
    return static_cast<To>(saturate<int64_t>(value));
  } else {
    if (value >= static_cast<From>(0x1p64)) return std::numeric_limits<To>::max();
    return value > 0 ? static_cast<To>(value) : static_cast<To>(saturate<int64_t>(value));
  }
}

template <class From, class To>
HWY_INLINE To convert_small(From value) {
  return static_cast<To>(static_cast<int32_t>(value));
}

template <class From, class To>
constexpr RowKernel kStep = each<From, To, convert_value<From, To>>;

// The same for a block whose values are within INT32, which every target converts in vectors.
template <class From, class To>
void by_way_of_int32(const Row& given) {
  const Row row = given;
  for (size_t first = 0; first < row.count; first += kRowBlock) {
    const Row block{row.in + first * sizeof(From), row.out + first * sizeof(To), kRowBlock};
    hwy::UnsignedFromSize<sizeof(From)> beyond = 0;
    for (size_t i = 0; i < kRowBlock; ++i) {
      const auto value = load_unaligned<From>(block.in + i * sizeof(From));
      if constexpr (std::is_integral_v<From>) {
        beyond |= (static_cast<uint64_t>(value) + 0x8000'0000) >> 32;
      } else {
        beyond |= (std::bit_cast<uint32_t>(value) & ~kFloatSignBit) < power_of_two_bits(31) ? 0 : 1;
      }
    }
    beyond == 0 ? each<From, To, convert_small<From, To>>(block) : kStep<From, To>(block);
  }
}

// Clears the bits below `kept`, and sets that one if any of them was set. This is rounding to odd:
// rounding the result again, to two or more bits fewer, gives what the exact value would.
HWY_INLINE uint64_t fold_low_bits(uint64_t value, int kept) {
  const uint64_t low = (uint64_t{1} << kept) - 1;
  return (value | ((value & low) + low)) & ~low;
}

template <class From>
HWY_INLINE float float_for_rounding_again(From value) {
  if constexpr (std::is_integral_v<From> && sizeof(From) == 8) {
    if (std::abs(static_cast<double>(value)) >= 0x1p53) {
      value = static_cast<From>(fold_low_bits(value, 11));
    }
  }
  // Thirteen bits are enough for float16, and few enough that the float is exact even where
  // bfloat16 is subnormal.
  const auto exact = std::bit_cast<uint64_t>(static_cast<double>(value));
  return static_cast<float>(std::bit_cast<double>(fold_low_bits(exact, 52 - 13)));
}

template <class From>
constexpr RowKernel kForRoundingAgain = each<From, float, float_for_rounding_again<From>>;

struct Step {
  aclDataType from;
  aclDataType to;
  RowKernel kernel;
};

RowKernel wide_kernel(aclDataType from, aclDataType to) {
  static constexpr Step kSteps[] = {
      {ACL_FLOAT, ACL_DOUBLE, kStep<float, double>},
      {ACL_FLOAT, ACL_INT64, by_way_of_int32<float, int64_t>},
      {ACL_FLOAT, ACL_UINT32, kStep<float, uint32_t>},
      {ACL_FLOAT, ACL_UINT64, kStep<float, uint64_t>},
      {ACL_DOUBLE, ACL_FLOAT, kStep<double, float>},
      {ACL_DOUBLE, ACL_BOOL, kStep<double, bool>},
      {ACL_DOUBLE, ACL_INT32, kStep<double, int32_t>},
      {ACL_DOUBLE, ACL_INT64, kStep<double, int64_t>},
      {ACL_DOUBLE, ACL_UINT32, kStep<double, uint32_t>},
      {ACL_DOUBLE, ACL_UINT64, kStep<double, uint64_t>},
      {ACL_INT32, ACL_INT64, kStep<int32_t, int64_t>},
      {ACL_INT32, ACL_DOUBLE, kStep<int32_t, double>},
      {ACL_UINT32, ACL_INT64, kStep<uint32_t, int64_t>},
      {ACL_UINT32, ACL_FLOAT, kStep<uint32_t, float>},
      {ACL_INT64, ACL_BOOL, kStep<int64_t, bool>},
      {ACL_INT64, ACL_INT32, kStep<int64_t, int32_t>},
      {ACL_INT64, ACL_FLOAT, by_way_of_int32<int64_t, float>},
      {ACL_INT64, ACL_DOUBLE, kStep<int64_t, double>},
      {ACL_UINT64, ACL_FLOAT, kStep<uint64_t, float>},
      {ACL_UINT64, ACL_DOUBLE, kStep<uint64_t, double>},
  };
  for (const Step& step : kSteps) {
    if (step.from == from && step.to == to) return step.kernel;
  }
  return nullptr;
}

RowKernel rounding_again_kernel(aclDataType from) {
  switch (from) {
    case ACL_DOUBLE:
      return kForRoundingAgain<double>;
    case ACL_INT32:
      return kForRoundingAgain<int32_t>;
    case ACL_UINT32:
      return kForRoundingAgain<uint32_t>;
    case ACL_INT64:
      return kForRoundingAgain<int64_t>;
    case ACL_UINT64:
      return kForRoundingAgain<uint64_t>;
    default:
      return nullptr;
  }
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

RowKernel wide_conversion(aclDataType from, aclDataType to) {
  return FOOTHILL_DISPATCH(wide_kernel)(from, to);
}

RowKernel to_float_for_rounding_again(aclDataType from) {
  return FOOTHILL_DISPATCH(rounding_again_kernel)(from);
}

}  // namespace foothill
#endif
