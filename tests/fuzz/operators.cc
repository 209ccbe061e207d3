// Makes descriptors for any built-in operator, plans it and launches it, in checking mode. Most
// choices follow earlier ones, so that many calls get past the argument checks.
#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <vector>

#include "acl/acl.h"
#include "base/view.h"
#include "fuzz/trial_call.h"
#include "ops/builtin.h"

namespace foothill::test {
namespace {

using Sizes = std::vector<int64_t>;

constexpr int64_t kMostElements = 1 << 14;
constexpr int64_t kMostBytes = 1 << 18;

class Call {
 public:
  explicit Call(std::string_view input) : input_(input) {}

  void make() {
    const OperatorSpec& spec = chosen_operator();
    std::vector<Value> values;
    for (const Parameter& parameter : spec.parameters) values.push_back(value_for(parameter));
    trial_.make(spec.name, values, is_small_);
  }

 private:
  // A first line that names an operator keeps its meaning when operators are added. Any other
  // input chooses by its first two bytes.
  const OperatorSpec& chosen_operator() {
    const std::string_view line = input_.substr(0, input_.find('\n'));
    if (const OperatorSpec* named = find_builtin_operator(line)) {
      input_.remove_prefix(std::min(line.size() + 1, input_.size()));
      return *named;
    }
    const size_t low = byte();
    const size_t high = byte();
    return *builtin_operators()[(high << 8 | low) % builtin_operators().size()];
  }

  uint8_t byte() {
    if (input_.empty()) return 0;
    const uint8_t value = input_.front();
    input_.remove_prefix(1);
    return value;
  }
  bool rarely() { return byte() >= 224; }

  int64_t integer() {
    constexpr int64_t kEdges[] = {
        -1,        -2,       -100, 255, 1025, INT32_MAX, int64_t{1} << 32, int64_t{1} << 53,
        INT64_MAX, INT64_MIN};
    const uint8_t choice = byte();
    if (choice >= 240) return kEdges[choice % std::size(kEdges)];
    return choice < 160 ? (choice + 1) % 5 : choice - 155;
  }

  double real() {
    constexpr double kReals[] = {
        0, 0.5, 1, 2, 1.3, -1, 1e-3, 1e-300, 1e30, 1e300, __builtin_inf(), __builtin_nan("")};
    return kReals[byte() % std::size(kReals)];
  }

  template <class Enum>
  Enum tag_from(EnumSet<Enum> allowed, Enum& previous) {
    const uint8_t choice = byte();
    const std::vector<Enum> members = allowed.members();
    if (choice >= 248 || members.empty()) return static_cast<Enum>(byte() % 64);
    if (choice < 128 && allowed.contains(previous)) return previous;
    const Enum chosen = members[choice % members.size()];
    if (members.size() > 2) previous = chosen;
    return chosen;
  }

  // A new shape, or an earlier one with axes swapped, dropped, picked or resized.
  Sizes sizes() {
    const uint8_t choice = byte();
    Sizes made;
    if (shapes_.empty() || choice >= 224) {
      made.resize(byte() % 10);
      for (int64_t& size : made) size = integer();
    } else {
      made = shapes_[choice / 8 % shapes_.size()];
    }
    if (made.size() > 1 && !shapes_.empty()) {
      if (choice % 8 == 3) made.erase(made.begin() + 1);
      if (choice % 8 == 2) std::swap(made.end()[-1], made.end()[-2]);
      if (choice % 8 == 4) made = {made[1]};
      if (choice % 8 == 5) made = {made.end() - 2, made.end()};
      if (choice % 8 == 6) made.end()[-1] = integer(), made.end()[-2] = integer();
      if (choice % 8 == 7) made = {1};
    }
    return shapes_.emplace_back(made);
  }

  // Device memory may be too small, shared or unwritten. Host memory fits exactly, so that
  // AddressSanitizer sees any overrun.
  void* memory_for(const std::optional<ByteRange>& extent) {
    const uint8_t choice = byte();
    if (choice == 255) return nullptr;
    if (choice >= 224 && latest_on_device_ != nullptr) return latest_on_device_;
    const bool fits = extent && extent->size() > 0 && extent->size() <= kMostBytes &&
                      std::abs(extent->begin) <= kMostBytes;
    if (!fits || choice >= 216) return latest_on_device_ = trial_.device_memory(64);

    std::vector<uint8_t>& bytes = host_memory_.emplace_back(extent->size());
    const uint8_t seed = byte();
    for (size_t i = 0; i < bytes.size(); i += seed < 128 ? 8 : 1)
      bytes[i] = seed < 128 ? i / 8 * seed % 3 : i * seed >> 2;
    std::byte* first = reinterpret_cast<std::byte*>(bytes.data());
    if (choice >= 128) {
      first = static_cast<std::byte*>(latest_on_device_ = trial_.device_memory(bytes.size()));
      aclrtMemcpy(first, bytes.size(), bytes.data(), bytes.size() / (choice % 2 + 1),
                  ACL_MEMCPY_HOST_TO_DEVICE);
    }
    return reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(first) - extent->begin);
  }

  aclTensor* tensor_for(const Parameter& parameter, const Sizes& dims) {
    View view{tag_from(parameter.dtypes, dtype_), tag_from(parameter.formats, format_)};
    Sizes strides(dims.size());
    const uint8_t layout = byte();
    uint64_t stride = layout % 4 == 3 ? 2 : 1;
    for (size_t i = 0; i < dims.size(); ++i) {
      const size_t axis = layout % 4 == 2 ? i : dims.size() - 1 - i;
      strides[axis] = layout >= 192 ? integer() : static_cast<int64_t>(stride);
      stride *= dims[axis];
    }
    view.offset = rarely() ? integer() : 0;
    std::optional<ByteRange> extent;
    if (dims.size() <= kMaxRank &&
        std::ranges::all_of(dims, [](int64_t dim) { return dim >= 0; })) {
      view.rank = static_cast<int>(dims.size());
      std::ranges::copy(dims, view.dims.begin());
      std::ranges::copy(strides, view.strides.begin());
      extent = view.extent();
    }
    is_small_ = is_small_ && extent && view.count() <= kMostElements;
    return aclCreateTensor(dims.data(), dims.size(), view.dtype, strides.data(), view.offset,
                           view.format, nullptr, 0, memory_for(extent));
  }

  aclScalar* scalar_for(const Parameter& parameter) {
    uint8_t bits[16];
    for (uint8_t& part : bits) part = &part < bits + 8 ? byte() : 0;
    aclDataType dtype = ACL_FLOAT;
    return aclCreateScalar(bits, tag_from(parameter.dtypes, dtype));
  }

  // Mostly that of the list before, as a foreach operator needs.
  size_t list_size() {
    if (!list_size_ || rarely()) list_size_ = (byte() + 1) % 4;
    return *list_size_;
  }

  // Each member mostly has the shape of the one at its place in the first list.
  Value tensor_list_for(const Parameter& parameter) {
    std::vector<const aclTensor*> members(list_size());
    for (size_t i = 0; i < members.size(); ++i) {
      const bool is_first = i == member_shapes_.size();
      if (is_first) member_shapes_.push_back(sizes());
      members[i] = tensor_for(parameter, !is_first && rarely() ? sizes() : member_shapes_[i]);
    }
    return trial_.own(aclCreateTensorList(members.data(), members.size()), aclDestroyTensorList);
  }

  Value scalar_list_for(const Parameter& parameter) {
    std::vector<const aclScalar*> members(list_size());
    for (const aclScalar*& member : members) member = scalar_for(parameter);
    return trial_.own(aclCreateScalarList(members.data(), members.size()), aclDestroyScalarList);
  }

  Value int_array() {
    Sizes values(byte() % 8);
    for (int64_t& value : values) value = integer();
    if (values.size() > 4) values = sizes();
    return trial_.own(aclCreateIntArray(values.data(), values.size()), aclDestroyIntArray);
  }

  Value float_array() {
    std::vector<float> values(byte() % 5);
    for (float& value : values) value = static_cast<float>(real());
    return trial_.own(aclCreateFloatArray(values.data(), values.size()), aclDestroyFloatArray);
  }

  Value bool_array() {
    bool values[4];
    for (bool& value : values) value = byte() % 2 == 0;
    return trial_.own(aclCreateBoolArray(values, (byte() + 3) % 5), aclDestroyBoolArray);
  }

  Value text() {
    constexpr const char* kWords[] = {"BSND", "BNSD", "BSH", "BNSD_BSND", ""};
    return {.handle = const_cast<char*>(kWords[byte() % std::size(kWords)])};
  }

  Value number_for(const Parameter& parameter) {
    if (std::strstr(parameter.c_type, "aclDataType") == nullptr)
      return {nullptr, integer(), real()};
    if (const uint8_t choice = byte(); choice >= 128)
      dtype_ = static_cast<aclDataType>(choice % 64);
    return {nullptr, dtype_};
  }

  Value value_for(const Parameter& parameter) {
    if (parameter.must_be_null && !rarely()) return {};
    if (parameter.optional && byte() % 2 == 1) return {};
    switch (parameter.kind) {
      case ParameterKind::kTensor:
        return trial_.own(tensor_for(parameter, sizes()), aclDestroyTensor);
      case ParameterKind::kTensorList:
        return tensor_list_for(parameter);
      case ParameterKind::kScalar:
        return trial_.own(scalar_for(parameter), aclDestroyScalar);
      case ParameterKind::kScalarList:
        return scalar_list_for(parameter);
      case ParameterKind::kIntArray:
        return int_array();
      case ParameterKind::kFloatArray:
        return float_array();
      case ParameterKind::kBoolArray:
        return bool_array();
      case ParameterKind::kString:
        return text();
      case ParameterKind::kValue:
        return number_for(parameter);
    }
    return {};
  }

  std::string_view input_;
  std::vector<Sizes> shapes_;
  std::vector<Sizes> member_shapes_;
  std::optional<size_t> list_size_;
  aclDataType dtype_ = ACL_FLOAT;
  aclFormat format_ = ACL_FORMAT_NCHW;
  bool is_small_ = true;
  void* latest_on_device_ = nullptr;
  std::vector<std::vector<uint8_t>> host_memory_;
  TrialCall trial_;
};

void fuzz_operators(std::string_view input) { Call(input).make(); }

const bool added = add_fuzz_target("operators", fuzz_operators);

}  // namespace
}  // namespace foothill::test
