#pragma once

#include "base/function_ref.h"

namespace foothill::ascendc {

// Runs an author's host code. If that crashes, it fails with `status` and the line. What was on the
// code's stack is then leaked.
void call_guarded(int status, FunctionRef<void()> body);

}  // namespace foothill::ascendc
