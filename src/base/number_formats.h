// Narrow floating-point formats, one value at a time. They use integer arithmetic only, so the
// caller's rounding mode does not matter. The vector forms are in kernels/codecs-inl.h.
#pragma once

#include <bit>
#include <cstdint>

#include "ascendc/language/float16_bits.h"

namespace foothill {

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
