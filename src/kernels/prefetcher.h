// Fetching the next operands a few cache lines at a time, while a kernel computes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "base/arithmetic.h"
#include "base/scratch.h"

namespace foothill {

// Memory that will be used soon: `runs` stretches of `bytes`, which start `pitch` bytes apart.
struct Upcoming {
  const std::byte* data = nullptr;
  int64_t pitch = 0;
  int64_t runs = 0;
  int64_t bytes = 0;
};

using UpcomingList = std::array<Upcoming, 3>;

class Prefetcher {
 public:
  // Spreads the work over so many calls of `step`. The list must outlive it.
  Prefetcher(const UpcomingList& list, int64_t steps)
      : later_(list.data()), end_(later_ + list.size()) {
    int64_t lines = 0;
    for (const Upcoming& each : list) lines += each.runs * (each.bytes / kLine + 1);
    rate_ = lines == 0 ? 0 : std::min(ceil_div(lines, std::max<int64_t>(steps, 1)), kMostAtOnce);
  }

  [[gnu::always_inline]] void step() {
    for (int64_t left = rate_; left > 0; --left, next_ += kLine) {
      if (next_ >= run_end_ && !start_run()) return;
      __builtin_prefetch(reinterpret_cast<const void*>(next_), 0, kIntoSecondCache);
    }
  }

 private:
  static constexpr int64_t kLine = kCacheLineBytes;
  static constexpr int kIntoSecondCache = 2;
  // More would stall the kernel until the first have arrived.
  static constexpr int64_t kMostAtOnce = 24;

  [[gnu::always_inline]] bool start_run() {
    for (; present_.runs == 0; present_ = *later_++) {
      if (later_ == end_) {
        rate_ = 0;
        return false;
      }
    }
    const auto start = reinterpret_cast<uintptr_t>(present_.data);
    next_ = start / kLine * kLine;
    run_end_ = start + present_.bytes;
    if (--present_.runs > 0) present_.data += present_.pitch;
    return true;
  }

  Upcoming present_;
  const Upcoming* later_;
  const Upcoming* end_;
  int64_t rate_;
  uintptr_t next_ = 0;
  uintptr_t run_end_ = 0;
};

}  // namespace foothill
