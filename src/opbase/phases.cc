#include "opbase/phases.h"

#include "base/arithmetic.h"
#include "base/boundary.h"
#include "base/settings.h"
#include "opbase/bind_handles.h"
#include "opbase/call_key.h"
#include "opbase/executor.h"
#include "opbase/keyed_calls.h"
#include "runtime/context.h"
#include "runtime/deferred_refusal.h"
#include "runtime/findings.h"
#include "runtime/memory.h"

namespace foothill {
namespace {

// With no chip named, checking mode plans for the one that device queries report.
Rules rules_for(const Settings& chosen) {
  const Chip* chip =
      chosen.chip == nullptr && is_checked(Check::kChipRefusal) ? &reported_chip() : chosen.chip;
  return {chip, chip != nullptr && determinism_requested()};
}

// It is never touched. Its size follows the call, so that reusing another call's shows.
void ask_for_workspace(Executor& executor) {
  constexpr int64_t kLeastBytes = 1024;
  constexpr int64_t kMostBytes = int64_t{16} << 20;
  std::vector<Operand>& operands = executor.plan.operands;
  int64_t elements = 0;
  for (const Operand& operand : operands) elements = std::max(elements, operand.count());
  if (elements == 0) return;
  const int64_t bytes = executor.workspace_bytes =
      std::min(round_up(elements, kLeastBytes), kMostBytes);
  operands.push_back(operand_of_bytes("workspace", Access::kScratch, operands.size(), bytes));
}

// The descriptors that the launch was given become the results' own, for aclGetViewShape.
Task::ShapeListener reshaper_of(std::vector<Executor::Source> sources) {
  return [sources = std::move(sources)](int slot, std::span<const int64_t> shape) {
    TensorDescriptor& tensor = *sources[slot].tensor;
    tensor.dims.assign(shape);
    tensor.strides.assign(contiguous_strides(shape));
    tensor.update_view();
  };
}

void plan_or_find(Executor& executor, const Settings& chosen, const CArgument* arguments) {
  const Rules rules = rules_for(chosen);
  PlanKey key;
  // A custom operator's planning is its author's code, which may depend on anything.
  const bool has_key = caches_plans(chosen) && executor.spec->chips != nullptr &&
                       describe_call(executor, arguments, key);
  if (has_key) executor.shared_plan = find_plan(key, chosen).plan;
  if (executor.shared_plan) {
    for (const Operand& operand : executor.shared_plan->operands) {
      void* address = executor.sources[operand.slot].tensor->address;
      if (address != nullptr) resolve(operand.name, address, operand.bytes);
    }
    return;
  }
  executor.sources.clear();
  plan_from_handles(executor, rules, arguments);
  if (!has_key || !is_worth_caching(executor.plan)) return;
  // Launchers write the count of owners while a worker reads the plan, so the two lie apart.
  executor.shared_plan = std::make_unique<const Plan>(std::move(executor.plan));
  keep_plan(key, chosen, {executor.spec, executor.shared_plan});
}

Task bind(const std::shared_ptr<Executor>& executor, void* workspace) {
  std::shared_ptr<const Plan> plan = executor->shared_plan;
  if (!plan) plan = {executor, &executor->plan};
  if (!executor->addresses.empty()) {
    return {std::move(plan), [&](int slot) { return executor->addresses[slot]; }};
  }
  const std::lock_guard lock(executor->mutex);
  const std::vector<Executor::Source>& sources = executor->sources;
  Task task(std::move(plan), [&](int slot) {
    return slot < std::ssize(sources) ? sources[slot].tensor->address.load() : workspace;
  });
  if (task.plan().work.gives_shapes) task.listen_for_shapes(reshaper_of(sources));
  return task;
}

void check_workspace_pointer(const void* workspace, uint64_t workspace_size) {
  if (workspace == nullptr && workspace_size > 0) {
    fail({Check::kWorkspace}, ACLNN_ERR_PARAM_NULLPTR, "workspace is null, but workspaceSize is {}",
         workspace_size);
  }
}

void check_workspace_size(const Executor& planned, const void* workspace, uint64_t workspace_size) {
  const int64_t wanted = planned.workspace_bytes;
  if (wanted == 0) return;
  if (workspace_size < static_cast<uint64_t>(wanted)) {
    refuse({Check::kWorkspace, workspace},
           "workspaceSize is {}, but {}GetWorkspaceSize asked for {} bytes", workspace_size,
           planned.spec->name, wanted);
  }
  try {
    resolve("workspace", const_cast<void*>(workspace), {0, wanted});
  } catch (const Error& refusal) {
    if (!refusal.misuse() || refusal.misuse()->check != Check::kOutOfBounds) throw;
    throw Error(refusal.code(), refusal.what(), Misuse{Check::kWorkspace, workspace});
  }
}

[[noreturn]] void refuse_executor(const Executor& planned, std::string_view call) {
  if (call == planned.spec->name) {
    refuse({Check::kBadHandle}, "executor comes from a custom {}, but this is the built-in one",
           call);
  }
  refuse({Check::kBadHandle},
         "executor comes from {}GetWorkspaceSize, but must come from {}GetWorkspaceSize",
         planned.spec->name, call);
}

void launch(const std::shared_ptr<Executor>& planned, aclOpExecutor* handle, void* workspace,
            aclrtStream stream) {
  const std::shared_ptr<Stream> queue = stream_of(stream);
  Task task = bind(planned, workspace);
  if (planned->repeatable) {
    queue->launch(std::move(task));
    return notify(&Observer::on_new_handle, handle, "aclOpExecutor", true);
  }
  if (planned->launching.exchange(true))
    refuse({Check::kSpentExecutor, handle}, "executor is being spent by another thread");
  try {
    queue->launch(std::move(task));
  } catch (...) {
    planned->launching = false;  // A refused launch can be tried again.
    throw;
  }
  executor_handles().take(handle, "executor");
}

}  // namespace

aclnnStatus phase_one(const char* call, const OperatorSpec& spec,
                      std::initializer_list<CArgument> arguments, uint64_t* workspace_size,
                      aclOpExecutor** executor) {
  const aclnnStatus status = aclnn_call(call, [&] {
    for (size_t i = 0; i < spec.parameters.size(); ++i) {
      const Parameter& parameter = spec.parameters[i];
      if (parameter.kind != ParameterKind::kValue && !parameter.optional) {
        require_not_null(arguments.begin()[i].pointer, parameter.name);
      }
    }
    require_not_null(workspace_size, "workspaceSize");
    require_not_null(executor, "executor");
    const Settings& chosen = settings();
    auto planned = std::make_shared<Executor>();
    planned->spec = &spec;
    plan_or_find(*planned, chosen, arguments.begin());
    // Scratch is private, because real clients hand over workspace that overlaps live tensors.
    if (chosen.asks_for_workspace) ask_for_workspace(*planned);
    const int64_t bytes = planned->workspace_bytes;
    finish_keyed_call(*planned, chosen);
    *executor = publish(std::move(planned));
    *workspace_size = bytes;
  });
  if (status == 0) return 0;
  abandon_keyed_call();
  return defer_refusal(status);
}

aclnnStatus phase_two(const OperatorSpec& spec, void* workspace, uint64_t workspace_size,
                      aclOpExecutor* executor, aclrtStream stream) {
  const aclnnStatus status = aclnn_call(spec.name, [&] {
    const std::shared_ptr<Executor> planned = executor_handles().get(executor, "executor");
    check_workspace_pointer(workspace, workspace_size);
    if (planned->spec != &spec) refuse_executor(*planned, spec.name);
    check_workspace_size(*planned, workspace, workspace_size);
    launch(planned, executor, workspace, stream);
  });
  return status == 0 ? 0 : defer_refusal(status, spec.name, stream);
}

aclnnStatus custom_phase_two(const char* call, void* workspace, uint64_t workspace_size,
                             aclOpExecutor* executor, aclrtStream stream) {
  return aclnn_call(call, [&] {
    const std::shared_ptr<Executor> planned = executor_handles().get(executor, "executor");
    check_workspace_pointer(workspace, workspace_size);
    if (std::string_view(call) != planned->spec->name) {
      refuse_executor(*planned, call);
    }
    if (planned->failure) std::rethrow_exception(planned->failure);
    if (!planned->plan.work.run) refuse("executor has not been through ReleaseTo");
    check_workspace_size(*planned, workspace, workspace_size);
    launch(planned, executor, workspace, stream);
  });
}

}  // namespace foothill
