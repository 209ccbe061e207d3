// An operator's outputs, as its plan function gets them. The function derives each one's shape and
// dtype and states them here. A C caller's tensor is then checked, and Python's is made to match.
#pragma once

#include <cstdint>
#include <span>

#include "base/export.h"
#include "runtime/plan.h"

namespace foothill {

class Binder;

class FOOTHILL_API Output {
 public:
  // An optional output that the caller does not want.
  Output() = default;
  Output(const Operand& given) : operand_(&given) {}
  // It may be one that `binder` has left open.
  Output(const Operand& operand, Binder& binder, int parameter)
      : operand_(&operand), binder_(&binder), parameter_(parameter) {}

  explicit operator bool() const { return operand_ != nullptr; }
  const char* name() const { return operand_->name; }

  // A given tensor must have `shape`, but may have any dtype that its entry lists. `reason` says
  // where the shape comes from.
  const Operand& with_shape(std::span<const int64_t> shape, aclDataType dtype,
                            const char* reason) const;
  const Operand& like(const Operand& model, aclDataType dtype) const;
  const Operand& like(const Operand& model) const { return like(model, model.dtype); }

  // For an output that may have other shapes too, which the plan function then checks.
  const Operand& given_or(std::span<const int64_t> shape, aclDataType dtype) const;

  // For an output whose shape does not follow from the arguments. Fails if it is open.
  const Operand& given() const;

 private:
  bool is_open() const { return binder_ != nullptr && operand_->dtype == ACL_DT_UNDEFINED; }

  const Operand* operand_ = nullptr;
  Binder* binder_ = nullptr;
  int parameter_ = 0;
};

class OutputList {
 public:
  OutputList(std::span<const Operand> members, Binder& binder, int parameter)
      : members_(members), binder_(&binder), parameter_(parameter) {}

  size_t size() const { return members_.size(); }
  Output operator[](size_t member) const { return {members_[member], *binder_, parameter_}; }

 private:
  std::span<const Operand> members_;
  Binder* binder_;
  int parameter_;
};

}  // namespace foothill
