#include "ascendc/core/elements.h"

#include <algorithm>
#include <cmath>

#include "ascendc/core/small_floats.h"
#include "base/arithmetic.h"
#include "base/number_formats.h"
#include "base/text.h"

namespace foothill::ascendc {
namespace {

template <class Stored, class Number, class Convert>
void load_each(const std::byte* from, int64_t count, Number* to, const Convert& convert) {
  for (int64_t i = 0; i < count; ++i)
    to[i] = convert(load_unaligned<Stored>(from + i * sizeof(Stored)));
}

template <class Stored, class Number>
void load_each(const std::byte* from, int64_t count, Number* to) {
  load_each<Stored>(from, count, to, [](Stored value) { return static_cast<Number>(value); });
}

template <class Number, class Convert>
void store_each(const Number* from, int64_t count, std::byte* to, const Convert& convert) {
  using Stored = decltype(convert(*from));
  for (int64_t i = 0; i < count; ++i) store_unaligned(convert(from[i]), to + i * sizeof(Stored));
}

template <class Number>
void load_integers(Element element, const std::byte* from, int64_t count, Number* to) {
  switch (element.type) {
    case Type::kInt8:
      return load_each<int8_t>(from, count, to);
    case Type::kInt16:
      return load_each<int16_t>(from, count, to);
    case Type::kInt32:
      return load_each<int32_t>(from, count, to);
    case Type::kInt64:
      return load_each<int64_t>(from, count, to);
    default:
      for (int64_t i = 0; i < count; ++i) {
        const auto bits = static_cast<int64_t>(lane_at(from, i, element.bits));
        to[i] = static_cast<Number>(element.type == Type::kInt4 ? (bits ^ 8) - 8 : bits);
      }
  }
}

}  // namespace

std::string name_of(Type type) {
  constexpr const char* kNames[] = {"bool",         "int4b_t",      "int8_t",
                                    "uint8_t",      "int16_t",      "uint16_t",
                                    "int32_t",      "uint32_t",     "int64_t",
                                    "uint64_t",     "half",         "bfloat16_t",
                                    "float",        "double",       "fp8_e4m3fn_t",
                                    "fp8_e5m2_t",   "fp8_e8m0_t",   "hifloat8_t",
                                    "fp4x2_e2m1_t", "fp4x2_e1m2_t", "a type of the author's"};
  return kNames[static_cast<int>(type)];
}

std::string names_of(TypeSet types) {
  std::vector<std::string> names;
  for (const Type type : types.members()) names.push_back(name_of(type));
  return join(names, " or ");
}

void decode(Element element, const std::byte* from, int64_t count, float* to) {
  switch (element.type) {
    case Type::kFloat:
      std::memcpy(to, from, count * sizeof(float));
      return;
    case Type::kHalf:
      return load_each<uint16_t>(from, count, to,
                                 [](uint16_t bits) { return half_to_float(bits); });
    case Type::kBfloat16:
      return load_each<uint16_t>(from, count, to,
                                 [](uint16_t bits) { return bfloat16_to_float(bits); });
    case Type::kDouble:
      return load_each<double>(from, count, to);
    default:
      if (!is_small_float(element.type)) return load_integers(element, from, count, to);
      for (int64_t i = 0; i < count; ++i)
        to[i] = small_float_value(element.type, lane_at(from, i, element.bits));
  }
}

void decode(Element element, const std::byte* from, int64_t count, int64_t* to) {
  load_integers(element, from, count, to);
}

void encode(Element element, const float* from, int64_t count, std::byte* to) {
  switch (element.type) {
    case Type::kFloat:
      std::memcpy(to, from, count * sizeof(float));
      return;
    case Type::kHalf:
      return store_each(from, count, to, [](float value) { return float_to_half(value); });
    case Type::kBfloat16:
      return store_each(from, count, to, [](float value) { return float_to_bfloat16(value); });
    case Type::kDouble:
      return store_each(from, count, to, [](float value) { return double{value}; });
    default:
      for (int64_t i = 0; i < count; ++i) {
        const float held = std::isnan(from[i]) ? 0 : std::clamp(from[i], -0x1p62F, 0x1p62F);
        set_lane(to, i, element.bits,
                 is_small_float(element.type) ? small_float_code(element.type, from[i])
                                              : static_cast<int64_t>(held));
      }
  }
}

void encode(Element element, const int64_t* from, int64_t count, std::byte* to) {
  if (element.bits == 32)
    return store_each(from, count, to, [](int64_t value) { return static_cast<uint32_t>(value); });
  for (int64_t i = 0; i < count; ++i) set_lane(to, i, element.bits, from[i]);
}

}  // namespace foothill::ascendc
