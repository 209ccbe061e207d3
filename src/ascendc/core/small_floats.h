// The codes of the 950's floating-point types of 8 and 4 bits.
#pragma once

#include "ascendc/core/rounding.h"

namespace foothill::ascendc {

constexpr bool is_small_float(Type type) { return type > Type::kDouble && type < Type::kOther; }

// hifloat8_t has fewer fraction bits the further `value` is from 1.
RealFormat small_format_of(Type type, double value);

float small_float_value(Type type, uint8_t code);
// Rounds to nearest. Overflow gives infinity, or NaN if the type has none, or else its largest
// value. A type with no NaN gives 0 for one.
uint8_t small_float_code(Type type, float value);

}  // namespace foothill::ascendc
