#include "opbase/call_key.h"

#include <algorithm>
#include <bit>
#include <string_view>

namespace foothill {
namespace {

// Each argument starts with its length or its kind, so no two calls have the same words.
class CallDescriber {
 public:
  CallDescriber(Executor& executor, PlanKey& key) : executor_(executor), key_(key) {}

  bool add(int parameter, const CArgument& argument) {
    const ParameterKind kind = executor_.spec->parameters[parameter].kind;
    const void* handle = argument.pointer;
    key_.add(kind == ParameterKind::kValue ? argument.number.index() : size_t{handle != nullptr});
    if (kind != ParameterKind::kValue && handle == nullptr) return true;
    switch (kind) {
      case ParameterKind::kTensor:
        return add_tensor(handle, parameter, std::nullopt);
      case ParameterKind::kTensorList:
        return add_each<aclTensorList>(handle, [&, place = size_t{0}](const void* member) mutable {
          return add_tensor(member, parameter, place++);
        });
      case ParameterKind::kScalar:
        return add_scalar(handle);
      case ParameterKind::kScalarList:
        return add_each<aclScalarList>(handle, [&](const void* it) { return add_scalar(it); });
      case ParameterKind::kIntArray:
        return add_each<aclIntArray>(handle, [&](int64_t it) { return add_number(it); });
      case ParameterKind::kFloatArray:
        return add_each<aclFloatArray>(
            handle, [&](float it) { return add_number(std::bit_cast<uint32_t>(it)); });
      case ParameterKind::kBoolArray:
        return add_each<aclBoolArray>(handle, [&](bool it) { return add_number(it ? 1 : 0); });
      case ParameterKind::kString:
        return add_all(std::string_view(static_cast<const char*>(handle)),
                       [&](char it) { return add_number(static_cast<unsigned char>(it)); });
      case ParameterKind::kValue:
        return add_number(
            std::visit([](auto it) { return std::bit_cast<uint64_t>(it); }, argument.number));
    }
    return false;
  }

 private:
  template <class Handle>
  static auto find(const void* handle) {
    return table_of(static_cast<const Handle*>(handle)).find(handle);
  }

  template <class Range, class Add>
  bool add_all(const Range& values, Add add_one) {
    key_.add(values.size());
    return std::all_of(values.begin(), values.end(), add_one);
  }

  template <class Handle, class Add>
  bool add_each(const void* handle, Add add_one) {
    const auto values = find<Handle>(handle);
    return values && add_all(*values, add_one);
  }

  bool add_number(uint64_t word) {
    key_.add(word);
    return key_.fits();
  }

  bool add_scalar(const void* handle) {
    const std::shared_ptr<Scalar> scalar = find<aclScalar>(handle);
    if (!scalar) return false;
    key_.add(scalar->dtype);
    for (const uint64_t word : std::bit_cast<std::array<uint64_t, 2>>(scalar->bytes))
      key_.add(word);
    return key_.fits();
  }

  bool add_tensor(const void* handle, int parameter, std::optional<size_t> in_list) {
    std::shared_ptr<TensorDescriptor> tensor = find<aclTensor>(handle);
    if (!tensor || !tensor->extent) return false;
    const View& view = tensor->view;
    key_.add(tensor->storage_dims.size() << 32 | view.rank);
    key_.add(uint64_t{static_cast<uint32_t>(view.dtype)} << 32 |
             static_cast<uint32_t>(view.format));
    key_.add(view.offset);
    for (int axis = 0; axis < view.rank; ++axis) {
      key_.add(view.dims[axis]);
      key_.add(view.strides[axis]);
    }
    executor_.sources.push_back({parameter, in_list, std::move(tensor)});
    return key_.fits();
  }

  Executor& executor_;
  PlanKey& key_;
};

}  // namespace

bool describe_call(Executor& executor, const CArgument* arguments, PlanKey& key) {
  const OperatorSpec& spec = *executor.spec;
  executor.sources.reserve(spec.parameters.size());
  key.add(reinterpret_cast<uintptr_t>(&spec));
  CallDescriber describer(executor, key);
  for (int i = 0; i < std::ssize(spec.parameters); ++i) {
    if (!describer.add(i, arguments[i])) return false;
  }
  return key.fits();
}

}  // namespace foothill
