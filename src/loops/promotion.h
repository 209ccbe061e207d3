// PyTorch's type promotion.
#pragma once

#include <span>

#include "opbase/arguments.h"

namespace foothill {

enum class Category { kBool, kInteger, kFloat, kComplex };

Category category_of(aclDataType dtype);

// The type of a complex number's parts. Any other type is its own.
aclDataType real_type(aclDataType dtype);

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
