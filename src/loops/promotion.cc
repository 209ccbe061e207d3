#include "loops/promotion.h"

namespace foothill {
namespace {

aclDataType common_type(aclDataType left, aclDataType right) {
  if (left == right) return left;
  const Category category = category_of(left);
  if (category != category_of(right)) return category > category_of(right) ? left : right;
  if (bits_of(left) != bits_of(right)) return bits_of(left) > bits_of(right) ? left : right;
  return category == Category::kFloat ? ACL_FLOAT : ACL_INT16;  // The two of 16 or of 8 bits.
}

}  // namespace

Category category_of(aclDataType dtype) {
  constexpr DTypeSet kFloats = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_DOUBLE};
  if (dtype == ACL_BOOL) return Category::kBool;
  return kFloats.contains(dtype) ? Category::kFloat : Category::kInteger;
}

aclDataType promoted(const View& left, const View& right) {
  if ((left.rank == 0) == (right.rank == 0)) return common_type(left.dtype, right.dtype);
  const aclDataType strong = left.rank > 0 ? left.dtype : right.dtype;
  const aclDataType weak = left.rank > 0 ? right.dtype : left.dtype;
  return category_of(weak) > category_of(strong) ? weak : strong;
}

aclDataType promoted(aclDataType tensor, const Scalar& scalar) {
  const Category category = category_of(scalar.dtype);
  if (category <= category_of(tensor)) return tensor;
  return category == Category::kFloat ? ACL_FLOAT : ACL_INT64;
}

aclDataType computing_type(aclDataType dtype) {
  if (category_of(dtype) != Category::kFloat) return ACL_INT64;
  return dtype == ACL_DOUBLE ? ACL_DOUBLE : ACL_FLOAT;
}

}  // namespace foothill
