// Notices when a program launches operator after operator without waiting, as a model does. If it
// also spends time of its own between the launches, the stream's worker runs the operators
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
  // About what handing a task to another core costs.
  static constexpr std::chrono::nanoseconds kLeastGap{500};
  // A model's steps are also separated by a few waits with little between them.
  static constexpr int kWaitsToForget = 32;

  // From the end of a launch that counts to the start of the next launch.
  void note_gap(std::chrono::nanoseconds gap) {
    usual_gap_ += (std::min(gap, 3 * kLeastGap) - usual_gap_) / 8;
  }

  // `threads` is what a job of the launching thread may use.
  void note_launch(int threads) {
    threads_ = threads;
    launches_ = std::min(launches_ + 1, kLeastLaunches);
    if (launches_ == kLeastLaunches) waits_left_ = kWaitsToForget;
  }

  void note_wait() {
    if (launches_ > 0) waits_left_ = std::max(waits_left_ - 1, 0);
    launches_ = 0;
  }

  // There has been one lately, so another is likely.
  bool is_recent() const { return waits_left_ > 0 && threads_ > 1; }
  // Tasks that count go through the queue, so that the worker is awake when one begins.
  bool hands_over() const { return is_recent() && usual_gap_ >= kLeastGap; }
  // The worker should run tasks while the program launches more.
  bool overlaps() const { return hands_over() && launches_ == kLeastLaunches; }
  int threads() const { return threads_; }

 private:
  std::chrono::nanoseconds usual_gap_{0};
  int launches_ = 0;  // Since the last wait.
  int waits_left_ = 0;
  int threads_ = 1;
};

}  // namespace foothill
