// Notices when a program launches operator after operator without waiting, and spends time of its
// own between the launches, as a model in Python does. The stream's worker then runs the operators
// meanwhile. Use it under the streams' lock.
#pragma once

#include <algorithm>
#include <chrono>

namespace foothill {

class Burst {
 public:
  // Only tasks that are estimated to take this long count. Handing over others gains nothing.
  static constexpr double kLeastNanoseconds = 7'000;
  static constexpr int kLeastLaunches = 8;
  // Handing a task to another core takes both of them about a microsecond.
  static constexpr std::chrono::nanoseconds kLeastGap{5'000};
  // A model's steps are also separated by a few waits with little between them.
  static constexpr int kWaitsToForget = 32;

  // From the end of a launch that counts to the start of the next launch.
  void note_gap(std::chrono::nanoseconds gap) {
    usual_gap_ += (std::min(gap, 3 * kLeastGap) - usual_gap_) / 8;
  }

  // `threads` is what a job of the launching thread may use.
  void note_launch(int threads) {
    threads_ = threads;
    has_launched_ = true;
    launches_ = usual_gap_ >= kLeastGap ? std::min(launches_ + 1, kLeastLaunches) : 0;
    if (launches_ == kLeastLaunches) waits_left_ = kWaitsToForget;
  }

  void note_wait() {
    if (has_launched_) waits_left_ = std::max(waits_left_ - 1, 0);
    has_launched_ = false;
    launches_ = 0;
  }

  // There has been one lately, so another is likely.
  bool is_recent() const { return waits_left_ > 0 && threads_ > 1; }
  bool is_on() const { return launches_ == kLeastLaunches && threads_ > 1; }
  int threads() const { return threads_; }

 private:
  std::chrono::nanoseconds usual_gap_{0};
  bool has_launched_ = false;  // Since the last wait.
  int launches_ = 0;           // Since then, and with such gaps.
  int waits_left_ = 0;
  int threads_ = 1;
};

}  // namespace foothill
