// Tests of an aclnn function from descriptions of its arguments:
//
//   auto x = TensorDesc({5, 6}, ACL_FLOAT16, ACL_FORMAT_ND).ValueRange(-2, 2);
//   auto out = TensorDesc(x).Precision(1e-3, 1e-3);
//   auto ut = OP_API_UT(aclnnSoftshrink, INPUT(x, ScalarDesc(0.5f)), OUTPUT(out));
//   EXPECT_EQ(ut.TestGetWorkspaceSize(&size), ACL_SUCCESS);
//   ut.TestPrecision();
//
// Other arguments are passed as they are. A failure of the test throws std::runtime_error.
#pragma once

#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "opdev/op_executor.h"

struct TensorDesc {
  // Without strides it is contiguous.
  explicit TensorDesc(std::vector<int64_t> view_dims = {}, aclDataType type = ACL_FLOAT,
                      aclFormat tag = ACL_FORMAT_ND, std::vector<int64_t> view_strides = {},
                      int64_t view_offset = 0, std::vector<int64_t> storage = {})
      : dims(std::move(view_dims)),
        dtype(type),
        format(tag),
        strides(std::move(view_strides)),
        offset(view_offset),
        storage_dims(std::move(storage)) {}

  // Values are drawn evenly from the range, with a fixed seed.
  TensorDesc& ValueRange(double low, double high) {
    range = {low, high};
    return *this;
  }
  // Or given, for each element of the storage.
  template <class T>
  TensorDesc& Value(const std::vector<T>& given) {
    values.assign(given.begin(), given.end());
    return *this;
  }
  // For an output: |actual - expected| may be absolute + relative * |expected|.
  TensorDesc& Precision(double relative, double absolute) {
    tolerance = {relative, absolute};
    return *this;
  }

  std::vector<int64_t> dims;
  aclDataType dtype;
  aclFormat format;
  std::vector<int64_t> strides;
  int64_t offset;
  std::vector<int64_t> storage_dims;
  std::pair<double, double> range = {-2, 2};
  std::vector<double> values;
  std::pair<double, double> tolerance = {0, 0};
};

struct ScalarDesc {
  template <class T>
  explicit ScalarDesc(T number) : dtype(op::ToAclDataType(foothill::detail::dtype_for<T>())) {
    __builtin_memcpy(bytes, &number, sizeof(T));
  }

  aclDataType dtype;
  unsigned char bytes[16] = {};
};

struct IntArrayDesc {
  explicit IntArrayDesc(std::vector<int64_t> numbers) : values(std::move(numbers)) {}

  std::vector<int64_t> values;
};

namespace foothill::detail {

using SecondPhase = aclnnStatus (*)(void*, uint64_t, aclOpExecutor*, aclrtStream);

// Makes the arguments of one call on device 0, and frees them.
class __attribute__((visibility("default"))) TestCall {
 public:
  TestCall();
  ~TestCall();
  TestCall(const TestCall&) = delete;
  TestCall& operator=(const TestCall&) = delete;

  aclTensor* make(const TensorDesc& described);
  aclScalar* make(const ScalarDesc& described);
  aclIntArray* make(const IntArrayDesc& described);
  template <class T>
  T make(const T& value) {
    return value;
  }

  // Runs the second phase and waits for it. `status` is the first phase's.
  void finish(aclnnStatus status, SecondPhase second_phase);
  // Compares every tensor, with the memory between its elements.
  void compare_with(const TestCall& expected) const;

  // The built-in operator's phases. `kinds` has the letter of each parameter, from kind_of.
  static std::pair<void*, SecondPhase> builtin(const char* name, const std::vector<char>& kinds);

  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;

 private:
  struct State;
  State* state_;
};

template <class T>
constexpr char kind_of() {
  if (std::is_convertible_v<T, const aclTensor*>) return 't';
  if (std::is_convertible_v<T, const aclScalar*>) return 's';
  if (std::is_convertible_v<T, const aclIntArray*>) return 'a';
  return std::is_pointer_v<T>        ? 'p'
         : std::is_same_v<T, float>  ? 'f'
         : std::is_same_v<T, double> ? 'd'
                                     : 'n';
}

template <class Descriptions, class... Parameters>
class OpApiTest {
  using FirstPhase = aclnnStatus (*)(Parameters...);

 public:
  OpApiTest(const char* name, FirstPhase first, SecondPhase second, Descriptions descriptions)
      : name_(name), first_(first), second_(second), descriptions_(std::move(descriptions)) {}

  // Runs only the first phase.
  aclnnStatus TestGetWorkspaceSize(uint64_t* size) const {
    TestCall call;
    const aclnnStatus status = plan(call, first_);
    if (size != nullptr) *size = call.workspace_size;
    return status;
  }

  // Runs the function and Foothill's built-in operator of the same name, and compares the results.
  void TestPrecision() const {
    const auto builtin = TestCall::builtin(name_, {kind_of<Parameters>()...});
    TestCall expected;
    expected.finish(plan(expected, reinterpret_cast<FirstPhase>(builtin.first)), builtin.second);
    TestCall actual;
    actual.finish(plan(actual, first_), second_);
    actual.compare_with(expected);
  }

 private:
  aclnnStatus plan(TestCall& call, FirstPhase first) const {
    const auto make_all = [&](const auto&... described) {
      return std::tuple{call.make(described)..., &call.workspace_size, &call.executor};
    };
    return std::apply(first, std::apply(make_all, descriptions_));
  }

  const char* name_;
  FirstPhase first_;
  SecondPhase second_;
  Descriptions descriptions_;
};

}  // namespace foothill::detail

#define INPUT(...) std::make_tuple(__VA_ARGS__)
#define OUTPUT(...) std::make_tuple(__VA_ARGS__)
#define OP_API_UT(name, inputs, outputs)                             \
  ::foothill::detail::OpApiTest(#name, name##GetWorkspaceSize, name, \
                                std::tuple_cat(inputs, outputs))
