// Fetching the next operands a few cache lines at a time, while a kernel computes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "base/arithmetic.h"
#include "base/scratch.h"

namespace foothill {

// Memory that will be read soon: `runs` stretches of `bytes`, which start `pitch` bytes apart.
struct Upcoming {
  const std::byte* data = nullptr;
  int64_t pitch = 0;
  int64_t runs = 0;
  int64_t bytes = 0;
};

class Prefetcher {
 public:
  // Spreads the work over so many calls of `step`.
  Prefetcher(const std::array<Upcoming, 2>& upcoming, int64_t steps) : upcoming_(upcoming) {
    int64_t lines = 0;
    for (const Upcoming& each : upcoming) lines += each.runs * (each.bytes / kLine + 1);
    rate_ = lines == 0 ? 0 : std::min(ceil_div(lines, std::max<int64_t>(steps, 1)), kMostAtOnce);
  }

  [[gnu::always_inline]] void step() {
    for (int64_t left = rate_; left > 0; --left, next_ += kLine) {
      if (next_ >= end_ && !start_run()) return;
      __builtin_prefetch(reinterpret_cast<const void*>(next_), 0, kIntoSecondCache);
    }
  }

 private:
  static constexpr int64_t kLine = kCacheLineBytes;
  static constexpr int kIntoSecondCache = 2;
  // More would stall the kernel until the first have arrived.
  static constexpr int64_t kMostAtOnce = 24;

  [[gnu::always_inline]] bool start_run() {
    Upcoming& from = upcoming_[upcoming_[0].runs > 0 ? 0 : 1];
    if (from.runs == 0) {
      rate_ = 0;
      return false;
    }
    const auto start = reinterpret_cast<uintptr_t>(from.data);
    next_ = start / kLine * kLine;
    end_ = start + from.bytes;
    if (--from.runs > 0) from.data += from.pitch;
    return true;
  }

  std::array<Upcoming, 2> upcoming_;
  int64_t rate_;
  uintptr_t next_ = 0;
  uintptr_t end_ = 0;
};

}  // namespace foothill
