// PyTorch as found in the running process. Nothing here is built against its headers.
#pragma once

#include <Python.h>
#include <dlfcn.h>

#include <cstdint>
#include <memory>
#include <stdexcept>

#include "base/text.h"

namespace foothill::python::torch {

// An at::Tensor, which is one counted pointer. This does no counting.
struct Tensor {
  void* impl;
};

// A value on a boxed kernel's stack: a number, or a pointer that the kernel then owns.
using Slot = uint64_t;
using BoxedKernel = void (*)(Slot* stack, uint64_t arguments, uint64_t results);

// The release whose layout of slots we read: 2.13.
constexpr uint64_t kAbiVersion = uint64_t{2} << 56 | uint64_t{13} << 48;

// The address of a function in one of PyTorch's libraries. Throws if there is none.
inline void* find_symbol(const char* name, const char* library = "libtorch_cpu.so") {
  void* loaded = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  void* address = loaded != nullptr ? dlsym(loaded, name) : nullptr;
  if (address == nullptr) {
    throw std::runtime_error(
        text("Foothill cannot speed up this build of PyTorch: {} has no {}", library, name));
  }
  return address;
}

// One of the stable C functions, all of which return 0 for success.
template <class... Parameters>
class Function {
 public:
  explicit Function(const char* name)
      : name_(name), address_(reinterpret_cast<decltype(address_)>(find_symbol(name))) {}

  bool succeeds(Parameters... arguments) const { return address_(arguments...) == 0; }

  void operator()(Parameters... arguments) const {
    if (!succeeds(arguments...)) throw std::runtime_error(text("PyTorch's {} failed", name_));
  }

 private:
  const char* name_;
  int32_t (*address_)(Parameters...);
};

inline int32_t constant(const char* name) {
  return reinterpret_cast<int32_t (*)()>(find_symbol(name))();
}

struct Abi {
  Function<const char*, const char*, const char*, uint32_t, void**> new_library{
      "aoti_torch_library_init_impl"};
  Function<void*, const char*, BoxedKernel, uint64_t> add_kernel{"torch_library_impl"};
  Function<void*> delete_library{"aoti_torch_delete_library_object"};

  Function<void*, size_t*> list_size{"torch_list_size"};
  Function<void*, size_t, Slot*> list_item{"torch_list_get_item"};
  Function<void*> delete_list{"torch_delete_list"};
  Function<Slot*> delete_optional{"torch_delete_stable_ivalue"};

  Function<Tensor*, bool*> is_defined{"aoti_torch_is_defined"};
  Function<Tensor*, int32_t*> dtype{"aoti_torch_get_dtype"};
  Function<Tensor*, int64_t*> rank{"aoti_torch_get_dim"};
  Function<Tensor*, int64_t**> sizes{"aoti_torch_get_sizes"};
  Function<Tensor*, int64_t**> strides{"aoti_torch_get_strides"};
  Function<Tensor*, int64_t*> storage_offset{"aoti_torch_get_storage_offset"};
  Function<Tensor*, int64_t*> storage_bytes{"aoti_torch_get_storage_size"};
  Function<Tensor*, void**> data_to_read{"torch_get_const_data_ptr"};
  Function<Tensor*, void**> data_to_write{"torch_get_mutable_data_ptr"};
  Function<int64_t, const int64_t*, const int64_t*, int32_t, int32_t, int32_t, Tensor**> new_tensor{
      "aoti_torch_empty_strided"};
  Function<Tensor**> new_undefined_tensor{"aoti_torch_new_uninitialized_tensor"};
  Function<Tensor*> delete_tensor{"aoti_torch_delete_tensor_object"};
  Function<uint32_t*> thread_count{"torch_get_num_threads"};

  size_t (*element_bytes)(int32_t) =
      reinterpret_cast<decltype(element_bytes)>(find_symbol("aoti_torch_dtype_element_size"));

  int32_t cpu = constant("aoti_torch_device_type_cpu");
  int32_t float32 = constant("aoti_torch_dtype_float32");
  int32_t float16 = constant("aoti_torch_dtype_float16");
  int32_t bfloat16 = constant("aoti_torch_dtype_bfloat16");
  int32_t int64 = constant("aoti_torch_dtype_int64");

  // A C++ function. Its name spells out its parameters, so a changed one is not found.
  PyObject* (*to_python)(const Tensor&) = reinterpret_cast<decltype(to_python)>(
      find_symbol("_Z16THPVariable_WrapRKN2at10TensorBaseE", "libtorch_python.so"));
};

// PyTorch must have been imported.
inline const Abi& abi() {
  static const Abi found;
  return found;
}

struct DeleteTensor {
  void operator()(Tensor* tensor) const { abi().delete_tensor.succeeds(tensor); }
};
using OwnedTensor = std::unique_ptr<Tensor, DeleteTensor>;

}  // namespace foothill::python::torch
