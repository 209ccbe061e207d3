// For operators that only move elements: they convert between types, but drop no imaginary part.
// BOOL has room, since a number with an imaginary part is true.
#pragma once

#include "base/error.h"
#include "loops/promotion.h"
#include "loops/scalars.h"

namespace foothill {

inline bool loses_imaginary_parts(aclDataType from, aclDataType to) {
  return category_of(from) == Category::kComplex && category_of(to) != Category::kComplex &&
         to != ACL_BOOL;
}

inline void require_room_for_imaginary_parts(const Operand& from, const Operand& to) {
  if (loses_imaginary_parts(from.dtype, to.dtype)) {
    throw Error::of_dtype(text("{} has dtype {}, which cannot hold the imaginary parts of {}",
                               to.name, name_of(to.dtype), from.name));
  }
}

// A complex scalar whose imaginary part is 0 fits any type.
inline void require_room_for_imaginary_part(const char* name, const Scalar& value,
                                            const Operand& to) {
  if (loses_imaginary_parts(value.dtype, to.dtype)) require_real(name, value, to.dtype);
}

}  // namespace foothill
