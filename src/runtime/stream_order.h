// One stream's part in happens-before, and all that a stream tells the observers of it.
#pragma once

#include <memory>

#include "runtime/deadline.h"
#include "runtime/order.h"
#include "runtime/task.h"

namespace foothill {

// A position in a stream, with what the stream had waited for by then.
struct OrderPoint {
  std::shared_ptr<Progress> stream;
  uint64_t position = 0;
  VectorClock waited_for = {};

  // The program has learnt that the point is passed. Call it without the streams' lock.
  void tell_host() const;
};

// Use it under the streams' lock, unless a function says otherwise.
class StreamOrder {
 public:
  StreamOrder(StreamId id, int device) : progress_(std::make_shared<Progress>(id, device)) {}

  // These two need no lock.
  StreamId id() const { return progress_->stream; }
  int device() const { return progress_->device; }

  OrderPoint point_at(uint64_t position) const;

  // The task is about to take `position`.
  void note_task(const Task& task, uint64_t position) const {
    if (task.submission() != nullptr) announce(task, position);
  }
  void note_record(uint64_t position) const {
    notify(&Observer::on_record, StreamPoint{id(), position});
  }
  // What the stream is given from now on comes after `record`.
  void note_wait(const OrderPoint& record);
  void note_end_of_wait(StreamId awaited, Clock::time_point asked_at) const;
  // The work up to `position` will never run, so nothing can race with it.
  void note_dropped(uint64_t position) const { progress_->learn(position); }

  // The program has learnt that the stream got this far. Call these two without the lock.
  void tell_host(uint64_t position) const;
  void tell_host_of_drop(uint64_t position) const;

 private:
  void announce(const Task& task, uint64_t position) const;

  const std::shared_ptr<Progress> progress_;
  VectorClock waited_for_;  // Kept only while there is an observer.
};

}  // namespace foothill
