// What the targets that call operators share: a stream, and the objects of one call.
#pragma once

#include <cstdlib>
#include <functional>
#include <string_view>
#include <vector>

#include "acl/acl.h"
#include "fuzz/targets.h"
#include "support/operator_calls.h"

namespace foothill::test {

// Checking is on unless FOOTHILL_CHECK says otherwise. What it finds is not shown.
inline aclrtStream trial_stream() {
  static const aclrtStream stream = [] {
    setenv("FOOTHILL_CHECK", "all", 0);
    setenv("FOOTHILL_THREADS", "1", 1);
    setenv("FOOTHILL_SUPPRESS", FOOTHILL_SUPPRESS_ALL, 1);
    aclrtStream made = nullptr;
    insist(aclInit(nullptr) == 0 && aclrtSetDevice(0) == 0 && aclrtCreateStream(&made) == 0,
           "the runtime starts");
    return made;
  }();
  return stream;
}

class TrialCall {
 public:
  TrialCall() = default;
  ~TrialCall() {
    for (const auto& cleanup : cleanups_) insist(cleanup() == 0, "what was made can be ended");
  }
  TrialCall(const TrialCall&) = delete;
  TrialCall& operator=(const TrialCall&) = delete;

  template <class Handle>
  Value own(Handle* handle, aclnnStatus (*destroy)(const Handle*)) {
    cleanups_.emplace_back([=] { return destroy(handle); });
    return {.handle = handle};
  }

  void* device_memory(size_t bytes) {
    void* data = nullptr;
    if (bytes == 0) return data;
    insist(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST) == 0, "there is memory");
    cleanups_.emplace_back([data] { return aclrtFree(data); });
    return data;
  }

  // Returns the message of a refusal, or an empty one.
  std::string make(const char* name, const std::vector<Value>& values, bool launches) {
    const OperatorCall& call = operator_call(name);
    uint64_t workspace_size = 0;
    aclOpExecutor* executor = nullptr;
    if (is_refused(call.plan(values.data(), &workspace_size, &executor))) return refusal_;
    if (launches && !is_refused(call.launch(device_memory(workspace_size), workspace_size, executor,
                                            stream_))) {
      is_refused(aclrtSynchronizeStream(stream_));
    } else {
      insist(aclDestroyAclOpExecutor(executor) == 0, "an executor that is not launched lives on");
    }
    return refusal_;
  }

 private:
  bool is_refused(int status) {
    const std::string_view message = aclGetRecentErrMsg();
    if (status == 0) return false;
    refusal_ = message;
    insist(!message.empty(), "a refusal says why");
    insist(status != ACLNN_ERR_INNER && status != ACL_ERROR_INTERNAL_ERROR,
           ("no exception is unexpected: " + refusal_).c_str());
    return true;
  }

  aclrtStream stream_ = trial_stream();
  std::string refusal_;
  std::vector<std::function<int()>> cleanups_;
};

}  // namespace foothill::test
