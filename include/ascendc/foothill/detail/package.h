// What generated aclnn functions and the launching macros call.
#pragma once

#include <cstddef>
#include <vector>

#include "aclnn/acl_meta.h"
#include "foothill/detail/attribute.h"
#include "foothill/detail/module.h"

#pragma GCC visibility push(default)
namespace foothill::detail {

// What is given for one of an OpDef's tensors. Arrays and scalars become constant tensors.
struct TensorArgument {
  enum class Kind { kTensor, kList, kScalar, kIntArray, kFloatArray, kBoolArray };

  TensorArgument(std::nullptr_t) {}
  TensorArgument(const aclTensor* tensor) : handle(tensor) {}
  TensorArgument(const aclTensorList* list) : kind(Kind::kList), handle(list) {}
  TensorArgument(const aclScalar* scalar) : kind(Kind::kScalar), handle(scalar) {}
  TensorArgument(const aclIntArray* array) : kind(Kind::kIntArray), handle(array) {}
  TensorArgument(const aclFloatArray* array) : kind(Kind::kFloatArray), handle(array) {}
  TensorArgument(const aclBoolArray* array) : kind(Kind::kBoolArray), handle(array) {}

  Kind kind = Kind::kTensor;
  const void* handle = nullptr;
};

// Each list is in the OpDef's order.
struct KernelArguments {
  std::vector<TensorArgument> inputs;
  std::vector<Attribute> attributes;
  std::vector<TensorArgument> outputs;
};

// The two phases of a generated function, which is called `name`.
aclnnStatus plan_operator(const Module& module, const char* name, const char* type,
                          const KernelArguments& arguments, uint64_t* workspace_size,
                          aclOpExecutor** executor) noexcept;
aclnnStatus run_operator(const char* name, void* workspace, uint64_t workspace_size,
                         aclOpExecutor* executor, aclrtStream stream) noexcept;

}  // namespace foothill::detail
#pragma GCC visibility pop
