// The thread that runs what nobody waits for, and every host function. It starts when first needed
// and exits when its queue has been quiet for a while, or its stream is destroyed. Every function
// needs the streams' lock.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "base/plain_team.h"
#include "runtime/task_queue.h"

namespace foothill {

class StreamWorker {
 public:
  explicit StreamWorker(TaskQueue& queue) : queue_(queue) {}

  bool is_running() const { return is_running_; }
  // The thread holds `owner`, which must keep this object and its queue alive.
  void start(std::shared_ptr<const void> owner);

  // Makes it run the queue up to `position` without its usual delay.
  void hurry_to(uint64_t position);

  // Makes it exit as soon as the queue is empty, and waits for that if the queue is empty now.
  void dismiss(StreamsLock& lock);

  // The child has none of the parent's other threads.
  void reset_in_forked_child() { is_running_ = false; }

 private:
  // Nothing, if the head is better left to a waiter.
  std::optional<TaskQueue::Runner> role_for_head() const;
  bool should_stand_by() const;
  void stand_by(StreamsLock& lock, const PlainTeamGuest& guest);
  void rest(StreamsLock& lock);
  void work();

  TaskQueue& queue_;
  bool is_running_ = false;
  bool is_dismissed_ = false;
  uint64_t urgent_until_ = 0;
  Clock::time_point last_helped_at_;
};

}  // namespace foothill
