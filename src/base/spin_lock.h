#pragma once

#include <atomic>
#include <thread>

namespace foothill {

// For sections of a few dozen instructions. Every call takes about ten such locks, and std::mutex
// costs three times as much.
class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) {
      for (int looks = 0; held_.load(std::memory_order_relaxed); ++looks) {
        if (looks > kLooksBeforeYielding) std::this_thread::yield();
      }
    }
  }

  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  static constexpr int kLooksBeforeYielding = 200;
  std::atomic<bool> held_{false};
};

}  // namespace foothill
