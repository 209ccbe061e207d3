// std::numeric_limits of half and bfloat16_t.
#pragma once

#include <limits>

#include "ascendc/language/numbers.h"

namespace foothill::kernel {

// A limit is a Number that no float converts to. So `?:` can choose between it and a float, as it
// can between a float and a device's own half.
template <class Number>
struct Limit : Number {
  constexpr explicit Limit(float value) : Number(value) {}
  constexpr Limit& operator=(Number other) {
    Number::operator=(other);
    return *this;
  }
};

}  // namespace foothill::kernel

// Only a partial specialisation, so that an author's own still wins.
template <uint16_t (*Encode)(float), float (*Decode)(uint16_t)>
// NOLINTNEXTLINE(bugprone-std-namespace-modification)
class std::numeric_limits<foothill::kernel::Float16<Encode, Decode>> {
  using Limit = foothill::kernel::Limit<foothill::kernel::Float16<Encode, Decode>>;
  static constexpr uint16_t kInfinity = Encode(__builtin_inff());
  static constexpr int kFractionBits = __builtin_ctz(kInfinity);

 public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool has_infinity = true;
  static constexpr bool has_quiet_NaN = true;
  static constexpr int radix = 2;
  static constexpr int digits = kFractionBits + 1;

  static constexpr Limit max() { return Limit(Decode(kInfinity - 1)); }
  static constexpr Limit lowest() { return Limit(-Decode(kInfinity - 1)); }
  static constexpr Limit min() { return Limit(Decode(1 << kFractionBits)); }
  static constexpr Limit denorm_min() { return Limit(Decode(1)); }
  static constexpr Limit epsilon() { return Limit(1.0F / (1 << kFractionBits)); }
  static constexpr Limit infinity() { return Limit(__builtin_inff()); }
  static constexpr Limit quiet_NaN() { return Limit(__builtin_nanf("")); }
};
