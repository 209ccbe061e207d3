#include "opbase/descriptors.h"

namespace foothill {
namespace {

template <class T>
HandleTable<T>& table(HandleKind kind, const char* noun) {
  static auto& instance = *new HandleTable<T>(kind, noun);
  return instance;
}

}  // namespace

HandleTable<TensorDescriptor>& table_of(const aclTensor* /*type*/) {
  return table<TensorDescriptor>(HandleKind::kTensor, "aclTensor");
}

HandleTable<Scalar>& table_of(const aclScalar* /*type*/) {
  return table<Scalar>(HandleKind::kScalar, "aclScalar");
}

HandleTable<IntArray>& table_of(const aclIntArray* /*type*/) {
  return table<IntArray>(HandleKind::kIntArray, "aclIntArray");
}

HandleTable<std::vector<float>>& table_of(const aclFloatArray* /*type*/) {
  return table<std::vector<float>>(HandleKind::kFloatArray, "aclFloatArray");
}

HandleTable<std::vector<bool>>& table_of(const aclBoolArray* /*type*/) {
  return table<std::vector<bool>>(HandleKind::kBoolArray, "aclBoolArray");
}

HandleTable<std::vector<const aclTensor*>>& table_of(const aclTensorList* /*type*/) {
  return table<std::vector<const aclTensor*>>(HandleKind::kTensorList, "aclTensorList");
}

HandleTable<std::vector<const aclScalar*>>& table_of(const aclScalarList* /*type*/) {
  return table<std::vector<const aclScalar*>>(HandleKind::kScalarList, "aclScalarList");
}

}  // namespace foothill
