// The two phases, written once. Each operator's generated entry points call these.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "aclnn/acl_meta.h"
#include "base/export.h"
#include "opbase/binder.h"
#include "opbase/operator_spec.h"

namespace foothill {

// One argument of a C function: a handle, a string or a number.
struct CArgument {
  template <class T>
  CArgument(T value) {
    if constexpr (std::is_pointer_v<T>) {
      pointer = value;
    } else {
      number = static_cast<std::conditional_t<std::is_floating_point_v<T>, double, int64_t>>(value);
    }
  }

  const void* pointer = nullptr;
  Number number;
};

// Checks the arguments against `spec`, plans the call, and hands out the executor.
FOOTHILL_API aclnnStatus phase_one(const char* call, const OperatorSpec& spec,
                                   std::initializer_list<CArgument> arguments,
                                   uint64_t* workspace_size, aclOpExecutor** executor);

FOOTHILL_API aclnnStatus phase_two(const OperatorSpec& spec, void* workspace,
                                   uint64_t workspace_size, aclOpExecutor* executor,
                                   aclrtStream stream);

// For a custom operator, whose executor may need workspace.
FOOTHILL_API aclnnStatus custom_phase_two(const char* call, void* workspace,
                                          uint64_t workspace_size, aclOpExecutor* executor,
                                          aclrtStream stream);

}  // namespace foothill
