// The two 16-bit floating-point formats, one value at a time. This uses integer arithmetic only, so
// the caller's rounding mode does not matter. It is no promise to users.
#pragma once

#include <cstdint>

namespace foothill {

constexpr uint32_t kFloatSignBit = 0x8000'0000;
constexpr uint32_t kFloatInfinityBits = 0x7F80'0000;
constexpr uint32_t kFloatQuietNanBits = 0x7FC0'0000;
constexpr int kFloatMantissaBits = 23;

// The bits of the float 2^exponent.
constexpr uint32_t power_of_two_bits(int exponent) {
  return static_cast<uint32_t>(exponent + 127) << kFloatMantissaBits;
}

constexpr float half_to_float(uint16_t half) {
  const uint32_t sign = (half & 0x8000U) << 16;
  const uint32_t magnitude = half & 0x7FFFU;
  uint32_t bits = 0;
  if (magnitude > 0x7C00) {
    bits = kFloatQuietNanBits | magnitude << 13;
  } else if (magnitude == 0x7C00) {
    bits = kFloatInfinityBits;
  } else if (magnitude >= 0x400) {
    bits = (magnitude << 13) + power_of_two_bits(-15);
  } else if (magnitude != 0) {
    const int shift = __builtin_clz(magnitude) - 21;  // Makes the subnormal normal.
    bits = (magnitude << (13 + shift)) + power_of_two_bits(-15 - shift);
  }
  return __builtin_bit_cast(float, sign | bits);
}

// To nearest, ties to even.
constexpr uint16_t float_to_half(float value) {
  const auto bits = __builtin_bit_cast(uint32_t, value);
  const uint32_t sign = (bits & kFloatSignBit) >> 16;
  const uint32_t magnitude = bits & ~kFloatSignBit;
  if (magnitude > kFloatInfinityBits) return sign | 0x7E00U | ((magnitude >> 13) & 0x1FFU);
  if (magnitude >= power_of_two_bits(16)) return sign | 0x7C00U;
  if (magnitude < power_of_two_bits(-25)) return sign;

  const int exponent = static_cast<int>(magnitude >> kFloatMantissaBits) - 127;
  const int dropped = 13 + (exponent < -14 ? -14 - exponent : 0);
  const uint32_t significand = (magnitude & 0x7F'FFFFU) | 0x80'0000U;
  const uint32_t below_half = (1U << (dropped - 1)) - 1;
  const uint32_t rounded = (significand + below_half + ((significand >> dropped) & 1U)) >> dropped;
  return sign | ((static_cast<uint32_t>(exponent > -14 ? exponent + 14 : 0) << 10) + rounded);
}

constexpr float bfloat16_to_float(uint16_t bits) {
  return __builtin_bit_cast(float, uint32_t{bits} << 16);
}

// To nearest, ties to even.
constexpr uint16_t float_to_bfloat16(float value) {
  const auto bits = __builtin_bit_cast(uint32_t, value);
  if ((bits & ~kFloatSignBit) > kFloatInfinityBits) return (bits | kFloatQuietNanBits) >> 16;
  return (bits + 0x7FFFU + ((bits >> 16) & 1U)) >> 16;
}

}  // namespace foothill
