// The executor's side of opdev/op_executor.h, and the two phases of generated functions.
#include <cstring>

#include "ascendc/front_end/building.h"
#include "ascendc/front_end/kernel_call.h"
#include "base/boundary.h"
#include "opbase/phases.h"
#include "opdev/op_executor.h"

using namespace foothill;
using namespace foothill::ascendc;
using detail::CallScope;

namespace {

constexpr std::string_view kFirstPhaseSuffix = "GetWorkspaceSize";

std::string first_phase_name(std::string_view name) {
  return text("{}{}", name, kFirstPhaseSuffix);
}

// Splits a macro's arguments at the commas outside brackets.
std::vector<std::string> names_in(std::string_view list) {
  std::vector<std::string> names(1);
  int depth = 0;
  for (const char letter : list) {
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    if (letter == ',' && depth == 0) {
      names.emplace_back();
    } else if (letter != ' ') {
      names.back() += letter;
    }
  }
  return names;
}

template <class Handle, class T>
Handle* allocate_array(aclOpExecutor* executor, const char* what, const T* values, uint64_t count) {
  return make_in_steps(executor, what, [&](StepList& steps) {
    if (count > 0) require_not_null(values, "values");
    return steps.own<Handle>(std::make_shared<std::vector<T>>(values, values + count));
  });
}

}  // namespace

aclnnStatus ascendc::extend_steps(const aclOpExecutor* executor, const std::string& what,
                                  FunctionRef<void(StepList&)> body) noexcept {
  std::shared_ptr<Executor> owner;
  try {
    try {
      owner = executor_handles().get(executor, "executor");
      body(StepList::of(*owner));
      return ACLNN_SUCCESS;
    } catch (const Error& error) {
      throw error.within(what);
    }
  } catch (...) {
    if (owner && !owner->failure) owner->failure = std::current_exception();
    return CallScope::add_current_error();
  }
}

aclTensor* aclOpExecutor::AllocTensor(const op::Shape& shape, op::DataType dtype,
                                      op::Format format) {
  return make_in_steps(this, __func__, [&](StepList& steps) {
    return steps.handle_for(steps.add_temporary(op::ToShapeVector(shape), op::ToAclDataType(dtype),
                                                op::ToAclFormat(format)));
  });
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape,
                                     int64_t offset) {
  return CreateView(tensor, shape, shape, contiguous_strides(op::ToShapeVector(shape)), offset);
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape,
                                     const op::Shape& storage_shape, const op::Strides& strides,
                                     int64_t offset) {
  return make_in_steps(this, __func__, [&](StepList& steps) {
    const StepValue whole = steps.value_of(tensor, "tensor");
    View view = contiguous_view(op::ToShapeVector(shape), whole.view.dtype, whole.view.format);
    if (std::ssize(strides) != view.rank) {
      refuse("the strides are {}, but the shape is {}", list_text(strides),
             list_text(view.shape()));
    }
    std::ranges::copy(strides, view.strides.begin());
    view.offset = offset;
    aclTensor* handle = steps.handle_for(steps.view_of(whole.block, view));
    handle->SetStorageShape(storage_shape);
    return handle;
  });
}

aclIntArray* aclOpExecutor::AllocIntArray(const int64_t* values, uint64_t count) {
  return allocate_array<aclIntArray>(this, __func__, values, count);
}

aclFloatArray* aclOpExecutor::AllocFloatArray(const float* values, uint64_t count) {
  return allocate_array<aclFloatArray>(this, __func__, values, count);
}

aclBoolArray* aclOpExecutor::AllocBoolArray(const bool* values, uint64_t count) {
  return allocate_array<aclBoolArray>(this, __func__, values, count);
}

aclTensorList* aclOpExecutor::AllocTensorList(const aclTensor* const* tensors, uint64_t count) {
  return allocate_array<aclTensorList>(this, __func__, tensors, count);
}

aclScalar* aclOpExecutor::AllocScalar(const void* value, op::DataType dtype) {
  return make_in_steps(this, __func__, [&](StepList& steps) {
    require_not_null(value, "value");
    auto scalar = std::make_shared<Scalar>();
    scalar->dtype = op::ToAclDataType(dtype);
    if (bits_of(scalar->dtype) == 0) {
      refuse("dtype is {}, which is no number", name_of(scalar->dtype));
    }
    std::memcpy(scalar->bytes.data(), value, bytes_of(scalar->dtype));
    return steps.own<aclScalar>(std::move(scalar));
  });
}

const aclTensor* aclOpExecutor::ConvertToTensor(detail::TensorArgument array_or_scalar,
                                                op::DataType dtype) {
  return make_in_steps(this, __func__, [&](StepList& steps) {
    require_not_null(array_or_scalar.handle, "the value");
    return steps.handle_for(
        steps.add_constant(array_or_scalar, "the value", op::ToAclDataType(dtype)));
  });
}

const aclTensor* aclOpExecutor::constant(const void* values, uint64_t count, op::DataType from,
                                         op::DataType to) {
  return make_in_steps(this, "ConvertToTensor", [&](StepList& steps) {
    return steps.handle_for(
        steps.add_constant(values, count, op::ToAclDataType(from), op::ToAclDataType(to)));
  });
}

uint64_t aclOpExecutor::GetWorkspaceSize() const {
  return detail::noting_errors(
      [&]() -> uint64_t {
        const std::shared_ptr<Executor> executor = executor_handles().get(this, "executor");
        return executor->step_list
                   ? static_cast<StepList*>(executor->step_list.get())->workspace_bytes()
                   : 0;
      },
      0);
}

UniqueExecutor::UniqueExecutor(const detail::Module& module, const char* function) noexcept {
  try {
    CallScope* declaring = CallScope::innermost();
    const bool is_declared = declaring != nullptr && !declaring->parameters.empty();
    std::string name = is_declared ? declaring->call() : function;
    scope_ = new CallScope(name);
    // A first phase that its author wrote is a call only from here.
    WatchedCall().begin(Api::kAclnn, scope_->call().c_str());
    if (name.ends_with(kFirstPhaseSuffix)) name.resize(name.size() - kFirstPhaseSuffix.size());
    std::shared_ptr<Executor> executor = StepList::make_executor(Registry::of(module), name);
    if (is_declared) {
      for (const CallScope::Parameter& parameter : std::exchange(declaring->parameters, {})) {
        StepList::of(*executor).add_parameter(parameter.name, parameter.argument,
                                              parameter.is_output);
      }
    }
    executor_ = publish(std::move(executor));
  } catch (...) {
    CallScope::add_current_error();
  }
}

UniqueExecutor::~UniqueExecutor() {
  if (!released_ && executor_ != nullptr) aclDestroyAclOpExecutor(executor_);
  delete scope_;
}

void UniqueExecutor::ReleaseTo(aclOpExecutor** executor) {
  extend_steps(executor_, __func__, [&](StepList& steps) {
    output(executor, "executor") = executor_;
    released_ = true;
    steps.finish();
  });
}

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream) {
  const std::shared_ptr<Executor> planned = executor_handles().find(executor);
  return custom_phase_two(planned ? planned->spec->name : __func__, workspace, workspaceSize,
                          executor, stream);
}

namespace foothill::detail {

FirstPhase::FirstPhase(const char* name, const DeclaredArguments& inputs,
                       const DeclaredArguments& outputs) noexcept {
  try {
    scope_ = new CallScope(first_phase_name(name));
    for (const DeclaredArguments* side : {&inputs, &outputs}) {
      std::vector<std::string> names = names_in(side->names);
      names.resize(side->values.size());
      for (size_t i = 0; i < names.size(); ++i) {
        if (!side->values[i].is_tensor) continue;
        scope_->parameters.push_back({names[i], side->values[i].argument, side == &outputs});
      }
    }
  } catch (...) {
    CallScope::add_current_error();
  }
}

FirstPhase::~FirstPhase() { delete scope_; }

aclnnStatus add_launch(aclOpExecutor* executor, const char* type, const KernelArguments& arguments,
                       Place place) {
  return extend_steps(executor, text("{}: launching {}", text_of(place), type),
                      [&](StepList& steps) {
                        KernelCall call(steps, type, arguments, false);
                        call.choose_column();
                        call.add_to_graph();
                      });
}

aclnnStatus infer_outputs(aclOpExecutor* executor, const char* type,
                          const KernelArguments& arguments, Place place) {
  return extend_steps(
      executor, text("{}: inferring {}", text_of(place), type), [&](StepList& steps) {
        std::vector<const aclTensor*> tensors;
        for (const TensorArgument& given : arguments.outputs) {
          if (given.handle == nullptr) refuse("every output must be given");
          if (given.kind == TensorArgument::Kind::kList) {
            const auto list = look_up(static_cast<const aclTensorList*>(given.handle), "an output");
            tensors.insert(tensors.end(), list->begin(), list->end());
          } else {
            tensors.push_back(static_cast<const aclTensor*>(given.handle));
          }
        }
        const std::vector<Inferred> inferred = KernelCall(steps, type, arguments, false).infer();
        for (size_t i = 0; i < tensors.size(); ++i) {
          if (!inferred[i].shape) {
            fail(ACLNN_ERR_INNER_INFERSHAPE_ERROR, "no InferShape function gives output {} a shape",
                 i);
          }
          // Fails for a shape with open sizes.
          contiguous_view(op::ToShapeVector(*inferred[i].shape), ACL_UINT8, ACL_FORMAT_ND);
          auto* tensor = const_cast<aclTensor*>(tensors[i]);
          if (tensor->GetViewShape() == *inferred[i].shape) continue;
          tensor->SetViewShape(*inferred[i].shape);
          tensor->SetStorageShape(*inferred[i].shape);
        }
      });
}

aclnnStatus plan_operator(const Module& module, const char* name, const char* type,
                          const KernelArguments& arguments, uint64_t* workspace_size,
                          aclOpExecutor** executor) noexcept {
  return aclnn_call(first_phase_name(name).c_str(), [&] {
    require_not_null(workspace_size, "workspaceSize");
    require_not_null(executor, "executor");
    std::shared_ptr<Executor> planned = StepList::make_executor(Registry::of(module), name);
    StepList& steps = StepList::of(*planned);
    KernelCall call(steps, type, arguments, true);
    call.choose_column();
    call.check_outputs();
    call.add_to_graph();
    steps.finish();
    *workspace_size = planned->workspace_bytes;
    *executor = publish(std::move(planned));
  });
}

aclnnStatus run_operator(const char* name, void* workspace, uint64_t workspace_size,
                         aclOpExecutor* executor, aclrtStream stream) noexcept {
  return custom_phase_two(name, workspace, workspace_size, executor, stream);
}

}  // namespace foothill::detail
