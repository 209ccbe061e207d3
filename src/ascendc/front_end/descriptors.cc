// The members of aclTensor, aclScalar and the arrays. Each looks its handle up.
#include "opbase/descriptors.h"

#include <mutex>

#include "ascendc/front_end/step_list.h"
#include "ascendc/host/call_scope.h"
#include "opdev/common_types.h"

using namespace foothill;
using detail::noting_errors;

namespace {

struct Shapes {
  op::Shape view;
  op::Shape storage;
  op::Strides strides;

  void follow(const TensorDescriptor& tensor) {
    op::ToShape(tensor.dims.data(), tensor.dims.size(), view);
    op::ToShape(tensor.storage_dims.data(), tensor.storage_dims.size(), storage);
    strides.assign(tensor.strides.begin(), tensor.strides.end());
  }
};

// What the handle stands for, or an empty stand-in. The table keeps it alive.
template <class Handle>
auto& object_of(const Handle* handle, const char* noun) {
  using Object = typename decltype(look_up(handle, noun))::element_type;
  static auto& stand_in = *new Object();
  return *noting_errors([&] { return look_up(handle, noun).get(); }, &stand_in);
}

TensorDescriptor& descriptor_of(const aclTensor* tensor) { return object_of(tensor, "a tensor"); }

// Front ends on several threads may share a tensor.
Shapes& shapes_of(TensorDescriptor& tensor) {
  static SpinLock mutex;
  const std::lock_guard lock(mutex);
  if (!tensor.front_end_state) {
    auto shapes = std::make_shared<Shapes>();
    shapes->follow(tensor);
    tensor.front_end_state = std::move(shapes);
  }
  return *static_cast<Shapes*>(tensor.front_end_state.get());
}

void change(const aclTensor* handle, FunctionRef<void(TensorDescriptor&)> edit) noexcept {
  try {
    const std::shared_ptr<TensorDescriptor> tensor = look_up(handle, "a tensor");
    edit(*tensor);
    tensor->update_view();
    shapes_of(*tensor).follow(*tensor);
  } catch (...) {
    detail::CallScope::add_current_error();
  }
}

template <class T>
bool has_entry(const std::vector<T>& array, uint64_t index) {
  if (index >= array.size()) {
    detail::CallScope::add_error(
        ACLNN_ERR_PARAM_INVALID,
        text("entry {} is read from an array of {} entries", index, array.size()));
  }
  return index < array.size();
}

template <class T>
const T& entry_of(const std::vector<T>& array, uint64_t index) {
  static constexpr T kStandIn{};
  return has_entry(array, index) ? array[index] : kStandIn;
}

}  // namespace

bool op::IsContiguous(const aclTensor* tensor) {
  const TensorDescriptor& descriptor = descriptor_of(tensor);
  return descriptor.extent
             ? descriptor.view.is_contiguous()
             : std::ranges::equal(descriptor.strides, contiguous_strides(descriptor.dims));
}

const op::Shape& aclTensor::GetViewShape() const { return shapes_of(descriptor_of(this)).view; }

const op::Shape& aclTensor::GetStorageShape() const {
  return shapes_of(descriptor_of(this)).storage;
}

const op::Strides& aclTensor::GetViewStrides() const {
  return shapes_of(descriptor_of(this)).strides;
}

int64_t aclTensor::GetViewOffset() const { return descriptor_of(this).view.offset; }

op::DataType aclTensor::GetDataType() const {
  return op::ToOpDataType(descriptor_of(this).view.dtype);
}

op::Format aclTensor::GetViewFormat() const {
  return op::ToOpFormat(descriptor_of(this).view.format);
}

void aclTensor::SetViewShape(const op::Shape& shape) {
  change(this, [&](TensorDescriptor& tensor) {
    const std::vector<int64_t> dims = op::ToShapeVector(shape);
    if (std::ranges::any_of(dims, [](int64_t dim) { return dim < 0; })) {
      refuse("SetViewShape is given {}, but no size may be negative", list_text(dims));
    }
    tensor.strides.assign(contiguous_strides(dims));
    tensor.dims.assign(dims);
  });
}

void aclTensor::SetStorageShape(const op::Shape& shape) {
  change(this,
         [&](TensorDescriptor& tensor) { tensor.storage_dims.assign(op::ToShapeVector(shape)); });
}

void aclTensor::SetViewStrides(const op::Strides& strides) {
  change(this, [&](TensorDescriptor& tensor) {
    if (strides.size() != tensor.dims.size()) {
      refuse("SetViewStrides is given {}, but the shape is {}", list_text(strides),
             list_text(tensor.dims));
    }
    tensor.strides.assign(strides);
  });
}

void aclTensor::SetViewOffset(int64_t offset) {
  change(this, [&](TensorDescriptor& tensor) { tensor.view.offset = offset; });
}

void aclTensor::SetDataType(op::DataType dtype) {
  change(this, [&](TensorDescriptor& tensor) { tensor.view.dtype = op::ToAclDataType(dtype); });
}

void aclTensor::SetViewFormat(op::Format format) {
  change(this, [&](TensorDescriptor& tensor) { tensor.view.format = op::ToAclFormat(format); });
}

op::DataType aclScalar::GetDataType() const {
  return op::ToOpDataType(object_of(this, "a scalar").dtype);
}

const void* aclScalar::GetData() const { return object_of(this, "a scalar").bytes.data(); }

void aclScalar::convert(aclDataType dtype, void* result) const {
  try {
    const std::shared_ptr<Scalar> scalar = look_up(this, "a scalar");
    ascendc::convert_values(scalar->bytes.data(), 1, scalar->dtype, result, dtype);
  } catch (...) {
    detail::CallScope::add_current_error();
  }
}

uint64_t aclIntArray::Size() const { return object_of(this, "an array").size(); }

const int64_t* aclIntArray::GetData() const { return object_of(this, "an array").data(); }

const int64_t& aclIntArray::operator[](uint64_t index) const {
  return entry_of(object_of(this, "an array"), index);
}

uint64_t aclFloatArray::Size() const { return object_of(this, "an array").size(); }

const float* aclFloatArray::GetData() const { return object_of(this, "an array").data(); }

const float& aclFloatArray::operator[](uint64_t index) const {
  return entry_of(object_of(this, "an array"), index);
}

uint64_t aclBoolArray::Size() const { return object_of(this, "an array").size(); }

bool aclBoolArray::operator[](uint64_t index) const {
  const std::vector<bool>& array = object_of(this, "an array");
  return has_entry(array, index) && array[index];
}

uint64_t aclTensorList::Size() const { return object_of(this, "a list").size(); }

const aclTensor* const* aclTensorList::GetData() const { return object_of(this, "a list").data(); }

const aclTensor* aclTensorList::operator[](uint64_t index) const {
  return entry_of(object_of(this, "a list"), index);
}
