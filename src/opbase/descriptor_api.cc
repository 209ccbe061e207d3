// The C functions that make, read and destroy descriptors.
#include <algorithm>
#include <cstring>

#include "aclnn/acl_meta.h"
#include "base/boundary.h"
#include "opbase/descriptors.h"

using namespace foothill;

namespace {

constexpr uint64_t kLongestArray = uint64_t{1} << 28;

template <class T>
std::span<const T> span_of(const T* values, uint64_t count, const char* name) {
  if (count == 0) return {};
  require_not_null(values, name);
  if (count > kLongestArray) {
    refuse("{} has {} entries, but may have at most {}", name, count, kLongestArray);
  }
  return {values, count};
}

template <class T>
std::shared_ptr<std::vector<T>> copy_of(const T* values, uint64_t count) {
  const std::span<const T> given = span_of(values, count, "value");
  return std::make_shared<std::vector<T>>(given.begin(), given.end());
}

template <class Handle, class Make>
Handle* create(const char* call, const Make& make) {
  Handle* handle = nullptr;
  aclnn_call(call, [&] { handle = static_cast<Handle*>(table_of(handle).insert(make())); });
  return handle;
}

template <class Handle, class T>
Handle* create_array(const char* call, const T* values, uint64_t count) {
  return create<Handle>(call, [&] { return copy_of(values, count); });
}

template <class Handle, class Member>
Handle* create_list(const char* call, const Member* const* members, uint64_t count) {
  return create<Handle>(call, [&] {
    auto list = copy_of(members, count);
    for (const Member* member : *list) {
      if (member != nullptr) look_up(member, "an entry of value");
    }
    return list;
  });
}

template <class Handle>
aclnnStatus destroy(const char* call, const Handle* handle, const char* name) {
  return aclnn_call(call, [&] {
    if (handle != nullptr) table_of(handle).take(handle, name);
  });
}

// A member that is already gone is reported, after the rest have been destroyed.
template <class Handle>
aclnnStatus destroy_list(const char* call, const Handle* handle) {
  aclnnStatus members_status = ACLNN_SUCCESS;
  const aclnnStatus status = aclnn_call(call, [&] {
    if (handle == nullptr) return;
    const auto members = table_of(handle).take(handle, "array");
    for (const auto* member : *members) {
      members_status =
          std::max(members_status, destroy(call, member, "a member, which the list owns,"));
    }
  });
  return std::max(status, members_status);
}

template <class Handle>
aclnnStatus get_size(const char* call, const Handle* handle, const char* name, uint64_t* size) {
  return aclnn_call(call, [&] { output(size, "size") = look_up(handle, name)->size(); });
}

aclnnStatus get_axes(const char* call, const aclTensor* tensor, AxisList TensorDescriptor::*field,
                     int64_t** values, uint64_t* count) {
  return aclnn_call(call, [&] {
    require_not_null(values, "the pointer for the array");
    require_not_null(count, "the pointer for its length");
    const auto descriptor = look_up(tensor, "tensor");
    const AxisList& axes = *descriptor.*field;
    *values = new int64_t[axes.size()];
    std::copy(axes.begin(), axes.end(), *values);
    *count = axes.size();
  });
}

}  // namespace

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t* stride, int64_t offset, aclFormat format,
                           const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData) {
  return create<aclTensor>(__func__, [&] {
    auto tensor = std::make_shared<TensorDescriptor>();
    const std::span<const int64_t> dims = span_of(viewDims, viewDimsNum, "viewDims");
    if (std::any_of(dims.begin(), dims.end(), [](int64_t dim) { return dim < 0; })) {
      refuse("viewDims is {}, but no size may be negative", list_text(dims));
    }
    tensor->dims.assign(dims);
    if (stride != nullptr) {
      tensor->strides.assign({stride, dims.size()});
    } else {
      tensor->strides.assign(contiguous_strides(dims));
    }
    tensor->storage_dims.assign(
        storageDims != nullptr ? span_of(storageDims, storageDimsNum, "storageDims") : dims);
    tensor->view = {.dtype = dataType, .format = format, .offset = offset};
    tensor->update_view();
    tensor->address = tensorData;
    return tensor;
  });
}

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
  return create<aclScalar>(__func__, [&] {
    require_not_null(value, "value");
    if (bits_of(dataType) == 0) refuse("dataType is {}, which is no number", name_of(dataType));
    auto scalar = std::make_shared<Scalar>();
    scalar->dtype = dataType;
    std::memcpy(scalar->bytes.data(), value, bytes_of(dataType));
    return scalar;
  });
}

aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
  return create_array<aclIntArray>(__func__, value, size);
}

aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size) {
  return create_array<aclFloatArray>(__func__, value, size);
}

aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size) {
  return create_array<aclBoolArray>(__func__, value, size);
}

aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
  return create_list<aclTensorList>(__func__, value, size);
}

aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size) {
  return create_list<aclScalarList>(__func__, value, size);
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) {
  return destroy(__func__, tensor, "tensor");
}

aclnnStatus aclDestroyScalar(const aclScalar* scalar) {
  return destroy(__func__, scalar, "scalar");
}

aclnnStatus aclDestroyIntArray(const aclIntArray* array) {
  return destroy(__func__, array, "array");
}

aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) {
  return destroy(__func__, array, "array");
}

aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) {
  return destroy(__func__, array, "array");
}

aclnnStatus aclDestroyTensorList(const aclTensorList* array) {
  return destroy_list(__func__, array);
}

aclnnStatus aclDestroyScalarList(const aclScalarList* array) {
  return destroy_list(__func__, array);
}

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* viewDimsNum) {
  return get_axes(__func__, tensor, &TensorDescriptor::dims, viewDims, viewDimsNum);
}

aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** storageDims,
                               uint64_t* storageDimsNum) {
  return get_axes(__func__, tensor, &TensorDescriptor::storage_dims, storageDims, storageDimsNum);
}

aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** stridesValue,
                              uint64_t* stridesNum) {
  return get_axes(__func__, tensor, &TensorDescriptor::strides, stridesValue, stridesNum);
}

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return aclnn_call(__func__,
                    [&] { output(offset, "offset") = look_up(tensor, "tensor")->view.offset; });
}

aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return aclnn_call(__func__,
                    [&] { output(format, "format") = look_up(tensor, "tensor")->view.format; });
}

aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
  return aclnn_call(__func__,
                    [&] { output(dataType, "dataType") = look_up(tensor, "tensor")->view.dtype; });
}

aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr) {
  return aclnn_call(__func__, [&] { output(addr, "addr") = look_up(tensor, "tensor")->address; });
}

aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* addr) {
  return aclnn_call(__func__, [&] { look_up(tensor, "tensor")->address = addr; });
}

aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* size) {
  return get_size(__func__, array, "array", size);
}

aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* size) {
  return get_size(__func__, array, "array", size);
}

aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* size) {
  return get_size(__func__, array, "array", size);
}

aclnnStatus aclGetTensorListSize(const aclTensorList* tensorList, uint64_t* size) {
  return get_size(__func__, tensorList, "tensorList", size);
}

aclnnStatus aclGetScalarListSize(const aclScalarList* scalarList, uint64_t* size) {
  return get_size(__func__, scalarList, "scalarList", size);
}
