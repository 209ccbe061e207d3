// The values of scalar arguments. They convert as aclnnCast does.
#pragma once

#include <cstdint>
#include <type_traits>

#include "base/arithmetic.h"
#include "kernels/convert.h"
#include "opbase/descriptors.h"

namespace foothill {

// For the three types that operators compute in.
template <class T>
constexpr aclDataType kDTypeOf = std::is_same_v<T, float>    ? ACL_FLOAT
                                 : std::is_same_v<T, double> ? ACL_DOUBLE
                                                             : ACL_INT64;

inline Scalar converted(const Scalar& scalar, aclDataType to) {
  if (scalar.dtype == to) return scalar;
  Scalar result{to};
  conversion_pipeline(scalar.dtype, to)
      .run({.in = {scalar.bytes.data()}, .out = result.bytes.data(), .count = 1});
  return result;
}

template <class T>
T value_of(const Scalar& scalar) {
  return load_unaligned<T>(converted(scalar, kDTypeOf<T>).bytes.data());
}

// The bits of `scalar` as an element of `dtype`, which has at most 64.
inline uint64_t code_of(const Scalar& scalar, aclDataType dtype) {
  return load_unaligned<uint64_t>(converted(scalar, dtype).bytes.data());
}

template <class T>
Scalar scalar_of(T value) {
  Scalar scalar{kDTypeOf<T>};
  store_unaligned(value, scalar.bytes.data());
  return scalar;
}

}  // namespace foothill
