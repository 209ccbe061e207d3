// How the tensors of a product, a window operator or attention may differ in type.
#pragma once

#include <initializer_list>

#include "runtime/plan.h"

namespace foothill {

// Fails unless both are floats, both integers, both complex or both BOOL.
void require_same_category(const Operand& operand, const Operand& model);

// The type that they promote to. All must be of the first one's category. Later nulls are skipped.
aclDataType shared_type(std::initializer_list<const Operand*> operands);

// The type to compute in. With the output among `operands`, no tensor has wider elements.
aclDataType computing_type_for(std::initializer_list<const Operand*> operands);

}  // namespace foothill
