// A custom operator wins over the built-in one of its name, even in a program that was linked
// without it: the built-in entry points forward.
#pragma once

#include <string>

#include "base/export.h"
#include "opbase/operator_spec.h"

namespace foothill {

// Both are null if no package has the operator.
struct Override {
  void* phase_one = nullptr;
  void* phase_two = nullptr;
};

// Searches the packages. One that has the name but cannot stand in is reported and passed over.
FOOTHILL_API Override find_override(const OperatorSpec& spec) noexcept;

template <const OperatorSpec& kSpec>
const Override& override_of() {
  static const Override found = find_override(kSpec);
  return found;
}

// `custom` if there is one, as a function of the built-in's type.
template <class Function>
Function* prefer(void* custom, Function* builtin) {
  return custom != nullptr ? reinterpret_cast<Function*>(custom) : builtin;
}

}  // namespace foothill
