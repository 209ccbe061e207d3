#include "ascendc/core/small_floats.h"

#include <cmath>

#include "base/number_formats.h"

namespace foothill::ascendc {

RealFormat small_format_of(Type type, double value) {
  switch (type) {
    case Type::kFloat8E4M3:
      return {3, -6, 448};
    case Type::kFloat8E5M2:
      return {2, -14, 57344};
    case Type::kFloat8E8M0:
      return {0, -127, 0x1p127};
    case Type::kFloat4E2M1:
      return {1, 0, 6};
    case Type::kFloat4E1M2:
      return {2, 0, 1.75};
    default: {
      const int distance = std::isnormal(value) ? std::abs(std::ilogb(value)) : 0;
      return {distance <= 3 ? 3 : distance <= 7 ? 2 : distance <= 15 ? 1 : 0, -22, 32768};
    }
  }
}

float small_float_value(Type type, uint8_t code) {
  if (type == Type::kHiFloat8) return hifloat8_to_float(code);
  if (type == Type::kFloat8E5M2) return half_to_float(code << 8);
  if (type == Type::kFloat8E8M0) return code == UINT8_MAX ? NAN : std::ldexp(1.0F, code - 127);
  const int sign = type == Type::kFloat8E4M3 ? 0x80 : 0x8;
  const int body = code & (sign - 1);
  if (body == 0x7F) return NAN;
  const RealFormat format = small_format_of(type, 1);
  // Subnormal numbers have the step of the first exponent, and no hidden bit.
  const int above_lowest = std::max((body >> format.fraction_bits) - 1, 0);
  const float magnitude =
      std::ldexp(static_cast<float>(body - (above_lowest << format.fraction_bits)),
                 format.lowest_exponent + above_lowest - format.fraction_bits);
  return (code & sign) != 0 ? -magnitude : magnitude;
}

uint8_t small_float_code(Type type, float value) {
  const RealFormat format = small_format_of(type, value);
  const bool has_four_bits = type == Type::kFloat4E2M1 || type == Type::kFloat4E1M2;
  const int sign = type == Type::kFloat8E8M0 ? 0 : has_four_bits ? 0x8 : 0x80;
  const uint8_t nan = has_four_bits             ? 0
                      : type == Type::kHiFloat8 ? kHiFloat8Nan
                                                : UINT8_MAX & ~sign;
  if (std::isnan(value)) return nan;
  double magnitude = round_to(format, std::abs(value), RoundMode::CAST_RINT);
  if (has_four_bits) magnitude = std::min(magnitude, format.largest);
  // Neither has a negative zero, and the first has no zero at all.
  if (magnitude == 0 && (type == Type::kFloat8E8M0 || type == Type::kHiFloat8)) return 0;
  for (int code = 0; code < (sign != 0 ? sign : UINT8_MAX); ++code) {
    if (small_float_value(type, code) == magnitude) return code | (std::signbit(value) ? sign : 0);
  }
  return nan;
}

}  // namespace foothill::ascendc
