// The two phases, written once. Each operator's generated entry points call these.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "aclnn/acl_meta.h"
#include "base/export.h"
#include "base/function_ref.h"
#include "opbase/checks.h"
#include "opbase/descriptors.h"
#include "opbase/operator_spec.h"
#include "runtime/task.h"

namespace foothill {

constexpr size_t kMaxParameters = 40;

using OperandList = std::span<const Operand>;

// What the descriptors among a call's arguments stand for, by the parameter's place.
struct Arguments {
  Rules rules;
  std::array<const void*, kMaxParameters> values;

  // An Operand, an OperandList, a Scalar or an IntArray. Null for an optional argument that is
  // absent.
  template <class T>
  const T* get(int parameter) const {
    return static_cast<const T*>(values[parameter]);
  }
};

// Checks the arguments against `spec`, calls `plan`, and hands out the executor. `handles` has
// an entry for each parameter, null for those passed by value.
FOOTHILL_API aclnnStatus phase_one(const char* call, const OperatorSpec& spec,
                                   std::initializer_list<const void*> handles,
                                   FunctionRef<Work(const Arguments&)> plan,
                                   uint64_t* workspace_size, aclOpExecutor** executor);

FOOTHILL_API aclnnStatus phase_two(const OperatorSpec& spec, void* workspace,
                                   uint64_t workspace_size, aclOpExecutor* executor,
                                   aclrtStream stream);

// For a custom operator, whose executor may need workspace.
FOOTHILL_API aclnnStatus custom_phase_two(const char* call, void* workspace,
                                          uint64_t workspace_size, aclOpExecutor* executor,
                                          aclrtStream stream);

}  // namespace foothill
