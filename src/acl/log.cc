// Foothill keeps no log files, so a program's log is shown on request or else dropped.
#include <cstdarg>
#include <cstdio>

#include "base/vendor_log.h"

// Many callers give the file before the function, so the line reads well either way.
// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the signature is the vendor's.
void aclAppLog(aclLogLevel logLevel, const char* func, const char* file, uint32_t line,
               const char* fmt, ...) {
  if (!foothill::is_log_printed(logLevel) || fmt == nullptr) return;
  const auto or_unknown = [](const char* name) { return name != nullptr ? name : "?"; };
  va_list arguments;
  va_start(arguments, fmt);
  flockfile(stdout);
  std::printf("[%s] %s %s:%u: ", foothill::log_level_name(logLevel), or_unknown(func),
              or_unknown(file), line);
  std::vprintf(fmt, arguments);
  std::putchar('\n');
  funlockfile(stdout);
  va_end(arguments);
}
