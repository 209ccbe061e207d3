#include "opbase/descriptors.h"

#include <algorithm>
#include <tuple>

namespace foothill {
namespace {

template <class T>
HandleTable<T>& table(HandleKind kind, const char* noun) {
  static auto& instance = *new HandleTable<T>(kind, noun);
  return instance;
}

}  // namespace

void TensorDescriptor::update_view() {
  if (dims.size() > kMaxRank) {
    view.rank = 0;
    extent.reset();
    return;
  }
  view.rank = static_cast<int>(dims.size());
  std::copy(dims.begin(), dims.end(), view.dims.begin());
  std::copy(strides.begin(), strides.end(), view.strides.begin());
  extent = view.extent();
}

std::vector<int64_t> contiguous_strides(std::span<const int64_t> dims) {
  std::vector<int64_t> strides(dims.size());
  uint64_t stride = 1;  // If it wraps, so does the element count, and operators refuse that.
  for (size_t i = dims.size(); i-- > 0;) {
    strides[i] = static_cast<int64_t>(stride);
    stride *= std::max<int64_t>(dims[i], 1);
  }
  return strides;
}

HandleTable<TensorDescriptor>& table_of(const aclTensor* /*type*/) {
  return table<TensorDescriptor>(HandleKind::kTensor, "aclTensor");
}

HandleTable<Scalar>& table_of(const aclScalar* /*type*/) {
  return table<Scalar>(HandleKind::kScalar, "aclScalar");
}

HandleTable<IntArray>& table_of(const aclIntArray* /*type*/) {
  return table<IntArray>(HandleKind::kIntArray, "aclIntArray");
}

HandleTable<FloatArray>& table_of(const aclFloatArray* /*type*/) {
  return table<FloatArray>(HandleKind::kFloatArray, "aclFloatArray");
}

HandleTable<BoolArray>& table_of(const aclBoolArray* /*type*/) {
  return table<BoolArray>(HandleKind::kBoolArray, "aclBoolArray");
}

HandleTable<std::vector<const aclTensor*>>& table_of(const aclTensorList* /*type*/) {
  return table<std::vector<const aclTensor*>>(HandleKind::kTensorList, "aclTensorList");
}

HandleTable<std::vector<const aclScalar*>>& table_of(const aclScalarList* /*type*/) {
  return table<std::vector<const aclScalar*>>(HandleKind::kScalarList, "aclScalarList");
}

[[maybe_unused]] static const auto descriptor_tables_at_load =
    std::apply([](auto... types) { return std::tie(table_of(types)...); },
               std::tuple<aclTensor*, aclScalar*, aclIntArray*, aclFloatArray*, aclBoolArray*,
                          aclTensorList*, aclScalarList*>());

}  // namespace foothill
