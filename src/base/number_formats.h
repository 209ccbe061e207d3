// Narrow floating-point formats, one value at a time. They use integer arithmetic only, so the
// caller's rounding mode does not matter. The vector forms are in kernels/codecs-inl.h.
#pragma once

#include <algorithm>
#include <bit>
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
    const int shift = std::countl_zero(magnitude) - 21;  // Makes the subnormal normal.
    bits = (magnitude << (13 + shift)) + power_of_two_bits(-15 - shift);
  }
  return std::bit_cast<float>(sign | bits);
}

// To nearest, ties to even.
constexpr uint16_t float_to_half(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t sign = (bits & kFloatSignBit) >> 16;
  const uint32_t magnitude = bits & ~kFloatSignBit;
  if (magnitude > kFloatInfinityBits) return sign | 0x7E00U | ((magnitude >> 13) & 0x1FFU);
  if (magnitude >= power_of_two_bits(16)) return sign | 0x7C00U;
  if (magnitude < power_of_two_bits(-25)) return sign;

  const int exponent = static_cast<int>(magnitude >> kFloatMantissaBits) - 127;
  const int dropped = 13 + std::max(0, -14 - exponent);
  const uint32_t significand = (magnitude & 0x7F'FFFFU) | 0x80'0000U;
  const uint32_t below_half = (1U << (dropped - 1)) - 1;
  const uint32_t rounded = (significand + below_half + ((significand >> dropped) & 1U)) >> dropped;
  return sign | ((static_cast<uint32_t>(std::max(0, exponent + 14)) << 10) + rounded);
}

constexpr float bfloat16_to_float(uint16_t bits) {
  return std::bit_cast<float>(uint32_t{bits} << 16);
}

constexpr uint8_t kHiFloat8Nan = 0x80;
constexpr uint8_t kHiFloat8Infinity = 0x6F;

// After the sign comes a prefix that trades mantissa bits for exponent bits.
constexpr float hifloat8_to_float(uint8_t code) {
  if (code == kHiFloat8Nan) return std::bit_cast<float>(kFloatQuietNanBits);
  const uint32_t sign = (code & 0x80U) << 24;
  const int body = code & 0x7F;
  if (body == 0) return 0;
  if (body == kHiFloat8Infinity) return std::bit_cast<float>(sign | kFloatInfinityBits);
  if (body < 0x08) return std::bit_cast<float>(sign | power_of_two_bits(body - 23));

  const int mantissa_bits = body >= 0x60 ? 1 : body >= 0x40 ? 2 : 3;
  int exponent = 0;
  if (body >= 0x10) {
    // The exponent's magnitude has a hidden leading 1, and its sign is stored above it.
    const int stored_bits = body >= 0x20 ? 4 - mantissa_bits : 0;
    const int field = body >> mantissa_bits;
    exponent = (1 << stored_bits) + (field & ((1 << stored_bits) - 1));
    if (((field >> stored_bits) & 1) != 0) exponent = -exponent;
  }
  const uint32_t mantissa = body & ((1U << mantissa_bits) - 1);
  return std::bit_cast<float>(sign | power_of_two_bits(exponent) |
                              mantissa << (kFloatMantissaBits - mantissa_bits));
}

}  // namespace foothill
