// torch_npu's own log. Foothill keeps no log files, so it is shown on request or else dropped.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "plugin/exported.h"

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): torch_npu calls it as it does printf.
FOOTHILL_PLUGIN_API void aclAppLog(int /*level*/, const char* file, const char* function,
                                   unsigned line, const char* format, ...) {
  const char* asked = std::getenv("ASCEND_SLOG_PRINT_TO_STDOUT");
  if (asked == nullptr || std::string_view(asked) != "1") return;
  va_list arguments;
  va_start(arguments, format);
  flockfile(stdout);
  std::printf("%s:%u, in %s: ", file, line, function);
  std::vprintf(format, arguments);
  std::putchar('\n');
  funlockfile(stdout);
  va_end(arguments);
}
