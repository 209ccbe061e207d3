// How the functions that a hand-written front end calls reach its step list.
#pragma once

#include "ascendc/front_end/step_list.h"
#include "ascendc/host/call_scope.h"

namespace foothill::ascendc {

// Calls `body` with the executor's step list and returns the status. Front ends often ignore that,
// so a failure also keeps the executor from launching. Its message starts with `what`.
aclnnStatus extend_steps(const aclOpExecutor* executor, const std::string& what,
                         FunctionRef<void(StepList&)> body) noexcept;

// The same for a body that makes something. Null if it fails.
template <class Body>
auto make_in_steps(const aclOpExecutor* executor, const char* what, const Body& body) noexcept {
  decltype(body(std::declval<StepList&>())) made = nullptr;
  extend_steps(executor, what, [&](StepList& steps) { made = body(steps); });
  return made;
}

}  // namespace foothill::ascendc
