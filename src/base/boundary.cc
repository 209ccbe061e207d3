#include "base/boundary.h"

#include <array>
#include <cstdio>
#include <utility>

#include "base/cancellation.h"
#include "base/error.h"
#include "base/thread_sanitizer.h"

namespace foothill {
namespace {

// No destructor, since clients call in while their threads and the process exit.
struct LatestFailure {
  int code;
  std::array<char, 1536> message;
  std::array<char, 1536> handed_out;
};
thread_local LatestFailure latest;
thread_local const char* innermost_call = "";

int status_for(Api api, int code) {
  const bool bad_argument = code == ACLNN_ERR_PARAM_NULLPTR || code == ACLNN_ERR_PARAM_INVALID;
  if (api == Api::kRuntime) return bad_argument ? ACL_ERROR_INVALID_PARAM : code;
  if (bad_argument || (code >= ACLNN_ERR_INNER && code <= ACLNN_ERR_INNER_NULLPTR)) return code;
  if (code == ACL_ERROR_RT_INVALID_HANDLE) return ACLNN_ERR_PARAM_INVALID;
  return code == ACL_ERROR_INTERNAL_ERROR ? ACLNN_ERR_INNER : ACLNN_ERR_RUNTIME_ERROR;
}

}  // namespace

std::atomic<CallWatcher*> call_watcher{nullptr};

const char* current_call() noexcept { return innermost_call; }

void WatchedCall::announce(Api api, const char* call) {
  CallWatcher* watcher = call_watcher;
  if (watcher == nullptr || call == innermost_call) return;  // Or a part of the same call.
  outer_call_ = std::exchange(innermost_call, call);
  hold_cancellation();
  enter_own_code();
  watcher->on_call(api, call);
}

void WatchedCall::announce_return() noexcept {
  if (CallWatcher* watcher = call_watcher) watcher->on_return(innermost_call);
  innermost_call = outer_call_;
  leave_own_code();
  release_cancellation();
}

int keep_failure(int status, const char* call, const char* message) noexcept {
  std::snprintf(latest.message.data(), latest.message.size(), "%s: %s", call, message);
  latest.code = status;
  return status;
}

int record_failure(Api api, const char* call) noexcept {
  const Error error = current_error();
  if (CallWatcher* watcher = call_watcher; watcher != nullptr && error.misuse()) {
    const char* const outer = std::exchange(innermost_call, call);
    watcher->on_misuse(error);
    innermost_call = outer;
  }
  return keep_failure(error.is_injected() ? error.code() : status_for(api, error.code()), call,
                      error.what());
}

const char* take_failure_message() noexcept {
  latest.handed_out = latest.message;
  latest.message[0] = '\0';
  return latest.handed_out.data();
}

int peek_failure_code() noexcept { return latest.code; }

int take_failure_code() noexcept { return std::exchange(latest.code, 0); }

}  // namespace foothill
