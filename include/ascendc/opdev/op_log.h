// Logging and checks for op_api. OP_LOGE takes a status first, and the others only the text.
#pragma once

#include "aclnn/acl_meta.h"
#include "foothill/detail/logging.h"

namespace foothill::detail {

class CallScope;

// Leaves a message, unless the call already has a better one.
__attribute__((visibility("default"))) void note_failed_check(const char* condition,
                                                              Place place = Place::here()) noexcept;

}  // namespace foothill::detail

// log/log.h has these names too.
#undef OP_LOGD
#undef OP_LOGI
#undef OP_LOGW
#undef OP_LOGE
#define OP_LOGD(...) FOOTHILL_LOG(kDebug, 0, __VA_ARGS__)
#define OP_LOGI(...) FOOTHILL_LOG(kInfo, 0, __VA_ARGS__)
#define OP_LOGW(...) FOOTHILL_LOG(kWarning, 0, __VA_ARGS__)
#define OP_LOGE(subject, ...) FOOTHILL_LOG(kError, subject, __VA_ARGS__)

#define OP_CHECK(holds, log, action) \
  do {                               \
    if (!(holds)) {                  \
      log;                           \
      action;                        \
    }                                \
  } while (false)

#ifndef CHECK_RET
#define CHECK_RET(holds, result) \
  OP_CHECK(holds, ::foothill::detail::note_failed_check(#holds), return result)
#endif
#define CHECK_COND(holds, status, ...) OP_CHECK(holds, OP_LOGE(status, __VA_ARGS__), return status)
