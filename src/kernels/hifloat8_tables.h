// HiFloat8's codes are not in order of size, so both directions are table look-ups.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "base/number_formats.h"

namespace foothill {

inline constexpr std::array<float, 256> kHiFloat8Values = [] {
  std::array<float, 256> values{};
  for (int code = 0; code < 256; ++code) values[code] = hifloat8_to_float(code);
  return values;
}();

// With at most three mantissa bits and ties going up, a float's exponent and top four mantissa
// bits settle its code. The first bucket rounds to zero and the last to infinity.
struct HiFloat8Buckets {
  static constexpr int kShift = kFloatMantissaBits - 4;
  static constexpr int kFirst = static_cast<int>(power_of_two_bits(-23) >> kShift) - 1;
  static constexpr int kCount = static_cast<int>(power_of_two_bits(16) >> kShift) - kFirst;
};

inline constexpr std::array<uint32_t, HiFloat8Buckets::kCount> kHiFloat8Codes = [] {
  // Rounding treats infinity as the value whose code it took.
  std::array<float, 128> values{};
  for (int code = 0; code < 128; ++code) values[code] = kHiFloat8Values[code];
  values[kHiFloat8Infinity] = 49152;
  const auto next_above = [&](uint32_t code) {
    uint32_t next = kHiFloat8Infinity;
    for (uint32_t other = 0; other < 128; ++other) {
      if (values[other] > values[code] && values[other] < values[next]) next = other;
    }
    return next;
  };

  std::array<uint32_t, HiFloat8Buckets::kCount> codes{};
  uint32_t code = 0;
  uint32_t next = next_above(code);
  for (int bucket = 0; bucket < HiFloat8Buckets::kCount; ++bucket) {
    const auto lowest =
        std::bit_cast<float>((HiFloat8Buckets::kFirst + bucket) << HiFloat8Buckets::kShift);
    if (lowest >= (values[code] + values[next]) / 2) {
      code = next;
      next = next_above(code);
    }
    codes[bucket] = code;
  }
  return codes;
}();

}  // namespace foothill
