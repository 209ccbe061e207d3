// The work behind OP_API_UT.
#include <cmath>
#include <random>

#include "ascendc/front_end/step_list.h"
#include "foothill/foothill.h"
#include "op_api_ut_common/op_api_ut.h"
#include "ops/builtin.h"

namespace foothill::detail {
namespace {

void check(int status) {
  if (status != 0) refuse("status {}: {}", status, aclGetRecentErrMsg());
}

char kind_of(const Parameter& parameter) {
  const std::string_view type = parameter.c_type;
  if (parameter.kind == ParameterKind::kValue) {
    return type.ends_with("double") ? 'd' : type.ends_with("float") ? 'f' : 'n';
  }
  if (parameter.kind == ParameterKind::kTensor) return 't';
  if (parameter.kind == ParameterKind::kScalar) return 's';
  if (parameter.kind == ParameterKind::kIntArray) return 'a';
  refuse("{} is a {}, which a test call cannot pass", parameter.name, type);
}

// Of the elements from the start of the storage to the last that the view reaches.
int64_t storage_length(const TensorDesc& tensor, const std::vector<int64_t>& strides) {
  int64_t last = tensor.offset;
  for (size_t axis = 0; axis < tensor.dims.size(); ++axis) {
    if (tensor.dims[axis] <= 0) return 0;
    last += (tensor.dims[axis] - 1) * std::max<int64_t>(strides[axis], 0);
  }
  return std::max<int64_t>(last + 1, 0);
}

}  // namespace

struct TestCall::State {
  struct Tensor {
    TensorDesc described;
    int64_t length;
    void* memory;

    std::vector<double> read() const {
      std::vector<std::byte> bytes(length * bytes_of(described.dtype));
      if (memory == nullptr) return {};
      check(
          aclrtMemcpy(bytes.data(), bytes.size(), memory, bytes.size(), ACL_MEMCPY_DEVICE_TO_HOST));
      std::vector<double> values(length);
      ascendc::convert_values(bytes.data(), length, described.dtype, values.data(), ACL_DOUBLE);
      return values;
    }
  };

  void* allocate(size_t bytes) {
    void* memory = nullptr;
    if (bytes == 0) return nullptr;
    check(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    releases.emplace_back([memory] { aclrtFree(memory); });
    return memory;
  }

  std::vector<Tensor> tensors;
  std::vector<std::function<void()>> releases;
};

TestCall::TestCall() {
  if (aclrtContext context = nullptr; aclrtGetCurrentContext(&context) != ACL_SUCCESS) {
    check(aclrtSetDevice(0));
  }
  state_ = new State;
}

TestCall::~TestCall() {
  if (executor_handles().find(executor)) aclDestroyAclOpExecutor(executor);
  for (const std::function<void()>& release : state_->releases) release();
  delete state_;
}

aclTensor* TestCall::make(const TensorDesc& described) {
  const std::vector<int64_t> strides =
      described.strides.empty() ? contiguous_strides(described.dims) : described.strides;
  if (strides.size() != described.dims.size()) {
    refuse("a TensorDesc has shape {} and strides {}", list_text(described.dims),
           list_text(strides));
  }
  const int64_t length = storage_length(described, strides);
  std::vector<double> values = described.values;
  if (values.empty()) {
    std::mt19937_64 random(state_->tensors.size());
    std::uniform_real_distribution<double> draw(described.range.first, described.range.second);
    while (std::ssize(values) < length) values.push_back(draw(random));
  } else if (std::ssize(values) < length) {
    refuse("a TensorDesc has {} values, but needs {}", values.size(), length);
  }

  std::vector<std::byte> bytes(length * bytes_of(described.dtype));
  void* memory = state_->allocate(bytes.size());
  if (memory != nullptr) {
    ascendc::convert_values(values.data(), length, ACL_DOUBLE, bytes.data(), described.dtype);
    check(aclrtMemcpy(memory, bytes.size(), bytes.data(), bytes.size(), ACL_MEMCPY_HOST_TO_DEVICE));
  }
  state_->tensors.push_back({described, length, memory});
  const std::vector<int64_t>& storage =
      described.storage_dims.empty() ? described.dims : described.storage_dims;
  aclTensor* tensor =
      aclCreateTensor(described.dims.data(), described.dims.size(), described.dtype, strides.data(),
                      described.offset, described.format, storage.data(), storage.size(), memory);
  state_->releases.emplace_back([tensor] { aclDestroyTensor(tensor); });
  return tensor;
}

aclScalar* TestCall::make(const ScalarDesc& described) {
  aclScalar* scalar = aclCreateScalar(const_cast<unsigned char*>(described.bytes), described.dtype);
  state_->releases.emplace_back([scalar] { aclDestroyScalar(scalar); });
  return scalar;
}

aclIntArray* TestCall::make(const IntArrayDesc& described) {
  aclIntArray* array = aclCreateIntArray(described.values.data(), described.values.size());
  state_->releases.emplace_back([array] { aclDestroyIntArray(array); });
  return array;
}

void TestCall::finish(aclnnStatus status, SecondPhase second_phase) {
  check(status);
  check(second_phase(state_->allocate(workspace_size), workspace_size, executor, nullptr));
  check(aclrtSynchronizeStream(nullptr));
}

void TestCall::compare_with(const TestCall& expected) const {
  for (size_t tensor = 0; tensor < state_->tensors.size(); ++tensor) {
    const auto [relative, absolute] = state_->tensors[tensor].described.tolerance;
    const std::vector<double> got = state_->tensors[tensor].read();
    const std::vector<double> wanted = expected.state_->tensors[tensor].read();
    for (size_t i = 0; i < got.size(); ++i) {
      const bool is_close =
          std::isfinite(wanted[i]) &&
          std::abs(got[i] - wanted[i]) <= absolute + relative * std::abs(wanted[i]);
      if (is_close || got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i])))
        continue;
      refuse("element {} of tensor argument {} is {}, but the built-in operator gives {}", i,
             tensor, got[i], wanted[i]);
    }
  }
}

std::pair<void*, SecondPhase> TestCall::builtin(const char* name, const std::vector<char>& kinds) {
  for (const OperatorSpec* spec : builtin_operators()) {
    if (std::string_view(spec->name) != name) continue;
    std::vector<char> expected;
    for (const Parameter& parameter : spec->parameters) expected.push_back(kind_of(parameter));
    expected.insert(expected.end(), {'p', 'p'});
    if (kinds != expected) break;
    return {foothillGetBuiltinOperator(text("{}GetWorkspaceSize", name).c_str()),
            reinterpret_cast<SecondPhase>(foothillGetBuiltinOperator(name))};
  }
  refuse("TestPrecision has nothing to compare with: no built-in {} takes these parameters", name);
}

}  // namespace foothill::detail
