// Every operator's two public functions, callable by name. The table is generated.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "aclnn/acl_meta.h"

namespace foothill::test {

// One argument. The parameter's type decides which field is read.
struct Value {
  void* handle = nullptr;
  int64_t integer = 0;
  double real = 0;

  template <class T>
  T as() const {
    if constexpr (std::is_pointer_v<T>) {
      return static_cast<T>(handle);
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(real);
    } else {
      return static_cast<T>(integer);
    }
  }
};

struct OperatorCall {
  const char* name;
  aclnnStatus (*plan)(const Value* values, uint64_t* workspace_size, aclOpExecutor** executor);
  aclnnStatus (*launch)(void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                        aclrtStream stream);
};

std::span<const OperatorCall> operator_calls();

inline const OperatorCall& operator_call(const std::string& name) {
  for (const OperatorCall& call : operator_calls()) {
    if (name == call.name) return call;
  }
  throw std::invalid_argument("no operator is named " + name);
}

}  // namespace foothill::test
