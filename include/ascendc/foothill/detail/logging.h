#pragma once

#include "foothill/detail/module.h"

namespace foothill::detail {

// Numbered as in ASCEND_GLOBAL_LOG_LEVEL.
enum class LogLevel { kDebug, kInfo, kWarning, kError };

// The first argument of a logging macro. Of a status, a name and a context, only the status adds to
// what a message already says.
struct LogSubject {
  LogSubject(int code) : status(code) {}
  template <class T>
  LogSubject(const T& /*name_or_context*/) {}

  int status = 0;
};

// Whether such a line would be printed or kept.
__attribute__((visibility("default"))) bool is_logged(LogLevel level) noexcept;

// An error becomes part of the failing call's message. Lines are also printed if
// ASCEND_SLOG_PRINT_TO_STDOUT is 1.
__attribute__((visibility("default"), format(printf, 4, 5))) void log_line(
    LogLevel level, LogSubject subject, Place place, const char* pattern, ...) noexcept;

}  // namespace foothill::detail

#define FOOTHILL_LOG(level, subject, ...)                                                          \
  ::foothill::detail::log_line(::foothill::detail::LogLevel::level, subject, {__FILE__, __LINE__}, \
                               __VA_ARGS__)
