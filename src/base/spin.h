#pragma once

#include <chrono>
#include <thread>

namespace foothill {

// Keeps asking for up to `time`, and returns the last answer. Every so often it offers its core to
// other threads, of which one may be the thread that it waits for.
template <class Condition>
bool spin_until(const Condition& holds, std::chrono::microseconds time) {
  constexpr int kLooksBetweenYields = 512;
  if (holds()) return true;
  const auto end = std::chrono::steady_clock::now() + time;
  do {
    for (int look = 0; look < kLooksBetweenYields; ++look) {
#ifdef __x86_64__
      __builtin_ia32_pause();
#else
      asm volatile("isb");
#endif
      if (holds()) return true;
    }
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < end);
  return false;
}

}  // namespace foothill
