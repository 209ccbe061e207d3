// The values of scalar arguments. They convert as aclnnCast does.
#pragma once

#include "base/arithmetic.h"
#include "opbase/values.h"

namespace foothill {

Scalar converted(const Scalar& scalar, aclDataType to);

template <class T>
T value_of(const Scalar& scalar) {
  return load_unaligned<T>(converted(scalar, kDTypeOf<T>).bytes.data());
}

// Fails if it has an imaginary part, which a result of the real type `result` would drop.
void require_real(const char* name, const Scalar& scalar, aclDataType result);

// Fails if it has a fraction, which operands of the integer type `operands` would drop. Its own
// type may be a float, since some clients pass 1 as a FLOAT whatever the tensors are.
void require_whole(const char* name, const Scalar& scalar, aclDataType operands);

// A scalar that elements of the type `compared` can be ordered against. Integers are compared as
// INT64 at most, so for them it saturates to that type, and NaN is refused.
Scalar as_bound(const char* name, const Scalar& scalar, aclDataType compared);

}  // namespace foothill
