// The values of scalar arguments. They convert as aclnnCast does.
#pragma once

#include <cstdint>

#include "base/arithmetic.h"
#include "kernels/convert.h"
#include "opbase/values.h"

namespace foothill {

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

}  // namespace foothill
