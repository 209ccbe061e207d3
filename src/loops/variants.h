// The in-place and foreach variants of an operator, in terms of its plan function. Only generated
// code calls these.
#pragma once

#include <cstddef>
#include <initializer_list>

#include "base/export.h"
#include "base/function_ref.h"
#include "runtime/plan.h"

namespace foothill {

// `plan` reads the operand that it is given, and writes `self`. If its work cannot run in place,
// it is given a copy.
FOOTHILL_API Work in_place(const Operand& self, FunctionRef<Work(const Operand& source)> plan);

struct ListSize {
  const char* name;
  size_t size;
};

// Plans the call for each place in the lists, which must be of one size.
Work for_each_member(std::initializer_list<ListSize> lists, FunctionRef<Work(size_t)> plan);

}  // namespace foothill
