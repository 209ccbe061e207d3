// PyTorch's type promotion, among BOOL, the integers that it has, and the floats.
#pragma once

#include "base/view.h"
#include "opbase/descriptors.h"

namespace foothill {

enum class Category { kBool, kInteger, kFloat };

Category category_of(aclDataType dtype);

// A tensor of rank 0 only counts if its category is the higher one, and so does a scalar.
aclDataType promoted(const View& left, const View& right);
aclDataType promoted(aclDataType tensor, const Scalar& scalar);

// FLOAT, DOUBLE or INT64.
aclDataType computing_type(aclDataType dtype);

}  // namespace foothill
