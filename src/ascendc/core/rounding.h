// Conversion between element types in each of the rounding modes.
#pragma once

#include "ascendc/core/elements.h"

namespace foothill::ascendc {

using AscendC::RoundMode;

// A binary floating-point format.
struct RealFormat {
  int fraction_bits;
  int lowest_exponent;  // Of a normal number.
  double largest;
};

// Of a floating-point type.
float largest_of(Type type);

// What the cube rounds float inputs to in its HF32 mode.
constexpr RealFormat kHf32 = {11, -126, 0x1.FFEp127};

// CAST_NONE rounds as CAST_RINT does. Overflow follows IEEE 754.
double round_to(const RealFormat& format, double value, RoundMode mode);

// Rounds once. Integer results saturate, and NaN gives 0. From float to float it rounds to a whole
// number.
void convert(Element to_type, Element from_type, RoundMode mode, const std::byte* from,
             int64_t count, std::byte* to);

}  // namespace foothill::ascendc
