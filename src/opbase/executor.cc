// The C functions that keep, rebind and destroy executors.
#include "opbase/executor.h"

#include <algorithm>

#include "base/boundary.h"

namespace foothill {

HandleTable<Executor>& executor_handles() {
  static auto& table = *new HandleTable<Executor>(
      HandleKind::kExecutor, "aclOpExecutor",
      "has been destroyed, or spent by its launch (see aclSetAclOpExecutorRepeatable)");
  return table;
}
[[maybe_unused]] static const auto& executor_handles_at_load = executor_handles();

namespace {

enum class Counting { kTensors, kInputs, kOutputs };

int find_parameter(const OperatorSpec& spec, Counting counting, size_t index) {
  size_t seen = 0;
  for (size_t i = 0; i < spec.parameters.size(); ++i) {
    const Parameter& parameter = spec.parameters[i];
    const Counting side = is_output(parameter.access) ? Counting::kOutputs : Counting::kInputs;
    const bool counts = (parameter.kind == ParameterKind::kTensor ||
                         parameter.kind == ParameterKind::kTensorList) &&
                        (counting == Counting::kTensors || counting == side);
    if (counts && seen++ == index) return static_cast<int>(i);
  }
  constexpr const char* kNouns[] = {"tensor", "input", "output"};
  refuse("index is {}, but {} has {} {} argument(s)", index, spec.name, seen,
         kNouns[static_cast<int>(counting)]);
}

bool describes(const TensorDescriptor& tensor, const View& view) {
  return std::ranges::equal(tensor.dims, view.shape()) &&
         std::ranges::equal(tensor.strides, std::span(view.strides).first(view.rank)) &&
         tensor.view.dtype == view.dtype && tensor.view.format == view.format &&
         tensor.view.offset == view.offset;
}

void rebind(aclOpExecutor* handle, Counting counting, size_t index, std::optional<size_t> in_list,
            const aclTensor* tensor, void* address) {
  const std::shared_ptr<Executor> executor = executor_handles().get(handle, "executor");
  std::shared_ptr<TensorDescriptor> descriptor = look_up(tensor, "tensor");
  const int parameter = find_parameter(*executor->spec, counting, index);
  const char* name = executor->spec->parameters[parameter].name;

  const std::lock_guard lock(executor->mutex);
  const auto source = std::ranges::find_if(executor->sources, [&](const Executor::Source& other) {
    return other.parameter == parameter && other.in_list == in_list;
  });
  if (source == executor->sources.end()) {
    refuse("index is {}, which is {}, but that was not planned as {}", index, name,
           in_list ? "a list with such an entry" : "a tensor");
  }
  // The planned descriptor itself may have been reshaped by a result since.
  const Plan& plan = executor->shared_plan ? *executor->shared_plan : executor->plan;
  const View& planned = plan.operands[source - executor->sources.begin()];
  if (descriptor != source->tensor && !describes(*descriptor, planned)) {
    refuse("tensor is {}, but index {} is {}, which was planned as {}", descriptor->view.describe(),
           index, name, planned.describe());
  }
  descriptor->address = address;
  source->tensor = std::move(descriptor);
}

aclnnStatus set_address(const char* call, Counting counting, aclOpExecutor* executor, size_t index,
                        const aclTensor* tensor, void* address) {
  return aclnn_call(call,
                    [&] { rebind(executor, counting, index, std::nullopt, tensor, address); });
}

}  // namespace
}  // namespace foothill

using namespace foothill;

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return aclnn_call(__func__,
                    [&] { executor_handles().get(executor, "executor")->repeatable = true; });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  return aclnn_call(__func__, [&] { executor_handles().take(executor, "executor"); });
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return set_address(__func__, Counting::kTensors, executor, index, tensor, addr);
}

aclnnStatus AclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return set_address(__func__, Counting::kTensors, executor, index, tensor, addr);
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                  void* addr) {
  return set_address(__func__, Counting::kInputs, executor, index, tensor, addr);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                   void* addr) {
  return set_address(__func__, Counting::kOutputs, executor, index, tensor, addr);
}

aclnnStatus aclSetDynamicTensorAddr(aclOpExecutor* executor, size_t index, size_t indexInList,
                                    aclTensorList* tensors, void* addr) {
  return aclnn_call(__func__, [&] {
    const auto list = look_up(tensors, "tensors");
    if (indexInList >= list->size()) {
      refuse("indexInList is {}, but tensors has {} entries", indexInList, list->size());
    }
    rebind(executor, Counting::kTensors, index, indexInList, (*list)[indexInList], addr);
  });
}
