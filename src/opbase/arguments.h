// The types that plan functions take.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "opbase/checks.h"
#include "opbase/output.h"
#include "opbase/values.h"

namespace foothill {

using OperandList = std::span<const Operand>;

// A parameter that is a tensor in one variant of an operator, and a scalar in another.
class Input {
 public:
  Input(const Operand& tensor) : tensor_(&tensor) {}
  Input(const Scalar& scalar) : scalar_(scalar) {}

  // Null for a scalar.
  const Operand* tensor() const { return tensor_; }
  const Scalar& scalar() const { return scalar_; }
  aclDataType dtype() const { return tensor_ != nullptr ? tensor_->dtype : scalar_.dtype; }

 private:
  const Operand* tensor_ = nullptr;
  Scalar scalar_;
};

}  // namespace foothill
