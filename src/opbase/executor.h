#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "base/spin_lock.h"
#include "opbase/descriptors.h"
#include "opbase/operator_spec.h"
#include "runtime/handle_table.h"
#include "runtime/task.h"

namespace foothill {

// A plan, and the descriptors that each launch reads its addresses from.
struct Executor {
  struct Source {
    int parameter = 0;              // Its place in OperatorSpec::parameters.
    std::optional<size_t> in_list;  // Its place in that argument, if it is a list.
    std::shared_ptr<TensorDescriptor> tensor;
  };

  const OperatorSpec* spec = nullptr;
  Plan plan;
  std::atomic<bool> repeatable{false};
  std::atomic<bool> launching{false};

  int64_t workspace_bytes = 0;  // If positive, the workspace is a last operand with no source.

  // Only a custom operator's executor has these two.
  std::shared_ptr<void> step_list;  // It owns `spec`.
  std::exception_ptr failure;       // Why it cannot be launched.

  std::shared_ptr<const Plan> shared_plan;  // If the plan is cached, this stands in for `plan`.
  std::vector<void*> addresses;             // In place of sources, for opbase/keyed_calls.h.

  SpinLock mutex;               // Guards the descriptors in `sources`.
  std::vector<Source> sources;  // One for each operand.
};

FOOTHILL_API HandleTable<Executor>& executor_handles();

// Clients plan only to learn a size, so an executor is no leak until it is launched and kept.
inline aclOpExecutor* publish(std::shared_ptr<Executor> executor) {
  return static_cast<aclOpExecutor*>(executor_handles().insert(std::move(executor), false));
}

}  // namespace foothill
