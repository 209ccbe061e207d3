// How the generated entry points of each family are found.
#pragma once

#include <span>
#include <vector>

#include "opbase/operator_spec.h"

namespace foothill {

struct BuiltinOperator {
  const OperatorSpec* spec;
  // The functions that run when no custom operator takes their place.
  void* phase_one;
  void* phase_two;
};

// The definition is generated.
std::vector<std::span<const BuiltinOperator>> operators_by_family();

}  // namespace foothill
