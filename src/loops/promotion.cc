#include "loops/promotion.h"

#include <algorithm>
#include <utility>

namespace foothill {
namespace {

constexpr DTypeSet kUnsigned = {ACL_UINT8, ACL_UINT16, ACL_UINT32, ACL_UINT64};

aclDataType complex_type(aclDataType part) {
  return part == ACL_DOUBLE ? ACL_COMPLEX128 : part == ACL_FLOAT16 ? ACL_COMPLEX32 : ACL_COMPLEX64;
}

aclDataType common_integer(aclDataType left, aclDataType right) {
  const auto [narrow, wide] = std::minmax(left, right, [](aclDataType a, aclDataType b) {
    return std::pair(bits_of(a), kUnsigned.contains(a)) <
           std::pair(bits_of(b), kUnsigned.contains(b));
  });
  if (!kUnsigned.contains(wide) || kUnsigned.contains(narrow)) return wide;
  if (wide == ACL_UINT64) {
    throw Error::of_dtype(text("no dtype holds both {} and {}", name_of(left), name_of(right)));
  }
  return wide == ACL_UINT8 ? ACL_INT16 : wide == ACL_UINT16 ? ACL_INT32 : ACL_INT64;
}

// ACL_DT_UNDEFINED stands for no operand.
aclDataType combined(aclDataType strong, aclDataType weak) {
  if (strong == ACL_DT_UNDEFINED) return weak;
  if (weak == ACL_DT_UNDEFINED || category_of(weak) <= category_of(strong)) return strong;
  // A complex scalar leaves a float tensor its precision.
  return category_of(strong) == Category::kFloat ? complex_type(strong) : weak;
}

aclDataType default_type(Category category) {
  constexpr aclDataType kByCategory[] = {ACL_BOOL, ACL_INT64, ACL_FLOAT, ACL_COMPLEX64};
  return kByCategory[static_cast<int>(category)];
}

}  // namespace

aclDataType common_type(aclDataType left, aclDataType right) {
  if (left == right) return left;
  const Category category = std::max(category_of(left), category_of(right));
  if (category == Category::kComplex) {
    return complex_type(common_type(real_type(left), real_type(right)));
  }
  if (category_of(left) != category_of(right)) return category_of(left) == category ? left : right;
  if (category == Category::kInteger) return common_integer(left, right);
  if (bits_of(left) == bits_of(right)) return ACL_FLOAT;
  return bits_of(left) > bits_of(right) ? left : right;
}

void Promotion::add(const Input& input) {
  const Operand* tensor = input.tensor();
  aclDataType& so_far = tensor == nullptr ? scalars_ : tensor->rank == 0 ? rankless_ : with_axes_;
  const aclDataType dtype =
      tensor != nullptr ? tensor->dtype : default_type(category_of(input.dtype()));
  so_far = so_far == ACL_DT_UNDEFINED ? dtype : common_type(so_far, dtype);
}

aclDataType Promotion::result() const {
  return combined(with_axes_, combined(rankless_, scalars_));
}

aclDataType promoted(std::span<const Input> inputs) {
  Promotion promotion;
  for (const Input& input : inputs) promotion.add(input);
  return promotion.result();
}

aclDataType computing_type(aclDataType dtype) {
  if (category_of(dtype) < Category::kFloat) return ACL_INT64;
  const aclDataType part = real_type(dtype) == ACL_DOUBLE ? ACL_DOUBLE : ACL_FLOAT;
  return category_of(dtype) == Category::kComplex ? complex_type(part) : part;
}

}  // namespace foothill
