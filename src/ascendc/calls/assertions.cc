// Assertions that have a message.
#include <cstdarg>
#include <cstdio>

#include "ascendc/core/cluster.h"

// <cassert> declares this only if NDEBUG is not set.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-redundant-declaration)
extern "C" void __assert_fail(const char*, const char*, unsigned, const char*) noexcept
    __attribute__((noreturn, visibility("default")));

namespace foothill::kernel {

using namespace ascendc;

void fail_with_message(const char* condition, const char* file, int line, const char* function,
                       const char* format, ...) {
  char message[1024];  // A kernel that stops must hold no memory.
  va_list values;
  va_start(values, format);
  std::vsnprintf(message, sizeof(message), format, values);
  va_end(values);
  if (!Fiber::is_running()) {
    std::fputs(message, stderr);
    __assert_fail(condition, file, line, function);
  }
  enter("").stop(Check::kAssertion, [&] {
    return text("this assertion fails: {}{}{}", condition, message[0] != 0 ? "\n" : "",
                trim(message));
  });
}

}  // namespace foothill::kernel
