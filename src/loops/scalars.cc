#include "loops/scalars.h"

#include <cmath>
#include <optional>

#include "base/error.h"
#include "kernels/convert.h"
#include "loops/promotion.h"

namespace foothill {
namespace {

// Nothing, unless C++ converts the value as aclnnCast does.
template <class T>
std::optional<Scalar> converted_plainly(const Scalar& scalar, aclDataType to) {
  const auto value = load_unaligned<T>(scalar.bytes.data());
  if (to == ACL_FLOAT) return scalar_of(static_cast<float>(value));
  if (to == ACL_DOUBLE) return scalar_of(static_cast<double>(value));
  if constexpr (std::is_floating_point_v<T>) {
    if (!(std::abs(value) < T{0x1p31})) return std::nullopt;
  }
  if (to == ACL_INT64) return scalar_of(static_cast<int64_t>(value));
  if (to == ACL_INT32) return scalar_of(static_cast<int32_t>(value));
  return std::nullopt;
}

}  // namespace

Scalar converted(const Scalar& scalar, aclDataType to) {
  if (scalar.dtype == to) return scalar;
  // A pipeline would convert a whole block, which shows in the time of a small call.
  std::optional<Scalar> plain;
  if (scalar.dtype == ACL_FLOAT) plain = converted_plainly<float>(scalar, to);
  if (scalar.dtype == ACL_DOUBLE) plain = converted_plainly<double>(scalar, to);
  if (scalar.dtype == ACL_INT32) plain = converted_plainly<int32_t>(scalar, to);
  if (scalar.dtype == ACL_INT64) plain = converted_plainly<int64_t>(scalar, to);
  if (plain) return *plain;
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
