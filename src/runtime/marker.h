#pragma once

#include <pthread.h>

#include <condition_variable>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/deadline.h"
#include "runtime/stream_order.h"
#include "runtime/streams_lock.h"

namespace foothill {

class TaskQueue;

// Something that happens once and can be waited for: a stream getting to an event's record, or a
// host thread finishing a callback. Any thread may use it.
class Marker {
 public:
  Marker() = default;
  // One that `thread` will reach by calling reach().
  explicit Marker(pthread_t thread) : host_thread_(thread) {}
  // One that `queue` reaches at `point`. A waiter may run the queue to get there.
  Marker(std::shared_ptr<TaskQueue> queue, OrderPoint point)
      : queue_(std::move(queue)), point_(std::move(point)) {}

  // Null unless it is in a queue.
  const std::shared_ptr<TaskQueue>& queue() const { return queue_; }
  const OrderPoint& point() const { return point_; }
  std::optional<pthread_t> host_thread() const { return host_thread_; }

  void reach();
  std::optional<Clock::time_point> reached_at() const;

  // For one in a queue: whether it is reached, and the same by waiting. Both count as
  // synchronising.
  bool query() const;
  void synchronize() const;

  // For a caller that holds the streams' lock, and wakes any waiters itself.
  void reach_under_lock(Clock::time_point time);
  std::optional<Clock::time_point> reached_at_under_lock() const { return reached_at_; }

  // Waits on `condition`, which reaching the marker notifies. It may return sooner.
  void sleep_on(std::condition_variable& condition, StreamsLock& lock);
  // The sleepers are threads of the parent.
  void reach_in_forked_child();

 private:
  const std::shared_ptr<TaskQueue> queue_ = {};
  const OrderPoint point_ = {};
  const std::optional<pthread_t> host_thread_ = {};
  std::optional<Clock::time_point> reached_at_;
  std::vector<std::condition_variable*> sleepers_;
};

}  // namespace foothill
