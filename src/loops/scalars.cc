#include "loops/scalars.h"

#include <cmath>

#include "base/error.h"
#include "kernels/convert.h"
#include "loops/promotion.h"

namespace foothill {
namespace {

template <class T>
Scalar as_float_type(const Scalar& scalar, aclDataType to) {
  const auto value = load_unaligned<T>(scalar.bytes.data());
  return to == ACL_FLOAT ? scalar_of(static_cast<float>(value))
                         : scalar_of(static_cast<double>(value));
}

}  // namespace

Scalar converted(const Scalar& scalar, aclDataType to) {
  if (scalar.dtype == to) return scalar;
  // A pipeline would convert a whole block, which shows in the time of a small call.
  if (to == ACL_FLOAT || to == ACL_DOUBLE) {
    if (scalar.dtype == ACL_FLOAT) return as_float_type<float>(scalar, to);
    if (scalar.dtype == ACL_DOUBLE) return as_float_type<double>(scalar, to);
    if (scalar.dtype == ACL_INT64) return as_float_type<int64_t>(scalar, to);
  }
  Scalar result{to};
  conversion_pipeline(scalar.dtype, to)
      .run({.in = scalar.bytes.data(), .out = result.bytes.data(), .count = 1});
  return result;
}

void require_real(const char* name, const Scalar& scalar, aclDataType result) {
  if (category_of(scalar.dtype) != Category::kComplex) return;
  const Scalar wide = converted(scalar, ACL_COMPLEX128);
  const auto imaginary = load_unaligned<double>(&wide.bytes[sizeof(double)]);
  if (imaginary != 0) {
    refuse("{} has the imaginary part {}, but the result has dtype {}", name, imaginary,
           name_of(result));
  }
}

void require_whole(const char* name, const Scalar& scalar, aclDataType operands) {
  const auto real = value_of<double>(scalar);
  if (category_of(scalar.dtype) >= Category::kFloat &&
      static_cast<double>(value_of<int64_t>(scalar)) != real) {
    refuse("{} is {}, but must be a whole number for {} operands", name, real, name_of(operands));
  }
}

Scalar as_bound(const char* name, const Scalar& scalar, aclDataType compared) {
  if (category_of(compared) >= Category::kFloat) return scalar;
  if (std::isnan(value_of<double>(scalar))) {
    refuse("{} is nan, which {} elements cannot be compared with", name, name_of(compared));
  }
  const bool wraps = scalar.dtype == ACL_UINT64 && value_of<int64_t>(scalar) < 0;
  return wraps ? scalar_of(int64_t{INT64_MAX}) : scalar;
}

}  // namespace foothill
