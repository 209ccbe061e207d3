#include "opbase/bind_handles.h"

#include "base/settings.h"
#include "opbase/chip_refusal.h"
#include "runtime/findings.h"
#include "runtime/memory.h"

namespace foothill {
namespace {

template <class Handle>
auto object_of(const Parameter& parameter, const void* handle) {
  return look_up(static_cast<const Handle*>(handle), parameter.name);
}

template <class Handle>
auto members_of(const Parameter& parameter, const void* list) {
  auto members = object_of<Handle>(parameter, list);
  for (size_t i = 0; i < members->size(); ++i) {
    if ((*members)[i] == nullptr) {
      fail(ACLNN_ERR_PARAM_NULLPTR, "{}[{}] is null", parameter.name, i);
    }
  }
  return members;
}

size_t count_tensors(const OperatorSpec& spec, const CArgument* arguments) {
  size_t count = 0;
  for (size_t i = 0; i < spec.parameters.size(); ++i) {
    const Parameter& parameter = spec.parameters[i];
    if (arguments[i].pointer == nullptr) continue;
    if (parameter.kind == ParameterKind::kTensor) ++count;
    if (parameter.kind == ParameterKind::kTensorList) {
      count += object_of<aclTensorList>(parameter, arguments[i].pointer)->size();
    }
  }
  return count;
}

// Tiles show in the storage dims. With flat ones, FRACTAL_NZ only says that the weight has been
// through aclnnTransMatmulWeight, which moves nothing here.
void require_untiled(const char* name, const TensorDescriptor& tensor) {
  if (tensor.view.format == ACL_FORMAT_FRACTAL_NZ &&
      tensor.storage_dims.size() >= tensor.dims.size() + 2) {
    refuse("{} has FRACTAL_NZ tiles, as storageDims {} say, but Foothill reads only untiled data",
           name, list_text(tensor.storage_dims));
  }
}

// PyTorch rounds a tensor's block up, and gives the exact size as the one storage dim. Other
// clients often repeat the view's shape there.
void require_within_storage(const Operand& operand, const TensorDescriptor& tensor) {
  if (tensor.storage_dims.size() != 1 || tensor.storage_dims == tensor.dims) return;
  const int64_t size = tensor.storage_dims[0];
  const auto element = static_cast<int64_t>(bytes_of(operand.dtype));
  if (operand.bytes.size() == 0 || (operand.bytes.end - 1) / element < size) return;
  const void* address = tensor.address;
  if (const auto home = find_allocation(address); home && home->region) {
    refuse({Check::kOutOfBounds, address},
           "{} spans bytes [{}, {}) of a tensor's storage, but must stay within its {} elements",
           operand.name, operand.bytes.begin, operand.bytes.end, size);
  }
}

void bind_tensor(Executor& executor, Binder& binder, int index, const void* handle) {
  const Parameter& parameter = executor.spec->parameters[index];
  std::shared_ptr<TensorDescriptor> tensor = object_of<aclTensor>(parameter, handle);
  const Operand& operand =
      binder.add_tensor(index, tensor->view, tensor->dims.size(), tensor->extent);
  require_untiled(parameter.name, *tensor);
  if (is_checked(Check::kOutOfBounds)) require_within_storage(operand, *tensor);
  if (void* address = tensor->address) resolve(operand.name, address, operand.bytes);
  Executor::Source& source = executor.sources.emplace_back();
  source.parameter = index;
  if (operand.member >= 0) source.in_list = operand.member;
  source.tensor = std::move(tensor);
}

void bind(Executor& executor, Binder& binder, int index, const CArgument& argument) {
  const Parameter& parameter = executor.spec->parameters[index];
  const void* handle = argument.pointer;
  if (handle == nullptr && parameter.kind != ParameterKind::kValue) return;
  switch (parameter.kind) {
    case ParameterKind::kTensor:
      return bind_tensor(executor, binder, index, handle);
    case ParameterKind::kTensorList: {
      binder.start_list(index);
      const auto members = members_of<aclTensorList>(parameter, handle);
      for (const aclTensor* member : *members) bind_tensor(executor, binder, index, member);
      return;
    }
    case ParameterKind::kScalar:
      return binder.set_scalar(index, *object_of<aclScalar>(parameter, handle));
    case ParameterKind::kScalarList: {
      ScalarList scalars;
      const auto members = members_of<aclScalarList>(parameter, handle);
      for (const aclScalar* member : *members) scalars.push_back(*look_up(member, parameter.name));
      return binder.set_scalars(index, std::move(scalars));
    }
    case ParameterKind::kIntArray:
      return binder.set_array(index, object_of<aclIntArray>(parameter, handle));
    case ParameterKind::kFloatArray:
      return binder.set_array(index, object_of<aclFloatArray>(parameter, handle));
    case ParameterKind::kBoolArray:
      return binder.set_array(index, object_of<aclBoolArray>(parameter, handle));
    case ParameterKind::kString:
      return binder.set_text(index, static_cast<const char*>(handle));
    case ParameterKind::kValue:
      return binder.set_number(index, argument.number);
  }
}

// Only a chip that FOOTHILL_SOC names refuses. For the one that queries report, it is a warning.
void ask_chip(const Chip& chip, const Binder& planned) {
  const std::optional<Error> refusal = refusal_by(chip, planned, FormatTags::kGiven);
  if (!refusal) return;
  if (settings().chip != nullptr) throw Error(*refusal);
  report_finding(Check::kChipRefusal, refusal->what());
}

}  // namespace

void plan_from_handles(Executor& executor, const Rules& rules, const CArgument* arguments) {
  const OperatorSpec& spec = *executor.spec;
  const size_t tensors = count_tensors(spec, arguments);
  executor.sources.reserve(tensors);
  Binder binder(spec, rules, executor.plan, tensors);
  for (int i = 0; i < std::ssize(spec.parameters); ++i) bind(executor, binder, i, arguments[i]);
  binder.plan();
  if (rules.chip != nullptr) ask_chip(*rules.chip, binder);
}

}  // namespace foothill
