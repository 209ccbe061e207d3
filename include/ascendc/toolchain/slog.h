// The vendor's system log, on which operator libraries build logging macros of their own. Its lines
// go where those of log/log.h go, whichever module they name.
#pragma once

#include "foothill/detail/logging.h"

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 0x10  // Printed as DLOG_INFO is.

#define MSG_LENGTH 1024

enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN };
enum { RUNTIME = 7, APP = 33, GE = 45, ASCENDCL = 48, OP = 63 };

namespace foothill::detail {

constexpr LogLevel level_of_slog(int level) {
  return level < DLOG_DEBUG || level > DLOG_ERROR ? LogLevel::kInfo : static_cast<LogLevel>(level);
}

}  // namespace foothill::detail

// 1 if a line of this level would be printed, or would become part of a failure's message.
inline int CheckLogLevel(int /*module*/, int level) {
  return level != DLOG_NULL && foothill::detail::is_logged(foothill::detail::level_of_slog(level))
             ? 1
             : 0;
}
inline int AlogCheckDebugLevel(int module, int level) { return CheckLogLevel(module, level); }

#define DlogRecord(module, level, ...)                                             \
  (CheckLogLevel(module, level) == 1                                               \
       ? ::foothill::detail::log_line(::foothill::detail::level_of_slog(level), 0, \
                                      {__FILE__, __LINE__}, __VA_ARGS__)           \
       : void())
#define Dlog(module, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define AlogRecord(module, type, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define dlog_debug(module, ...) DlogRecord(module, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) DlogRecord(module, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) DlogRecord(module, DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) DlogRecord(module, DLOG_ERROR, __VA_ARGS__)

// The code is a text such as "EZ9999", which says nothing that the message does not.
#define REPORT_INNER_ERR_MSG(code, ...) FOOTHILL_LOG(kError, code, __VA_ARGS__)
#define REPORT_INNER_ERROR(code, ...) FOOTHILL_LOG(kError, code, __VA_ARGS__)
#define REPORT_CALL_ERROR(code, ...) FOOTHILL_LOG(kError, code, __VA_ARGS__)
