// Assertions and logging in a kernel.
#pragma once

#include <cassert>

#include "ascendc/language/debugging.h"

namespace foothill::kernel {

// The last value is the empty text that the macros add, which is the format if there is none.
template <class... Values>
[[noreturn]] FOOTHILL_INLINE void fail_with(const char* condition, const char* file, int line,
                                            const char* function, const char* format,
                                            Values... values) {
  fail_with_message(condition, file, line, function, format, printable(values)...);
}

template <class... Values>
void log_line(const char* level, const char* file, int line, const char* format, Values... values) {
  AscendC::printf("[%s] %s:%d: ", level, file, line);
  AscendC::printf(format, values...);
  AscendC::printf("\n");
}

}  // namespace foothill::kernel

#define FOOTHILL_ASSERT(condition, ...) \
  (static_cast<bool>(condition)         \
       ? void()                         \
       : ::foothill::kernel::fail_with(#condition, __FILE__, __LINE__, __func__, __VA_ARGS__))

// In both, a format and its values may follow the condition.
#ifndef ascendc_assert
#define ascendc_assert(...) FOOTHILL_ASSERT(__VA_ARGS__, "")
#endif
#undef assert
#ifdef NDEBUG
#define assert(...) void()
#else
#define assert(...) FOOTHILL_ASSERT(__VA_ARGS__, "")
#endif

// A build for a device drops the arguments of these, so shipped kernels name variables in them that
// do not exist. They are compiled only where a device's tools would compile them.
#ifndef ASCENDC_ASSERT
#ifdef ASCENDC_CPU_DEBUG
#define ASCENDC_ASSERT(condition, ...)                \
  do {                                                \
    if (!(condition)) {                               \
      __VA_ARGS__;                                    \
      ::foothill::kernel::fail_assertion(#condition); \
    }                                                 \
  } while (false)
#else
#define ASCENDC_ASSERT(...)
#endif
#endif

#ifndef ASCENDC_DEBUG_ASSERT
#define ASCENDC_DEBUG_ASSERT(...) ASCENDC_ASSERT(__VA_ARGS__)
#endif

// The level is KERNEL_DEBUG, KERNEL_INFO, KERNEL_WARN or KERNEL_ERROR, and is printed as written.
#ifndef KERNEL_LOG
#ifdef ASCENDC_CPU_DEBUG
#define KERNEL_LOG(level, ...) ::foothill::kernel::log_line(#level, __FILE__, __LINE__, __VA_ARGS__)
#else
#define KERNEL_LOG(...)
#endif
#endif
