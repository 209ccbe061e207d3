#include "ascendc/core/rounding.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "ascendc/core/small_floats.h"

namespace foothill::ascendc {
namespace {

using enum RoundMode;

constexpr int64_t kBatch = 256;

RealFormat format_of(Type type, double value) {
  if (is_small_float(type)) return small_format_of(type, value);
  if (type == Type::kHalf) return {10, -14, 65504};
  if (type == Type::kBfloat16) return {7, -126, 0x1.FEp127};
  return {23, -126, std::numeric_limits<float>::max()};
}

double round_to_whole(double value, RoundMode mode) {
  switch (mode) {
    case CAST_FLOOR:
      return std::floor(value);
    case CAST_CEIL:
      return std::ceil(value);
    case CAST_ROUND:
      return std::round(value);
    case CAST_TRUNC:
      return std::trunc(value);
    case CAST_ODD: {
      const double whole = std::trunc(value);
      return whole == value || std::fmod(whole, 2) != 0 ? whole : whole + std::copysign(1, value);
    }
    default:
      return std::nearbyint(value);
  }
}

// Exact, or rounded to odd with bits to spare, so that it rounds to a float as the integer would.
double widened(int64_t value) {
  constexpr int64_t kDropped = (1 << 11) - 1;
  constexpr int64_t kExact = int64_t{1} << 53;
  const bool is_exact = (value > -kExact && value < kExact) || (value & kDropped) == 0;
  return static_cast<double>(is_exact ? value : (value & ~kDropped) | (kDropped + 1));
}

struct IntegerRange {
  explicit IntegerRange(Element element) {
    const bool is_signed =
        TypeSet{Type::kInt4, Type::kInt8, Type::kInt16, Type::kInt32, Type::kInt64}.contains(
            element.type);
    const int magnitude_bits = element.type == Type::kBool ? 1 : element.bits - (is_signed ? 1 : 0);
    highest = std::numeric_limits<int64_t>::max() >> std::max(0, 63 - magnitude_bits);
    lowest = is_signed ? -highest - 1 : 0;
  }

  int64_t saturate(double whole) const {
    if (std::isnan(whole)) return 0;
    if (whole >= static_cast<double>(highest)) return highest;
    return whole <= static_cast<double>(lowest) ? lowest : static_cast<int64_t>(whole);
  }

  int64_t lowest;
  int64_t highest;
};

void convert_batch(Element to_type, Element from_type, RoundMode mode, const std::byte* from,
                   int64_t count, std::byte* to) {
  float reals[kBatch];
  int64_t integers[kBatch];
  const bool from_real = is_real(from_type.type);
  if (from_real) {
    decode(from_type, from, count, reals);
  } else {
    decode(from_type, from, count, integers);
  }

  if (!is_real(to_type.type)) {
    const IntegerRange range(to_type);
    for (int64_t i = 0; i < count; ++i) {
      integers[i] = from_real ? range.saturate(round_to_whole(reals[i], mode))
                              : std::clamp(integers[i], range.lowest, range.highest);
    }
    return encode(to_type, integers, count, to);
  }

  const bool to_whole = from_type.type == Type::kFloat && to_type.type == Type::kFloat;
  const bool encoding_rounds_right =
      from_real && !to_whole && (mode == CAST_NONE || mode == CAST_RINT);
  for (int64_t i = 0; i < count && !encoding_rounds_right; ++i) {
    const double exact = from_real ? reals[i] : widened(integers[i]);
    reals[i] = static_cast<float>(to_whole ? round_to_whole(exact, mode)
                                           : round_to(format_of(to_type.type, exact), exact, mode));
  }
  encode(to_type, reals, count, to);
}

}  // namespace

float largest_of(Type type) { return static_cast<float>(format_of(type, 1).largest); }

double round_to(const RealFormat& format, double value, RoundMode mode) {
  if (!std::isfinite(value) || value == 0) return value;
  const double step =
      std::ldexp(1, std::max(std::ilogb(value), format.lowest_exponent) - format.fraction_bits);
  const double rounded = round_to_whole(value / step, mode) * step;
  if (std::abs(rounded) <= format.largest) return rounded;
  const bool stays_finite =
      mode == CAST_TRUNC || mode == CAST_ODD || mode == (value > 0 ? CAST_FLOOR : CAST_CEIL);
  return std::copysign(stays_finite ? format.largest : std::numeric_limits<double>::infinity(),
                       value);
}

void convert(Element to_type, Element from_type, RoundMode mode, const std::byte* from,
             int64_t count, std::byte* to) {
  for (int64_t done = 0; done < count; done += kBatch) {
    convert_batch(to_type, from_type, mode, from + bytes_in(from_type, done),
                  std::min(kBatch, count - done), to + bytes_in(to_type, done));
  }
}

}  // namespace foothill::ascendc
