// The executor, as the graph that a hand-written front end builds in its first phase.
//
// Nothing here throws. A function that fails returns null or a status and leaves a message, and
// the executor then refuses to launch.
#pragma once

#include <type_traits>

#include "foothill/detail/package.h"
#include "opdev/common_types.h"
#include "opdev/op_log.h"

#pragma GCC visibility push(default)
namespace foothill::detail {

template <class T>
constexpr op::DataType dtype_for() {
  static_assert(std::is_arithmetic_v<T>, "the values must be of a built-in number type");
  if constexpr (std::is_same_v<T, bool>) {
    return ge::DT_BOOL;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? ge::DT_FLOAT : ge::DT_DOUBLE;
  } else {
    constexpr op::DataType kTypes[2][4] = {
        {ge::DT_UINT8, ge::DT_UINT16, ge::DT_UINT32, ge::DT_UINT64},
        {ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64}};
    return kTypes[std::is_signed_v<T> ? 1 : 0][__builtin_ctz(sizeof(T))];
  }
}

}  // namespace foothill::detail

// What it makes lasts as long as it does, and must not be destroyed by the caller.
struct aclOpExecutor : foothill::detail::Handle {
  // A contiguous tensor in the workspace.
  aclTensor* AllocTensor(const op::Shape& shape, op::DataType dtype,
                         op::Format format = ge::FORMAT_ND);
  // Its shape is left to INFER_SHAPE or SetViewShape.
  aclTensor* AllocTensor(op::DataType dtype, op::Format storage_format = ge::FORMAT_ND,
                         op::Format /*original_format*/ = ge::FORMAT_ND) {
    return AllocTensor(op::Shape(), dtype, storage_format);
  }

  // Another description of a tensor's memory. The offset replaces the tensor's.
  aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset);
  aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape,
                        const op::Shape& storage_shape, const op::Strides& strides, int64_t offset);

  aclIntArray* AllocIntArray(const int64_t* values, uint64_t count);
  aclFloatArray* AllocFloatArray(const float* values, uint64_t count);
  aclBoolArray* AllocBoolArray(const bool* values, uint64_t count);
  aclTensorList* AllocTensorList(const aclTensor* const* tensors, uint64_t count);
  aclScalar* AllocScalar(const void* value, op::DataType dtype);
  template <class T>
  aclScalar* AllocScalar(T value) {
    return AllocScalar(&value, foothill::detail::dtype_for<T>());
  }

  // A constant of rank 1, whose values tiling and inference can read.
  const aclTensor* ConvertToTensor(foothill::detail::TensorArgument array_or_scalar,
                                   op::DataType dtype);
  template <class T>
  const aclTensor* ConvertToTensor(const T* values, uint64_t count, op::DataType dtype) {
    return constant(values, count, foothill::detail::dtype_for<T>(), dtype);
  }

  // The temporaries together, and the largest workspace of any kernel.
  uint64_t GetWorkspaceSize() const;

 private:
  const aclTensor* constant(const void* values, uint64_t count, op::DataType from, op::DataType to);
};

// Owns an executor until ReleaseTo.
class UniqueExecutor {
 public:
  UniqueExecutor(const foothill::detail::Module& module, const char* function) noexcept;
  ~UniqueExecutor();
  UniqueExecutor(const UniqueExecutor&) = delete;
  UniqueExecutor& operator=(const UniqueExecutor&) = delete;

  aclOpExecutor* get() const { return executor_; }
  aclOpExecutor* operator->() const { return executor_; }
  void ReleaseTo(aclOpExecutor** executor);

 private:
  foothill::detail::CallScope* scope_ = nullptr;
  aclOpExecutor* executor_ = nullptr;
  bool released_ = false;
};

// The whole of a second phase.
aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream);

namespace foothill::detail {

// An argument in DFX_IN or DFX_OUT. Only tensors and lists of them matter.
struct DeclaredArgument {
  template <class T>
  DeclaredArgument(const T& value) {
    if constexpr (std::is_convertible_v<T, const aclTensor*> ||
                  std::is_convertible_v<T, const aclTensorList*>) {
      is_tensor = true;
      argument = value;
    }
  }

  bool is_tensor = false;
  TensorArgument argument = nullptr;
};

struct DeclaredArguments {
  const char* names;  // With commas between.
  std::vector<DeclaredArgument> values;
};

// Names the call for messages, and numbers its tensors for aclSetTensorAddr.
class FirstPhase {
 public:
  FirstPhase(const char* name, const DeclaredArguments& inputs,
             const DeclaredArguments& outputs) noexcept;
  ~FirstPhase();
  FirstPhase(const FirstPhase&) = delete;
  FirstPhase& operator=(const FirstPhase&) = delete;

 private:
  CallScope* scope_ = nullptr;
};

template <class... Parts>
KernelArguments gather(const Parts&... parts) {
  const auto append = [](auto& to, const auto& more) {
    to.insert(to.end(), more.begin(), more.end());
  };
  KernelArguments all;
  for (const KernelArguments* part : {&parts...}) {
    append(all.inputs, part->inputs);
    append(all.attributes, part->attributes);
    append(all.outputs, part->outputs);
  }
  return all;
}

aclnnStatus add_launch(aclOpExecutor* executor, const char* type, const KernelArguments& arguments,
                       Place place = Place::here());
aclnnStatus infer_outputs(aclOpExecutor* executor, const char* type,
                          const KernelArguments& arguments, Place place = Place::here());

template <class... Arguments>
void mention(const Arguments&... /*arguments*/) {}

}  // namespace foothill::detail
#pragma GCC visibility pop

#define CREATE_EXECUTOR() UniqueExecutor(::foothill::detail::this_module, __func__)

// clang-format off
#define DFX_IN(...) ::foothill::detail::DeclaredArguments{#__VA_ARGS__, {__VA_ARGS__}}
#define DFX_OUT(...) ::foothill::detail::DeclaredArguments{#__VA_ARGS__, {__VA_ARGS__}}
#define OP_INPUT(...) (::foothill::detail::KernelArguments{{__VA_ARGS__}, {}, {}})
#define OP_ATTR(...) (::foothill::detail::KernelArguments{{}, {__VA_ARGS__}, {}})
#define OP_OUTPUT(...) (::foothill::detail::KernelArguments{{}, {}, {__VA_ARGS__}})
// clang-format on

#define L2_DFX_PHASE_1(name, inputs, outputs) \
  const ::foothill::detail::FirstPhase foothill_first_phase(#name, inputs, outputs)

// On a device these feed the profiler and number the types. Here types are found by name.
#define L2_DFX_PHASE_2(name) ::foothill::detail::mention(#name)
#define L0_DFX(name, ...) ::foothill::detail::mention(#name, ##__VA_ARGS__)
#define OP_TYPE_REGISTER(Type) static_assert(true, #Type)

// Both use the variable `executor`, take OP_INPUT, OP_OUTPUT and OP_ATTR, and give a status.
#define ADD_TO_LAUNCHER_LIST_AICORE(Type, ...) \
  ::foothill::detail::add_launch(executor, #Type, ::foothill::detail::gather(__VA_ARGS__))
#define INFER_SHAPE(Type, ...) \
  ::foothill::detail::infer_outputs(executor, #Type, ::foothill::detail::gather(__VA_ARGS__))
