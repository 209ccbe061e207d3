// Logging and checks for op_host. The first argument is a context or a name.
#pragma once

#include "foothill/detail/logging.h"
#include "graph/types.h"
#include "util/shape_util.h"

// opdev/op_log.h has these names too.
#undef OP_LOGD
#undef OP_LOGI
#undef OP_LOGW
#undef OP_LOGE
#define OP_LOGD(subject, ...) FOOTHILL_LOG(kDebug, subject, __VA_ARGS__)
#define OP_LOGI(subject, ...) FOOTHILL_LOG(kInfo, subject, __VA_ARGS__)
#define OP_LOGW(subject, ...) FOOTHILL_LOG(kWarning, subject, __VA_ARGS__)
#define OP_LOGE(subject, ...) FOOTHILL_LOG(kError, subject, __VA_ARGS__)

#define OP_CHECK_IF(failed, log, action) \
  do {                                   \
    if (failed) {                        \
      log;                               \
      action;                            \
    }                                    \
  } while (false)

#define OP_LOGE_IF(failed, result, subject, ...) \
  OP_CHECK_IF(failed, OP_LOGE(subject, __VA_ARGS__), return result)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer)                          \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), \
              return ge::GRAPH_FAILED)
