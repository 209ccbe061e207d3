// The C boundary. Every exported function runs its body through one of these, so that a failure
// becomes a status and a message for the calling thread, and no exception gets out.
#pragma once

#include <atomic>

#include "base/export.h"

namespace foothill {

// The two APIs number the same mistakes differently.
enum class Api { kRuntime, kAclnn };

class Error;

// Sees each call of either API, on the calling thread.
class CallWatcher {
 public:
  // Fails the call if it throws.
  virtual void on_call(Api api, const char* call) = 0;
  virtual void on_misuse(const Error& refusal) noexcept = 0;
  virtual void on_return(const char* call) noexcept = 0;

 protected:
  ~CallWatcher() = default;
};

// Null if nobody watches.
FOOTHILL_API extern std::atomic<CallWatcher*> call_watcher;

// The innermost call that this thread is in, if calls are watched. Else empty.
const char* current_call() noexcept;

// One call, as the watcher sees it.
class FOOTHILL_API WatchedCall {
 public:
  WatchedCall() = default;
  WatchedCall(const WatchedCall&) = delete;
  WatchedCall& operator=(const WatchedCall&) = delete;
  ~WatchedCall() {
    if (outer_call_ != nullptr) [[unlikely]]
      announce_return();
  }

  void begin(Api api, const char* call) {
    if (call_watcher.load(std::memory_order_relaxed) != nullptr) [[unlikely]]
      announce(api, call);
  }

 private:
  void announce(Api api, const char* call);
  void announce_return() noexcept;

  const char* outer_call_ = nullptr;
};

// Keeps the exception being handled as the thread's latest failure, and returns its status.
FOOTHILL_API int record_failure(Api api, const char* call) noexcept;

// The same for a failure that is no exception.
FOOTHILL_API int keep_failure(int status, const char* call, const char* message) noexcept;

const char* take_failure_message() noexcept;
int peek_failure_code() noexcept;
int take_failure_code() noexcept;

template <class Body>
int guarded_call(Api api, const char* call, const Body& body) {
  WatchedCall watched;
  try {
    watched.begin(api, call);
    body();
    return 0;
  } catch (...) {
    return record_failure(api, call);
  }
}

template <class Body>
int runtime_call(const char* call, const Body& body) {
  return guarded_call(Api::kRuntime, call, body);
}

template <class Body>
int aclnn_call(const char* call, const Body& body) {
  return guarded_call(Api::kAclnn, call, body);
}

}  // namespace foothill
