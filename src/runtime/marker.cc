#include "runtime/marker.h"

#include "runtime/streams_lock.h"
#include "runtime/task_queue.h"

namespace foothill {

void Marker::reach() {
  const StreamsLock lock = lock_streams();
  reached_at_ = Clock::now();
  streams_changed().notify_all();
}

std::optional<Clock::time_point> Marker::reached_at() const {
  const StreamsLock lock = lock_streams();
  return reached_at_;
}

bool Marker::query() const {
  if (!reached_at()) return false;
  point_.tell_host();
  return true;
}

void Marker::synchronize() const {
  StreamsLock lock = lock_streams();
  queue_->run_to(lock, point_.position);
  lock.unlock();
  point_.tell_host();
  lock.lock();
  queue_->report_failure(point_.position);
}

}  // namespace foothill
