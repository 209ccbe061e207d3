// The form of a scatter that writes to `out`, and leaves `self` as it is.
#pragma once

#include <initializer_list>

#include "base/function_ref.h"
#include "opbase/arguments.h"

namespace foothill {

// `update` plans the change to `out`, and must have its scatter run `prepare`, which copies `self`.
// Nothing is copied if `out` is `self`. `others` are the operator's other inputs.
Work updated_copy(const Operand& self, Output result, std::initializer_list<Input> others,
                  FunctionRef<Work(const Operand& out, const Work& prepare)> update);

}  // namespace foothill
