// torch_npu builds these for any legacy operator, and reads them back to describe a refusal.
#include "plugin/legacy/descriptors.h"

#include "base/boundary.h"
#include "base/error.h"
#include "plugin/exported.h"

using namespace foothill;
using namespace foothill::legacy;

FOOTHILL_PLUGIN_API TensorDescriptor* aclCreateTensorDesc(aclDataType dtype, int rank,
                                                          const int64_t* dims, aclFormat format) {
  TensorDescriptor* made = nullptr;
  runtime_call(__func__, [&] {
    if (rank < 0) refuse("numDims is {}, but must not be negative", rank);
    if (rank > 0) require_not_null(dims, "dims");
    made = new TensorDescriptor{dtype, {dims, dims + rank}, format, format};
  });
  return made;
}

FOOTHILL_PLUGIN_API void aclDestroyTensorDesc(const TensorDescriptor* descriptor) {
  delete descriptor;
}

FOOTHILL_PLUGIN_API aclError aclSetTensorFormat(TensorDescriptor* descriptor, aclFormat format) {
  return runtime_call(__func__, [&] { output(descriptor, "desc").storage_format = format; });
}

// A copy of the bytes needs no name, no storage shape and no placement.
FOOTHILL_PLUGIN_API void aclSetTensorDescName(TensorDescriptor* /*descriptor*/,
                                              const char* /*name*/) {}

FOOTHILL_PLUGIN_API aclError aclSetTensorShape(TensorDescriptor* descriptor, int /*rank*/,
                                               const int64_t* /*dims*/) {
  return runtime_call(__func__, [&] { require_not_null(descriptor, "desc"); });
}

FOOTHILL_PLUGIN_API aclError aclSetTensorPlaceMent(TensorDescriptor* descriptor, int /*place*/) {
  return runtime_call(__func__, [&] { require_not_null(descriptor, "desc"); });
}

FOOTHILL_PLUGIN_API aclDataType aclGetTensorDescType(const TensorDescriptor* descriptor) {
  return descriptor != nullptr ? descriptor->dtype : ACL_DT_UNDEFINED;
}

FOOTHILL_PLUGIN_API aclFormat aclGetTensorDescFormat(const TensorDescriptor* descriptor) {
  return descriptor != nullptr ? descriptor->format : ACL_FORMAT_UNDEFINED;
}

FOOTHILL_PLUGIN_API size_t aclGetTensorDescNumDims(const TensorDescriptor* descriptor) {
  return descriptor != nullptr ? descriptor->dims.size() : 0;
}

FOOTHILL_PLUGIN_API aclError aclGetTensorDescDimV2(const TensorDescriptor* descriptor, size_t axis,
                                                   int64_t* size) {
  return runtime_call(__func__, [&] {
    const std::vector<int64_t>& dims = output(descriptor, "desc").dims;
    if (axis >= dims.size()) refuse("index is {}, but the rank is {}", axis, dims.size());
    output(size, "dimSize") = dims[axis];
  });
}

FOOTHILL_PLUGIN_API DataBuffer* aclCreateDataBuffer(void* address, size_t size) {
  DataBuffer* made = nullptr;
  runtime_call(__func__, [&] { made = new DataBuffer{address, size}; });
  return made;
}

FOOTHILL_PLUGIN_API aclError aclDestroyDataBuffer(const DataBuffer* buffer) {
  delete buffer;
  return ACL_SUCCESS;
}
