// Set-up that the tests of the public API share.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_softshrink.h"

#define EXPECT_OK(call) EXPECT_EQ(call, 0) << aclGetRecentErrMsg()
#define ASSERT_OK(call) ASSERT_EQ(call, 0) << aclGetRecentErrMsg()

namespace foothill::test {

// Whether a call returned `code` and left a message that holds each of `words`.
inline testing::AssertionResult refused(int status, int code,
                                        std::initializer_list<const char*> words = {}) {
  const std::string message = aclGetRecentErrMsg();
  bool as_expected = status == code && !message.empty();
  for (const char* word : words)
    as_expected = as_expected && message.find(word) != std::string::npos;
  if (as_expected) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ", message \"" << message << '"';
}

// Waits without calling the runtime. The limit is only there to end a test that has failed.
inline bool eventually(const std::function<bool()>& holds) {
  for (int attempt = 0; attempt < 60'000 && !holds(); ++attempt) usleep(1000);
  return holds();
}

// Holds a stream at a host function until it is opened.
class Gate {
 public:
  explicit Gate(aclrtStream stream) { EXPECT_OK(aclrtLaunchHostFunc(stream, hold, this)); }
  ~Gate() {
    open();
    EXPECT_TRUE(eventually([&] { return passed_.load(); }));
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;

  void wait_until_reached() const {
    EXPECT_TRUE(eventually([&] { return reached_.load(); }));
  }
  void open() { opened_ = true; }

  // For showing that a call blocks: opens while the caller is in it.
  std::jthread open_soon() {
    return std::jthread([this] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      open();
    });
  }
  bool is_open() const { return opened_; }

 private:
  static void hold(void* erased) {
    auto* gate = static_cast<Gate*>(erased);
    gate->reached_ = true;
    eventually([&] { return gate->is_open(); });
    gate->passed_ = true;
  }

  std::atomic<bool> reached_{false};
  std::atomic<bool> opened_{false};
  std::atomic<bool> passed_{false};
};

// An initialised runtime with a stream. What a test makes through it is freed afterwards.
class Session : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(aclInit(nullptr));
    ASSERT_OK(aclrtSetDevice(0));
    stream = new_stream();
  }

  void TearDown() override {
    while (!cleanups_.empty()) {
      EXPECT_OK(cleanups_.back()());
      cleanups_.pop_back();
    }
    EXPECT_OK(aclFinalize());
    for (const auto& variable : variables_) unsetenv(variable.first.c_str());
  }

  void restart_with(const std::map<std::string, std::string>& variables) {
    variables_ = variables;
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    ASSERT_OK(aclFinalize());
    ASSERT_OK(aclInit(nullptr));
  }

  aclrtStream new_stream() {
    aclrtStream made = nullptr;
    EXPECT_OK(aclrtCreateStream(&made));
    cleanups_.emplace_back([=] { return aclrtDestroyStream(made); });
    return made;
  }

  aclrtEvent new_event() {
    aclrtEvent made = nullptr;
    EXPECT_OK(aclrtCreateEvent(&made));
    cleanups_.emplace_back([=] { return aclrtDestroyEvent(made); });
    return made;
  }

  template <class T = float>
  std::span<T> on_device(const std::vector<T>& values) {
    void* data = nullptr;
    EXPECT_OK(aclrtMalloc(&data, values.size() * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST));
    cleanups_.emplace_back([=] { return aclrtFree(data); });
    std::copy(values.begin(), values.end(), static_cast<T*>(data));
    return {static_cast<T*>(data), values.size()};
  }

  aclTensor* tensor(void* data, const std::vector<int64_t>& dims, aclDataType dtype = ACL_FLOAT,
                    const std::vector<int64_t>& strides = {}) {
    aclTensor* made =
        aclCreateTensor(dims.data(), dims.size(), dtype, strides.empty() ? nullptr : strides.data(),
                        0, ACL_FORMAT_ND, nullptr, 0, data);
    cleanups_.emplace_back([=] { return aclDestroyTensor(made); });
    return made;
  }

  aclTensor* tensor(std::span<float> data) { return tensor(data.data(), {std::ssize(data)}); }

  // Softshrink by 1.
  static aclOpExecutor* plan_shrink(const aclTensor* self, aclTensor* out) {
    float one = 1;
    const aclScalar* lambd = aclCreateScalar(&one, ACL_FLOAT);
    uint64_t workspace_size = 1;
    aclOpExecutor* executor = nullptr;
    EXPECT_OK(aclnnSoftshrinkGetWorkspaceSize(self, lambd, out, &workspace_size, &executor));
    EXPECT_EQ(workspace_size, 0);
    EXPECT_OK(aclDestroyScalar(lambd));
    return executor;
  }

  void launch_shrink(std::span<float> in, std::span<float> out, aclrtStream on) {
    EXPECT_OK(aclnnSoftshrink(nullptr, 0, plan_shrink(tensor(in), tensor(out)), on));
  }

  static void launch_fill(std::span<uint8_t> bytes, int value, aclrtStream on) {
    EXPECT_OK(aclrtMemsetAsync(bytes.data(), bytes.size(), value, bytes.size(), on));
  }

  static bool is_idle(aclrtStream which) {
    aclrtStreamStatus status = ACL_STREAM_STATUS_RESERVED;
    EXPECT_OK(aclrtStreamQuery(which, &status));
    return status == ACL_STREAM_STATUS_COMPLETE;
  }

  aclrtStream stream = nullptr;

 private:
  std::vector<std::function<int()>> cleanups_;
  std::map<std::string, std::string> variables_;
};

template <class T>
std::vector<T> copy_of(std::span<T> values) {
  return {values.begin(), values.end()};
}

using Floats = std::vector<float>;

}  // namespace foothill::test
