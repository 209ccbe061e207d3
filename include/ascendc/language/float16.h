// The 16-bit floating-point types, without their global names.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "ascendc/language/float16_bits.h"

namespace foothill::kernel {

// Rounds to odd, so that a second rounding to 16 bits gives what a single one would.
template <class Number>
constexpr float to_float_keeping_ties(Number value) {
  const auto nearest = static_cast<float>(value);
  if constexpr (std::is_same_v<Number, double>) {
    const auto bits = __builtin_bit_cast(uint32_t, nearest);
    if ((nearest < value || nearest > value) && bits % 2 == 0) {
      return __builtin_bit_cast(float, (value > nearest) == (value > 0) ? bits + 1 : bits - 1);
    }
  }
  return nearest;
}

// Two of one type give that type. Mixed with any other number, it is a float.
template <uint16_t (*Encode)(float), float (*Decode)(uint16_t)>
class Float16 {
 public:
  Float16() = default;
  template <class Number, class = decltype(static_cast<float>(std::declval<Number>())),
            class = std::enable_if_t<!std::is_same_v<Number, Float16>>>
  constexpr Float16(Number value) : bits_(Encode(to_float_keeping_ties(value))) {}

  constexpr operator float() const { return Decode(bits_); }
  operator float() const volatile { return Decode(bits_); }
  // A template, so that the type stays trivial to copy.
  template <class = void>
  Float16(const volatile Float16& other) : bits_(other.bits_) {}

  constexpr Float16 operator-() const { return -Decode(bits_); }
  constexpr Float16& operator++() { return *this += 1; }
  constexpr Float16& operator--() { return *this -= 1; }
  constexpr Float16 operator++(int) {
    const Float16 before = *this;
    ++*this;
    return before;
  }
  constexpr Float16 operator--(int) {
    const Float16 before = *this;
    --*this;
    return before;
  }

  constexpr Float16& operator+=(float other) { return *this = *this + other; }
  constexpr Float16& operator-=(float other) { return *this = *this - other; }
  constexpr Float16& operator*=(float other) { return *this = *this * other; }
  constexpr Float16& operator/=(float other) { return *this = *this / other; }

 private:
  uint16_t bits_;
};

#define FOOTHILL_OPERATOR(sign)                                                \
  template <uint16_t (*Encode)(float), float (*Decode)(uint16_t)>              \
  constexpr Float16<Encode, Decode> operator sign(Float16<Encode, Decode> a,   \
                                                  Float16<Encode, Decode> b) { \
    return static_cast<float>(a) sign static_cast<float>(b);                   \
  }
FOOTHILL_OPERATOR(+)
FOOTHILL_OPERATOR(-)
FOOTHILL_OPERATOR(*)
FOOTHILL_OPERATOR(/)
#undef FOOTHILL_OPERATOR

using Half = Float16<float_to_half, half_to_float>;

}  // namespace foothill::kernel
