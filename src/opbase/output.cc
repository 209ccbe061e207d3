#include "opbase/output.h"

#include "opbase/binder.h"
#include "opbase/checks.h"

namespace foothill {

const Operand& Output::with_shape(std::span<const int64_t> shape, aclDataType dtype,
                                  const char* reason) const {
  require_shape(given_or(shape, dtype), shape, reason);
  return *operand_;
}

const Operand& Output::like(const Operand& model, aclDataType dtype) const {
  require_same_shape(given_or(model.shape(), dtype), model);
  return *operand_;
}

const Operand& Output::given_or(std::span<const int64_t> shape, aclDataType dtype) const {
  if (is_open()) binder_->make_output(parameter_, operand_->slot, shape, dtype);
  return *operand_;
}

const Operand& Output::given() const {
  if (is_open()) fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null", name());
  return *operand_;
}

}  // namespace foothill
