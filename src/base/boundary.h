// The C boundary. Every exported function runs its body through one of these, so that a failure
// becomes a status and a message for the calling thread, and no exception gets out.
#pragma once

#include "base/export.h"

namespace foothill {

// The two APIs number the same mistakes differently.
enum class Api { kRuntime, kAclnn };

// Keeps the exception being handled as the thread's latest failure, and returns its status.
FOOTHILL_API int record_failure(Api api, const char* call) noexcept;

// The same for a failure that is no exception.
FOOTHILL_API int keep_failure(int status, const char* call, const char* message) noexcept;

const char* take_failure_message() noexcept;
int peek_failure_code() noexcept;
int take_failure_code() noexcept;

template <class Body>
int guarded_call(Api api, const char* call, const Body& body) {
  try {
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
