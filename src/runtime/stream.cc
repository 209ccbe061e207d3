#include "runtime/stream.h"

#include <system_error>
#include <utility>
#include <vector>

#include "base/parallel.h"
#include "base/thread_id.h"
#include "base/thread_team.h"

namespace foothill {
namespace {

constexpr double kShortTaskNanoseconds = 120'000;

}  // namespace

std::shared_ptr<Recorder> Stream::recorder() const { return recorder_.get(); }

void Stream::set_recorder(std::shared_ptr<Recorder> recorder) noexcept {
  recorder_.set(std::move(recorder));
}

void Stream::require_not_recording(const char* what, int code) const {
  if (const auto taker = recorder_.get()) taker->refuse_what(code, *this, what);
}

// The task must take the next position before the lock is let go.
StreamsLock Stream::admit(Task& task) {
  task.observe();
  StreamsLock lock = lock_streams();
  if (const size_t bytes = queue_.is_idle() ? 0 : task.copied_bytes(); bytes > 0) {
    queue_.make_room_for(lock, bytes);
  }
  make_room(lock);
  order_.note_task(task, queue_.submitted() + 1);
  return lock;
}

void Stream::make_room(StreamsLock& lock) {
  if (queue_.is_idle()) return;
  queue_.run_until_host_is_needed(
      lock, [&] { return queue_.backlog() <= kBacklogNanoseconds || is_main_thread(); });
  queue_.make_room_for_entry(lock, kQueueLimit);
}

// Under the streams' lock.
uint64_t Stream::enqueue(TaskQueue::Entry entry) {
  if (!worker_.is_running()) worker_.start(shared_from_this());
  return queue_.push(std::move(entry));
}

// Under the streams' lock. A burst only saves time, so no launch may fail for lack of its worker.
bool Stream::can_hand_over() {
  if (!queue_.burst().hands_over()) return false;
  try {
    if (!worker_.is_running()) worker_.start(shared_from_this());
    return true;
  } catch (const std::system_error&) {
    queue_.forget_burst();
    return false;
  }
}

void Stream::launch(Task task) {
  if (const auto taker = recorder_.get()) return taker->record(*this, std::move(task), false);
  if (is_default_) return launch_and_wait(std::move(task));
  const double nanoseconds = task.plan().work.nanoseconds;
  // Observers make a launch slow, and share so much with a running task that nothing would overlap.
  const bool counts_for_burst =
      nanoseconds >= Burst::kLeastNanoseconds && !any_observer() && !are_threads_bound();
  const auto threads = counts_for_burst ? std::optional(thread_count()) : std::nullopt;
  std::optional<Task> spent;  // It is destroyed after the lock is let go.
  StreamsLock lock = admit(task);
  spent = queue_.take_spent_task();
  queue_.note_launch(threads);
  const bool is_handed_over = counts_for_burst && can_hand_over();
  if (queue_.is_idle() && nanoseconds < kShortTaskNanoseconds && !is_handed_over) {
    queue_.run_at_once(lock, task);
  } else {
    enqueue({.task = std::move(task)});
  }
  if (counts_for_burst) queue_.note_end_of_launch();
}

void Stream::launch_and_wait(Task task, bool synchronizes) {
  require_not_recording("block for memory that the runtime did not allocate");
  StreamsLock lock = admit(task);
  const uint64_t position = queue_.submitted() + 1;
  if (queue_.is_idle() && !queue_.skips(position)) {
    queue_.run_at_once(lock, task);
  } else {
    queue_.run_own_entry(lock, enqueue({.task = std::move(task)}));
  }
  lock.unlock();
  if (synchronizes) order_.tell_host(position);
}

void Stream::launch_reading_now(Task task, int slot) {
  if (const auto taker = recorder_.get()) {
    task.snapshot(slot);
    return taker->record(*this, std::move(task), false);
  }
  if (is_default_) return launch_and_wait(std::move(task));
  task.observe();
  StreamsLock lock = lock_streams();
  queue_.make_room_for(lock, task.plan().operands[slot].bytes.size());
  // Taking a snapshot would cost as much as the copy itself.
  if (queue_.is_idle()) {
    order_.note_task(task, queue_.submitted() + 1);
    return queue_.run_at_once(lock, task);
  }
  lock.unlock();
  task.snapshot(slot);
  lock.lock();
  make_room(lock);
  order_.note_task(task, queue_.submitted() + 1);
  enqueue({.task = std::move(task)});
}

void Stream::launch_host_function(Task task) {
  if (const auto taker = recorder_.get()) return taker->record(*this, std::move(task), true);
  StreamsLock lock = admit(task);
  const uint64_t position = enqueue({.task = std::move(task), .is_host_function = true});
  if (is_default_) queue_.run_own_entry(lock, position);
}

void Stream::launch_then_hold(Task task, std::shared_ptr<Marker> gate) {
  StreamsLock lock = admit(task);
  const bool was_idle = queue_.is_idle();
  enqueue({.task = std::move(task), .gate = std::move(gate)});
  if (was_idle) queue_.step(lock);
}

std::shared_ptr<Marker> Stream::mark(bool is_record) {
  require_not_recording("reset an event");
  // The marker keeps the whole stream alive.
  std::shared_ptr<TaskQueue> queue(shared_from_this(), &queue_);
  StreamsLock lock = lock_streams();
  make_room(lock);
  const uint64_t position = queue_.is_idle() ? queue_.completed() : queue_.submitted() + 1;
  auto marker = std::make_shared<Marker>(std::move(queue), order_.point_at(position));
  if (queue_.is_idle()) {
    marker->reach_under_lock(Clock::now());
  } else {
    enqueue({.marker = marker});
  }
  if (is_record) order_.note_record(position);
  return marker;
}

std::shared_ptr<Marker> Stream::wait_for(std::shared_ptr<Marker> record) {
  require_not_recording("wait for an event that was recorded outside the capture",
                        ACL_ERROR_RT_CAPTURE_DEPENDENCY);
  auto passed = std::make_shared<Marker>();
  StreamsLock lock = lock_streams();
  make_room(lock);
  order_.note_wait(record->point());
  if (const std::optional<Clock::time_point> time = record->reached_at_under_lock()) {
    passed->reach_under_lock(*time);
    if (any_observer() && queue_.is_idle()) {
      order_.note_end_of_wait(record->point().stream->stream, Clock::now());
    }
  } else {
    enqueue({.gate = std::move(record), .marker = passed});
  }
  return passed;
}

uint64_t Stream::finish_queued_work(Deadline deadline) {
  StreamsLock lock = lock_streams();
  const uint64_t position = queue_.submitted();
  queue_.note_wait();
  if (queue_.is_idle()) return position;
  if (!deadline) {
    queue_.run_to(lock, position);
    return position;
  }
  // A task cannot be interrupted, so a waiter with a deadline leaves the work to the worker.
  worker_.hurry_to(position);
  const auto is_done = [&] { return queue_.completed() >= position; };
  while (!is_done()) {
    if (wait_for_streams(lock, deadline) || is_done()) continue;
    fail(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "timeout has passed, but stream {} is still busy", id());
  }
  return position;
}

void Stream::report_failure(uint64_t position) {
  const StreamsLock lock = lock_streams();
  queue_.report_failure(position);
}

void Stream::synchronize(Deadline deadline) {
  require_not_recording("be synchronised");
  if (!any_observer()) {  // With nobody to tell, an idle stream needs the lock only once.
    const StreamsLock lock = lock_streams();
    queue_.note_wait();
    if (queue_.is_idle()) return queue_.report_failure(queue_.submitted());
  }
  const uint64_t position = finish_queued_work(deadline);
  order_.tell_host(position);
  report_failure(position);
}

void Stream::synchronize(std::span<const std::shared_ptr<Stream>> streams, Deadline deadline) {
  std::vector<uint64_t> positions;
  for (const std::shared_ptr<Stream>& stream : streams)
    positions.push_back(stream->finish_queued_work(deadline));
  for (size_t i = 0; i < streams.size(); ++i) streams[i]->order_.tell_host(positions[i]);
  for (size_t i = 0; i < streams.size(); ++i) streams[i]->report_failure(positions[i]);
}

bool Stream::query() {
  require_not_recording("be queried");
  StreamsLock lock = lock_streams();
  if (!queue_.is_idle()) return false;
  queue_.note_wait();
  const uint64_t position = queue_.completed();
  lock.unlock();
  order_.tell_host(position);
  return true;
}

void Stream::set_stop_on_failure(bool stop) {
  const StreamsLock lock = lock_streams();
  queue_.set_stop_on_failure(stop);
}

void Stream::abandon() {
  StreamsLock lock = lock_streams();
  queue_.abandon();
  const uint64_t position = queue_.submitted();
  queue_.run_until_host_is_needed(lock, [&] { return queue_.is_idle(); });
  order_.note_dropped(position);
  lock.unlock();
  order_.tell_host_of_drop(position);
}

void Stream::dismiss_worker() {
  StreamsLock lock = lock_streams();
  worker_.dismiss(lock);
}

bool Stream::has_worker() const {
  const StreamsLock lock = lock_streams();
  return worker_.is_running();
}

void Stream::make_room_for(size_t bytes) {
  StreamsLock lock = lock_streams();
  queue_.make_room_for(lock, bytes);
}

void Stream::keep_for_queued_work(const std::shared_ptr<const void>& resource,
                                  size_t bytes) noexcept {
  StreamsLock lock = lock_streams();
  if (!queue_.try_to_hold(resource, bytes)) queue_.finish_what_can_finish(lock);
}

void Stream::reset_in_forked_child() {
  if (queue_.is_running_on_this_thread()) return;
  queue_.reset_in_forked_child();
  worker_.reset_in_forked_child();
}

}  // namespace foothill
