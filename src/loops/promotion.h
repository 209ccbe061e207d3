// PyTorch's type promotion.
#pragma once

#include <span>

#include "opbase/arguments.h"

namespace foothill {

enum class Category { kBool, kInteger, kFloat, kComplex };

constexpr Category category_of(aclDataType dtype) {
  constexpr DTypeSet kIntegers = {ACL_INT4,  ACL_INT8,   ACL_UINT8, ACL_INT16, ACL_UINT16,
                                  ACL_INT32, ACL_UINT32, ACL_INT64, ACL_UINT64};
  constexpr DTypeSet kComplex = {ACL_COMPLEX32, ACL_COMPLEX64, ACL_COMPLEX128};
  if (kIntegers.contains(dtype)) return Category::kInteger;
  if (kComplex.contains(dtype)) return Category::kComplex;
  return dtype == ACL_BOOL ? Category::kBool : Category::kFloat;
}

// The type of a complex number's parts. Any other type is its own.
constexpr aclDataType real_type(aclDataType dtype) {
  if (dtype == ACL_COMPLEX32) return ACL_FLOAT16;
  return dtype == ACL_COMPLEX64 ? ACL_FLOAT : dtype == ACL_COMPLEX128 ? ACL_DOUBLE : dtype;
}

// Of two tensors that have axes. Fails for a pair that has none, such as UINT64 and INT8.
aclDataType common_type(aclDataType left, aclDataType right);

// The type that some inputs promote to. A tensor of rank 0 only counts if its category is higher
// than that of the tensors with axes, and a scalar only if its category is higher than that of all
// tensors.
class Promotion {
 public:
  void add(const Input& input);
  aclDataType result() const;

 private:
  aclDataType with_axes_ = ACL_DT_UNDEFINED;
  aclDataType rankless_ = ACL_DT_UNDEFINED;
  aclDataType scalars_ = ACL_DT_UNDEFINED;
};

aclDataType promoted(std::span<const Input> inputs);

// FLOAT, DOUBLE, INT64, COMPLEX64 or COMPLEX128.
aclDataType computing_type(aclDataType dtype);

}  // namespace foothill
