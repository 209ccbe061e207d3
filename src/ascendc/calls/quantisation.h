// The 64-bit word that tells Fixpipe, a Matmul and CastDeq how to scale a value.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace foothill::ascendc {

// It has a float in its low half, a signed offset in bits 37 to 45, and a sign mode in bit 46.
struct QuantisationWord {
  uint64_t bits;

  float scale() const { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
  // The cube reads only 10 bits of the fraction.
  float cube_scale() const { return QuantisationWord{bits & 0xFFFFE000U}.scale(); }
  bool is_signed() const { return (bits >> 46 & 1) != 0; }

  // A scaled value is rounded and held to nine bits before the offset is added. NaN counts as 0.
  int to_byte(float scaled, bool as_signed) const {
    const float held = std::isnan(scaled) ? 0 : std::clamp(std::nearbyint(scaled), -256.0F, 255.0F);
    const int offset = (static_cast<int>(bits >> 37 & 0x1FF) ^ 0x100) - 0x100;
    const int lowest = as_signed ? -128 : 0;
    return std::clamp(static_cast<int>(held) + offset, lowest, lowest + 255);
  }
};

}  // namespace foothill::ascendc
