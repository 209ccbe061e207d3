#include "python/lent_array.h"

#include "opbase/descriptors.h"
#include "python/dlpack.h"

namespace foothill::python {
namespace {

aclDataType dtype_of(const dlpack::Tensor& tensor, const char* name) {
  using enum dlpack::Code;
  static constexpr std::pair<dlpack::Code, DTypeSet> kFamilies[] = {
      {kFloat, {ACL_FLOAT16, ACL_FLOAT, ACL_DOUBLE}},
      {kBFloat, {ACL_BF16}},
      {kInt, {ACL_INT8, ACL_INT16, ACL_INT32, ACL_INT64}},
      {kUInt, {ACL_UINT8, ACL_UINT16, ACL_UINT32, ACL_UINT64}},
      {kComplex, {ACL_COMPLEX32, ACL_COMPLEX64, ACL_COMPLEX128}},
      {kBool, {ACL_BOOL}},
      {kFloat8E4M3FN, {ACL_FLOAT8_E4M3FN}},
      {kFloat8E5M2, {ACL_FLOAT8_E5M2}},
      {kFloat8E8M0, {ACL_FLOAT8_E8M0}}};
  for (const auto& [code, members] : kFamilies) {
    if (code != tensor.code || tensor.lanes != 1) continue;
    for (const aclDataType member : members.members()) {
      if (bits_of(member) == tensor.bits) return member;
    }
  }
  throw Error::of_dtype(text("{} has a dtype that Foothill lacks (DLPack code {}, with {} bits)",
                             name, static_cast<int>(tensor.code), tensor.bits));
}

}  // namespace

// It delegates, so that the destructor runs if the body throws.
LentArray::LentArray(PyObject* loan, const char* name, bool written) : LentArray(loan) {
  PyObject* memory = nullptr;
  int given_dtype = ACL_DT_UNDEFINED;
  int packed = 0;
  if (PyArg_ParseTuple(loan, "Oip", &memory, &given_dtype, &packed) == 0) throw PythonError();
  read(memory, name);
  if (given_dtype != ACL_DT_UNDEFINED) dtype = static_cast<aclDataType>(given_dtype);
  if (written && read_only_) refuse("{} is read-only", name);
  if (written && is_copy_)
    refuse("{} exports a copy of its memory, so it cannot be written to", name);
  if (data == nullptr && !is_empty()) refuse("{} has no memory", name);
  if (bits_of(dtype) == 4) count_in_nibbles(packed != 0, name);
}

LentArray::~LentArray() { in_python(PyBuffer_Release, &buffer_); }

bool LentArray::is_same_memory(PyObject* first, PyObject* second) {
  LentArray one(first);
  LentArray other(second);
  one.read(first, "an output");
  other.read(second, "an output");
  return one.data == other.data || one.is_empty();
}

void LentArray::read(PyObject* memory, const char* name) {
  PyCapsule_CheckExact(memory) ? read_capsule(memory, name) : read_buffer(memory);
}

void LentArray::read_buffer(PyObject* memory) {
  // The format is not asked for, as NumPy has none for the types of ml_dtypes.
  if (PyObject_GetBuffer(memory, &buffer_, PyBUF_STRIDES) != 0) throw PythonError();
  data = buffer_.buf;
  read_only_ = buffer_.readonly != 0;
  shape.assign(buffer_.shape, buffer_.shape + buffer_.ndim);
  strides.assign(buffer_.strides, buffer_.strides + buffer_.ndim);
  for (int64_t& stride : strides) stride /= buffer_.itemsize;
}

// The capsule is left unclaimed, so its own destructor gives the tensor back.
void LentArray::read_capsule(PyObject* capsule, const char* name) {
  const dlpack::Tensor* tensor = nullptr;
  if (PyCapsule_IsValid(capsule, "dltensor_versioned") != 0) {
    const auto& versioned =
        *static_cast<dlpack::VersionedTensor*>(PyCapsule_GetPointer(capsule, "dltensor_versioned"));
    if (versioned.major != 1) refuse("{} has DLPack version {}, not 1", name, versioned.major);
    read_only_ = (versioned.flags & dlpack::kReadOnly) != 0;
    is_copy_ = (versioned.flags & dlpack::kIsCopied) != 0;
    tensor = &versioned.tensor;
  } else {
    tensor = static_cast<dlpack::Tensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
    if (tensor == nullptr) throw PythonError();
  }
  if (tensor->device_type != dlpack::kCpu && tensor->device_type != dlpack::kPinnedCpu) {
    refuse("{} is on a device (DLPack type {}), but must be on the CPU", name, tensor->device_type);
  }
  dtype = dtype_of(*tensor, name);
  if (tensor->data != nullptr) data = static_cast<std::byte*>(tensor->data) + tensor->byte_offset;
  shape.assign(tensor->shape, tensor->shape + tensor->rank);
  if (tensor->strides != nullptr) {
    strides.assign(tensor->strides, tensor->strides + tensor->rank);
  } else {
    strides = contiguous_strides(shape);
  }
}

// Unless it is packed, an element is the low half of its byte.
void LentArray::count_in_nibbles(bool packed, const char* name) {
  for (int64_t& stride : strides) stride *= 2;
  if (!packed) return;
  if (shape.empty() || (shape.back() > 1 && strides.back() != 2 && !is_empty())) {
    refuse("{} is packed, so it needs a last axis whose bytes are adjacent", name);
  }
  shape.back() *= 2;
  strides.back() = 1;
}

}  // namespace foothill::python
