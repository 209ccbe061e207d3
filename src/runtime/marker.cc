#include "runtime/marker.h"

#include "runtime/task_queue.h"

namespace foothill {

void Marker::reach() {
  const StreamsLock lock = lock_streams();
  reach_under_lock(Clock::now());
  streams_changed().notify_all();
}

void Marker::reach_under_lock(Clock::time_point time) {
  reached_at_ = time;
  for (std::condition_variable* sleeper : sleepers_) sleeper->notify_one();
  sleepers_.clear();
}

void Marker::sleep_on(std::condition_variable& condition, StreamsLock& lock) {
  sleepers_.push_back(&condition);
  condition.wait(lock);
  std::erase(sleepers_, &condition);
}

void Marker::reach_in_forked_child() {
  sleepers_.clear();
  reach_under_lock(Clock::now());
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
