#include "ops/random/number_line.h"

#include <algorithm>
#include <cmath>

#include "loops/promotion.h"

namespace foothill {

NumberLine::NumberLine(aclDataType dtype) {
  const int bits = dtype == ACL_BOOL ? 1 : bits_of(dtype);
  if (category_of(dtype) != Category::kFloat) {
    const bool is_signed = DTypeSet{ACL_INT8, ACL_INT16, ACL_INT32, ACL_INT64}.contains(dtype);
    least_ = is_signed ? -std::ldexp(1.0L, bits - 1) : 0;
    most_ = least_ + (std::ldexp(1.0L, bits) - 1);
    return;
  }
  digits_ = dtype == ACL_DOUBLE ? 53 : dtype == ACL_FLOAT ? 24 : dtype == ACL_FLOAT16 ? 11 : 8;
  const int most_exponent = (1 << (bits - digits_ - 1)) - 1;
  least_step_exponent_ = 2 - most_exponent - digits_;
  most_ = std::ldexp(2 - std::ldexp(1.0L, 1 - digits_), most_exponent);
  least_ = -most_;
}

long double NumberLine::last_consecutive() const {
  return std::min(most_, std::ldexp(1.0L, digits_));
}

long double NumberLine::rounded_down(long double value) const {
  if (value == 0) return value;
  const int step = std::max(std::ilogb(value) + 1 - digits_, least_step_exponent_);
  return std::ldexp(std::floor(std::ldexp(value, -step)), step);
}

}  // namespace foothill
