// The host functions and callbacks that may not have ended.
//
// A copy behind one has not begun, so that code, or any thread that it waits for, may use the
// copy's buffer in any way. And once the code runs, the host may use the buffers of the copies
// before it. So that a touch right after a launch still gets the same verdict on every run, this
// class holds either side back for a bounded time. Neither wait can break a correct program.
//
// Use it under checks_mutex(), except where a function says otherwise.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <unordered_set>

#include "check/watched_thread.h"
#include "runtime/task.h"

namespace foothill::check {

class HostCodeAhead {
 public:
  // These two need no lock.
  bool has_had_any() const { return has_had_any_; }
  static bool is_host_function(const Task& task);

  // If it is a host function and the only host code, `may_hold` lets wait_for_launcher hold it.
  void add(const Task& host_code, bool may_hold);
  // Drops the oldest of each stream while they have ended.
  void drop(FunctionRef<bool(const Submission&)> has_ended);
  bool is_ahead_of(const Submission& task) const;
  bool is_holding_function_ahead_of(const Submission& task) const {
    return held_ != nullptr && task.comes_after(*held_);
  }

  // With no lock held, as host code starts. Waits until the thread that launched it sleeps.
  void wait_for_launcher(const Submission& host_code);
  // With no lock held, at the end of the task's launch. Runs its stream until it has finished, but
  // gives up at a callback, or at a host function that seems to wait for the caller.
  void try_to_finish(const Submission& task);

 private:
  struct Queued {
    std::shared_ptr<Submission> task;
    bool is_function;
  };

  // Zero if some of the code ahead is not worth waiting for.
  std::chrono::milliseconds patience_for(const Submission& task) const;
  void give_up_on_functions_ahead_of(const Submission& task);

  std::map<const Progress*, std::deque<Queued>> by_stream_;
  std::atomic<bool> has_had_any_{false};

  std::chrono::milliseconds patience_with_functions_{512};
  std::unordered_set<const CallSite*> gates_;  // Where functions that outlasted it were launched.
  std::atomic<int> waiting_launches_{0};

  std::chrono::milliseconds patience_with_launchers_{64};
  const Submission* held_ = nullptr;
  std::optional<WatchedThread> launcher_of_held_;
};

}  // namespace foothill::check
