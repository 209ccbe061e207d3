#include "loops/matrix/shared_type.h"

#include "base/error.h"
#include "loops/promotion.h"

namespace foothill {

void require_same_category(const Operand& operand, const Operand& model) {
  constexpr const char* kNames[] = {"BOOL", "an integer type", "a real floating-point type",
                                    "a complex type"};
  const Category category = category_of(model.dtype);
  if (category_of(operand.dtype) != category) {
    throw Error::of_dtype(text("{} has dtype {}, but it must be {}, as {} has dtype {}",
                               operand.name, name_of(operand.dtype),
                               kNames[static_cast<int>(category)], model.name,
                               name_of(model.dtype)));
  }
}

aclDataType shared_type(std::initializer_list<const Operand*> operands) {
  const Operand& first = **operands.begin();
  aclDataType shared = first.dtype;
  for (const Operand* operand : operands) {
    if (operand == nullptr || operand->dtype == shared) continue;
    require_same_category(*operand, first);
    shared = common_type(shared, operand->dtype);
  }
  return shared;
}

aclDataType computing_type_for(std::initializer_list<const Operand*> operands) {
  return computing_type(shared_type(operands));
}

}  // namespace foothill
