// Makes a written call. The search starts from a valid call of every operator (sample_calls.py), so
// it reaches kernels whose arguments no guess would get right.
#include <algorithm>
#include <cstring>
#include <deque>
#include <memory>
#include <numeric>
#include <sstream>

#include "base/settings.h"
#include "base/view.h"
#include "fuzz/call_mutator.h"
#include "fuzz/trial_call.h"
#include "fuzz/written_call.h"

namespace foothill::test {
namespace {

using Numbers = std::vector<int64_t>;

constexpr int64_t kMostLaunchedElements = 1 << 15;
constexpr int kMostCorrections = 8;

// Strides wrap round where they overflow, and the operator must refuse those.
Numbers strides_of(const Numbers& dims, Layout layout) {
  std::vector<size_t> fastest_first(dims.size());
  std::iota(fastest_first.rbegin(), fastest_first.rend(), 0);
  if (layout == Layout::kColumnMajor) std::ranges::reverse(fastest_first);
  if (layout == Layout::kChannelsLast && dims.size() > 2) {
    std::rotate(fastest_first.begin(), fastest_first.end() - 2, fastest_first.end() - 1);
  }
  Numbers strides(dims.size());
  uint64_t stride = layout == Layout::kStepped ? 2 : layout == Layout::kReversed ? -1 : 1;
  for (const size_t axis : fastest_first) {
    strides[axis] = static_cast<int64_t>(stride);
    stride *= dims[axis];
  }
  if (layout == Layout::kRepeated && !dims.empty()) strides[dims.size() / 2] = 0;
  return strides;
}

// `bytes`, repeated and cut to `size`.
std::vector<char> filled(const std::string& bytes, size_t size) {
  std::vector<char> made(size);
  size_t done = std::min(bytes.size(), size);
  std::copy_n(bytes.begin(), done, made.begin());
  for (; done > 0 && done < size; done *= 2) {
    std::memcpy(made.data() + done, made.data(), std::min(done, size - done));
  }
  return made;
}

class Attempt {
 public:
  explicit Attempt(const WrittenCall& call) : call_(call), memory_(call.arguments.size()) {}

  std::string make() {
    std::vector<Value> values;
    for (const Parameter& parameter : call_.spec->parameters) values.push_back(value_of(parameter));
    insist(is_small_ || !call_.must_succeed, "a sample is small enough to launch");
    return trial_.make(call_.spec->name, values, is_small_);
  }

 private:
  using Members = std::vector<const WrittenArgument*>;

  // Without checking it is host memory that fits exactly, so that AddressSanitizer sees overruns.
  char* memory_for(const WrittenArgument& tensor, size_t size) {
    std::span<char>& memory = memory_[&tensor - call_.arguments.data()];
    const size_t shared = static_cast<size_t>(tensor.shares) - 1;
    if (shared < memory_.size() && memory_[shared].size() >= size) return memory_[shared].data();
    std::vector<char>& bytes = host_memory_.emplace_back(filled(tensor.bytes, size));
    memory = bytes;
    if (settings().checking && size > 0) {
      memory = {static_cast<char*>(trial_.device_memory(size)), size};
      aclrtMemcpy(memory.data(), size, bytes.data(), size, ACL_MEMCPY_HOST_TO_DEVICE);
    }
    return memory.data();
  }

  aclTensor* tensor_of(const WrittenArgument& tensor) {
    const Numbers& dims = tensor.numbers;
    const Numbers strides = strides_of(dims, static_cast<Layout>(tensor.layout));
    View view{static_cast<aclDataType>(tensor.dtype & 63),
              static_cast<aclFormat>(tensor.format & 63), static_cast<int>(dims.size())};
    bool fits =
        dims.size() <= kMaxRank && std::ranges::all_of(dims, [](int64_t dim) { return dim >= 0; });
    if (fits) {
      std::ranges::copy(dims, view.dims.begin());
      std::ranges::copy(strides, view.strides.begin());
      fits = view.extent() && view.count() <= kMostLaunchedElements;
    }
    if (fits && static_cast<Layout>(tensor.layout) == Layout::kReversed) {
      view.offset = std::max<int64_t>(view.count() - 1, 0);
    }
    is_small_ = is_small_ && fits;
    return aclCreateTensor(dims.data(), dims.size(), view.dtype, strides.data(), view.offset,
                           view.format, nullptr, 0,
                           fits ? memory_for(tensor, view.extent()->end) : nullptr);
  }

  static aclScalar* scalar_of(const WrittenArgument& scalar) {
    return aclCreateScalar(filled(scalar.bytes, 16).data(),
                           static_cast<aclDataType>(scalar.dtype & 63));
  }

  Value list_of(const Parameter& parameter, const Members& members) {
    if (parameter.kind == ParameterKind::kTensorList) {
      std::vector<const aclTensor*> tensors;
      for (const WrittenArgument* member : members) tensors.push_back(tensor_of(*member));
      return trial_.own(aclCreateTensorList(tensors.data(), tensors.size()), aclDestroyTensorList);
    }
    std::vector<const aclScalar*> scalars;
    for (const WrittenArgument* member : members) scalars.push_back(scalar_of(*member));
    return trial_.own(aclCreateScalarList(scalars.data(), scalars.size()), aclDestroyScalarList);
  }

  Value single_value_of(const WrittenArgument& argument) {
    const Numbers& numbers = argument.numbers;
    switch (argument.parameter->kind) {
      case ParameterKind::kTensor:
        return trial_.own(tensor_of(argument), aclDestroyTensor);
      case ParameterKind::kScalar:
        return trial_.own(scalar_of(argument), aclDestroyScalar);
      case ParameterKind::kIntArray:
        return trial_.own(aclCreateIntArray(numbers.data(), numbers.size()), aclDestroyIntArray);
      case ParameterKind::kFloatArray: {
        std::vector<float> floats(argument.bytes.size() / sizeof(float));
        std::copy_n(argument.bytes.data(), floats.size() * sizeof(float),
                    reinterpret_cast<char*>(floats.data()));
        return trial_.own(aclCreateFloatArray(floats.data(), floats.size()), aclDestroyFloatArray);
      }
      case ParameterKind::kBoolArray: {
        const auto bools = std::make_unique<bool[]>(numbers.size());
        std::ranges::transform(numbers, bools.get(), [](int64_t number) { return number != 0; });
        return trial_.own(aclCreateBoolArray(bools.get(), numbers.size()), aclDestroyBoolArray);
      }
      case ParameterKind::kString:
        return {.handle = const_cast<char*>(argument.bytes.c_str())};
      default: {
        Value value{.integer = numbers.empty() ? 0 : numbers[0]};
        if (std::strstr(argument.parameter->c_type, "aclDataType")) value.integer &= 63;
        std::memcpy(&value.real, filled(argument.bytes, sizeof(double)).data(), sizeof(double));
        return value;
      }
    }
  }

  Value value_of(const Parameter& parameter) {
    Members members;
    for (const WrittenArgument& argument : call_.arguments) {
      if (argument.parameter == &parameter) members.push_back(&argument);
    }
    if (members.empty() && parameter.optional) return {};
    if (is_list(parameter)) return list_of(parameter, members);
    return members.empty() ? Value() : single_value_of(*members[0]);
  }

  const WrittenCall& call_;
  std::deque<std::vector<char>> host_memory_;
  std::vector<std::span<char>> memory_;  // By argument.
  TrialCall trial_;
  bool is_small_ = true;
};

// The first list in brackets.
Numbers list_in(std::string_view words) {
  const size_t begin = words.find('[') + 1;
  std::istringstream list{std::string(words.substr(begin, words.find(']') - begin))};
  Numbers numbers;
  for (int64_t number = 0; list >> number; list.ignore()) numbers.push_back(number);
  return numbers;
}

// A changed stride or size changes the shapes of other tensors, and the refusal says to what.
bool correct_shape(WrittenCall& call, std::string_view refusal) {
  const size_t given = refusal.find(" has shape [");
  const size_t wanted = refusal.find("], but it must be [", given);
  if (wanted == std::string_view::npos) return false;
  for (WrittenArgument& argument : call.arguments) {
    if (refusal.substr(0, given).ends_with(std::string(" ") + argument.parameter->name) &&
        argument.numbers == list_in(refusal.substr(given))) {
      argument.numbers = list_in(refusal.substr(wanted + 1));
      return true;
    }
  }
  return false;
}

void fuzz_calls(std::string_view input) {
  std::optional<WrittenCall> call = read_call(input);
  for (int corrections = 0; call && corrections <= kMostCorrections; ++corrections) {
    const std::string refusal = Attempt(*call).make();
    insist(refusal.empty() || !call->must_succeed, ("a sample succeeds: " + refusal).c_str());
    if (!correct_shape(*call, refusal)) return;
  }
}

const bool added = add_fuzz_target("calls", fuzz_calls, mutate_call);

}  // namespace
}  // namespace foothill::test
