#include "opbase/phases.h"

#include "base/arithmetic.h"
#include "base/boundary.h"
#include "base/float_mode.h"
#include "base/settings.h"
#include "opbase/empty_outputs.h"
#include "opbase/executor.h"
#include "runtime/context.h"
#include "runtime/findings.h"
#include "runtime/memory.h"

namespace foothill {
namespace {

Rules rules_of(const Chip* chip) { return {chip, chip != nullptr && determinism_requested()}; }

// Tiles show in the storage dims. With flat ones, FRACTAL_NZ only says that the weight has been
// through aclnnTransMatmulWeight, which moves nothing here.
void require_untiled(const char* name, const TensorDescriptor& tensor) {
  if (tensor.view.format == ACL_FORMAT_FRACTAL_NZ &&
      tensor.storage_dims.size() >= tensor.dims.size() + 2) {
    refuse("{} has FRACTAL_NZ tiles, as storageDims {} say, but Foothill reads only untiled data",
           name, list_text(tensor.storage_dims));
  }
}

const Operand& add_operand(Executor& executor, const Rules& rules, int index, const void* handle,
                           std::optional<size_t> in_list = {}) {
  const OperatorSpec& spec = *executor.spec;
  const Parameter& parameter = spec.parameters[index];
  std::shared_ptr<TensorDescriptor> tensor =
      look_up(static_cast<const aclTensor*>(handle), parameter.name);
  const Operand& operand = add_checked_operand(executor.plan, spec, parameter, rules, tensor->view,
                                               tensor->dims.size(), tensor->extent);
  require_untiled(parameter.name, *tensor);
  if (void* address = tensor->address) resolve(operand.name, address, operand.bytes);
  Executor::Source& source = executor.sources.emplace_back();
  source.parameter = index;
  source.in_list = in_list;
  source.tensor = std::move(tensor);
  return operand;
}

auto members_of(const Parameter& parameter, const void* list) {
  return look_up(static_cast<const aclTensorList*>(list), parameter.name);
}

OperandList add_operands(Executor& executor, const Rules& rules, int index, const void* list) {
  const Parameter& parameter = executor.spec->parameters[index];
  const auto members = members_of(parameter, list);
  for (size_t i = 0; i < members->size(); ++i) {
    if ((*members)[i] == nullptr)
      fail(ACLNN_ERR_PARAM_NULLPTR, "{}[{}] is null", parameter.name, i);
    add_operand(executor, rules, index, (*members)[i], i);
  }
  return OperandList(executor.plan.operands).last(members->size());
}

size_t most_operands(const OperatorSpec& spec, const void* const* handles) {
  size_t count = 0;
  for (size_t i = 0; i < spec.parameters.size(); ++i) {
    const Parameter& parameter = spec.parameters[i];
    if (handles[i] == nullptr) continue;
    if (parameter.kind == ParameterKind::kTensor) ++count;
    if (parameter.kind == ParameterKind::kTensorList)
      count += members_of(parameter, handles[i])->size();
  }
  return count;
}

std::shared_ptr<Executor> make_executor(const OperatorSpec& spec, const void* const* handles,
                                        FunctionRef<Work(const Arguments&)> plan,
                                        const Chip* chip) {
  auto executor = std::make_shared<Executor>();
  executor->spec = &spec;
  executor->plan.name = spec.name;
  // Arguments points into this vector, so it must not move.
  executor->plan.operands.reserve(most_operands(spec, handles));
  executor->sources.reserve(executor->plan.operands.capacity());

  Arguments arguments;
  arguments.rules = rules_of(chip);
  check_chip_has(spec, arguments.rules);
  std::vector<std::shared_ptr<const void>> attributes;
  const auto keep = [&](std::shared_ptr<const void> attribute) {
    return attributes.emplace_back(std::move(attribute)).get();
  };
  for (int i = 0; i < std::ssize(spec.parameters); ++i) {
    const Parameter& parameter = spec.parameters[i];
    if (handles[i] == nullptr || parameter.kind == ParameterKind::kString) {
      arguments.values[i] = nullptr;
    } else if (parameter.must_be_null) {
      refuse("{} is given, but must be null: Foothill does not support it", parameter.name);
    } else if (parameter.kind == ParameterKind::kTensor) {
      arguments.values[i] = &add_operand(*executor, arguments.rules, i, handles[i]);
    } else if (parameter.kind == ParameterKind::kTensorList) {
      arguments.values[i] = keep(
          std::make_shared<OperandList>(add_operands(*executor, arguments.rules, i, handles[i])));
    } else if (parameter.kind == ParameterKind::kScalar) {
      auto scalar = look_up(static_cast<const aclScalar*>(handles[i]), parameter.name);
      check_dtype(spec, parameter, arguments.rules, scalar->dtype);
      arguments.values[i] = keep(std::move(scalar));
    } else {
      arguments.values[i] =
          keep(look_up(static_cast<const aclIntArray*>(handles[i]), parameter.name));
    }
  }
  const DefaultFloatMode float_mode;
  executor->plan.work = plan(arguments);
  drop_work_if_outputs_are_empty(executor->plan);
  return executor;
}

// With no chip named, the call is accepted. But the chip that queries report may refuse it.
std::shared_ptr<Executor> make_for_reported_chip(const OperatorSpec& spec,
                                                 const void* const* handles,
                                                 FunctionRef<Work(const Arguments&)> plan) {
  try {
    return make_executor(spec, handles, plan, &reported_chip());
  } catch (const Error& refusal) {
    std::shared_ptr<Executor> executor = make_executor(spec, handles, plan, nullptr);
    report_finding(Check::kChipRefusal, refusal.what());
    return executor;
  }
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

Task bind(const std::shared_ptr<Executor>& executor, void* workspace) {
  const std::lock_guard lock(executor->mutex);
  const std::vector<Executor::Source>& sources = executor->sources;
  return {std::shared_ptr<const Plan>(executor, &executor->plan), [&](int slot) {
            return slot < std::ssize(sources) ? sources[slot].tensor->address.load() : workspace;
          }};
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
                      std::initializer_list<const void*> handles,
                      FunctionRef<Work(const Arguments&)> plan, uint64_t* workspace_size,
                      aclOpExecutor** executor) {
  return aclnn_call(call, [&] {
    for (size_t i = 0; i < spec.parameters.size(); ++i) {
      const Parameter& parameter = spec.parameters[i];
      if (parameter.kind != ParameterKind::kValue && !parameter.optional) {
        require_not_null(handles.begin()[i], parameter.name);
      }
    }
    require_not_null(workspace_size, "workspaceSize");
    require_not_null(executor, "executor");
    const Settings& chosen = settings();
    std::shared_ptr<Executor> planned =
        chosen.chip == nullptr && is_checked(Check::kChipRefusal)
            ? make_for_reported_chip(spec, handles.begin(), plan)
            : make_executor(spec, handles.begin(), plan, chosen.chip);
    // Scratch is private, because real clients hand over workspace that overlaps live tensors.
    if (chosen.asks_for_workspace) ask_for_workspace(*planned);
    const int64_t bytes = planned->workspace_bytes;
    *executor = publish(std::move(planned));
    *workspace_size = bytes;
  });
}

aclnnStatus phase_two(const OperatorSpec& spec, void* workspace, uint64_t workspace_size,
                      aclOpExecutor* executor, aclrtStream stream) {
  return aclnn_call(spec.name, [&] {
    const std::shared_ptr<Executor> planned = executor_handles().get(executor, "executor");
    check_workspace_pointer(workspace, workspace_size);
    if (planned->spec != &spec) refuse_executor(*planned, spec.name);
    check_workspace_size(*planned, workspace, workspace_size);
    launch(planned, executor, workspace, stream);
  });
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
