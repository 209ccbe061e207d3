// The kernel language's element types: their names, and their values as float or int64_t.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "ascendc/language/operands.h"
#include "base/enum_set.h"

namespace foothill::ascendc {

using kernel::Element;
using kernel::Type;
using TypeSet = EnumSet<Type>;

std::string name_of(Type type);
std::string names_of(TypeSet types);

constexpr bool is_real(Type type) { return type >= Type::kHalf && type < Type::kOther; }

constexpr int64_t bytes_in(Element element, int64_t count) {
  return (count * element.bits + 7) / 8;
}

// A lane of 1, 4, 8, 16, 32 or 64 bits.
inline uint64_t lane_at(const std::byte* data, int64_t lane, int bits) {
  if (bits < 8)
    return (static_cast<unsigned>(data[lane * bits / 8]) >> (lane * bits % 8)) & ((1U << bits) - 1);
  uint64_t value = 0;
  std::memcpy(&value, data + lane * (bits / 8), bits / 8);
  return value;
}

inline void set_lane(std::byte* data, int64_t lane, int bits, uint64_t value) {
  if (bits >= 8) {
    std::memcpy(data + lane * (bits / 8), &value, bits / 8);
  } else {
    const int shift = static_cast<int>(lane * bits % 8);
    const auto field = static_cast<std::byte>(((1U << bits) - 1) << shift);
    std::byte& byte = data[lane * bits / 8];
    byte = (byte & ~field) | (static_cast<std::byte>(value << shift) & field);
  }
}

// Storing a float rounds to nearest, and storing an int64_t keeps its low bits. The int64_t forms
// are for integer types only.
void decode(Element element, const std::byte* from, int64_t count, float* to);
void decode(Element element, const std::byte* from, int64_t count, int64_t* to);
void encode(Element element, const float* from, int64_t count, std::byte* to);
void encode(Element element, const int64_t* from, int64_t count, std::byte* to);

template <class Number>
Number decoded(Element element, uint64_t bits) {
  Number value{};
  decode(element, reinterpret_cast<const std::byte*>(&bits), 1, &value);
  return value;
}

template <class Number>
uint64_t encoded(Element element, Number value) {
  uint64_t bits = 0;
  encode(element, &value, 1, reinterpret_cast<std::byte*>(&bits));
  return bits;
}

// Unlike std's, these give NaN if either value is.
template <class Number>
Number larger(Number a, Number b) {
  return a > b || std::isnan(a) ? a : b;
}
template <class Number>
Number smaller(Number a, Number b) {
  return a < b || std::isnan(a) ? a : b;
}

}  // namespace foothill::ascendc

// The typed layer's template of this name would hide it.
namespace foothill::kernel {
using ascendc::bytes_in;
}
