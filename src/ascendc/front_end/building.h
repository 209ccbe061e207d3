// How the functions that a hand-written front end calls reach its graph.
#pragma once

#include "ascendc/front_end/graph.h"
#include "ascendc/host/call_scope.h"

namespace foothill::ascendc {

// Calls `body` with the executor's graph and returns the status. Front ends often ignore that, so
// a failure also keeps the executor from launching. Its message starts with `what`.
aclnnStatus extend_graph(const aclOpExecutor* executor, const std::string& what,
                         FunctionRef<void(Graph&)> body) noexcept;

// The same for a body that makes something. Null if it fails.
template <class Body>
auto make_in_graph(const aclOpExecutor* executor, const char* what, const Body& body) noexcept {
  decltype(body(std::declval<Graph&>())) made = nullptr;
  extend_graph(executor, what, [&](Graph& graph) { made = body(graph); });
  return made;
}

}  // namespace foothill::ascendc
