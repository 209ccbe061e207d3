#include "base/boundary.h"

#include <array>
#include <cstdio>
#include <utility>

#include "base/error.h"

namespace foothill {
namespace {

// No destructor, since clients call in while their threads and the process exit.
struct LatestFailure {
  int code;
  std::array<char, 1536> message;
  std::array<char, 1536> handed_out;
};
thread_local LatestFailure latest;

int status_for(Api api, int code) {
  const bool bad_argument = code == ACLNN_ERR_PARAM_NULLPTR || code == ACLNN_ERR_PARAM_INVALID;
  if (api == Api::kRuntime) return bad_argument ? ACL_ERROR_INVALID_PARAM : code;
  if (bad_argument || (code >= ACLNN_ERR_INNER && code <= ACLNN_ERR_INNER_NULLPTR)) return code;
  if (code == ACL_ERROR_RT_INVALID_HANDLE) return ACLNN_ERR_PARAM_INVALID;
  return code == ACL_ERROR_INTERNAL_ERROR ? ACLNN_ERR_INNER : ACLNN_ERR_RUNTIME_ERROR;
}

}  // namespace

int keep_failure(int status, const char* call, const char* message) noexcept {
  std::snprintf(latest.message.data(), latest.message.size(), "%s: %s", call, message);
  latest.code = status;
  return status;
}

int record_failure(Api api, const char* call) noexcept {
  try {
    const Error error = current_error();
    return keep_failure(status_for(api, error.code()), call, error.what());
  } catch (...) {
    return keep_failure(status_for(api, ACL_ERROR_RT_MEMORY_ALLOCATION), call,
                        "the host is out of memory");
  }
}

const char* take_failure_message() noexcept {
  latest.handed_out = latest.message;
  latest.message[0] = '\0';
  return latest.handed_out.data();
}

int peek_failure_code() noexcept { return latest.code; }

int take_failure_code() noexcept { return std::exchange(latest.code, 0); }

}  // namespace foothill
