#include "runtime/stream.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "base/fork.h"

namespace foothill {
namespace {

using namespace std::chrono_literals;

constexpr double kShortTaskNanoseconds = 120'000;
constexpr auto kWorkerPeriod = 1ms;
constexpr auto kLongestBurst = 20ms;
constexpr auto kWorkerIdleLife = 50ms;

// One lock guards every stream and marker, because a waiter also runs the streams whose events it
// needs. No task runs under it.
struct Scheduler {
  ForkSafe<std::mutex> mutex{LockRank::kScheduler, {.in_child = Stream::reset_in_forked_child}};
  std::condition_variable progress;
  std::vector<std::weak_ptr<Stream>> streams;
  StreamId next_id = 0;
};

Scheduler& scheduler() {
  static Scheduler& instance = *new Scheduler;
  return instance;
}

std::unique_lock<std::mutex> lock_scheduler() {
  return std::unique_lock<std::mutex>(scheduler().mutex);
}

bool is_this_thread(std::optional<pthread_t> thread) {
  return thread && pthread_equal(*thread, pthread_self()) != 0;
}

}  // namespace

Deadline deadline_after(int32_t timeout) {
  if (timeout < -1) refuse("timeout is {}, but must be -1 (no limit) or milliseconds", timeout);
  if (timeout == -1) return std::nullopt;
  return Clock::now() + std::chrono::milliseconds(timeout);
}

void Marker::reach() {
  const auto lock = lock_scheduler();
  reached_at_ = Clock::now();
  scheduler().progress.notify_all();
}

std::optional<Clock::time_point> Marker::reached_at() const {
  const auto lock = lock_scheduler();
  return reached_at_;
}

void Marker::tell_host() const {
  if (!any_observer()) return;
  past_.tell_host();
  stream_->progress_->learn(position_);
  notify(&Observer::on_synchronize, StreamPoint{stream_->id(), position_});
}

bool Marker::query() const {
  if (!reached_at()) return false;
  tell_host();
  return true;
}

void Marker::synchronize() const {
  auto lock = lock_scheduler();
  stream_->drive_to(lock, position_);
  lock.unlock();
  tell_host();
  stream_->report_failure(position_);
}

std::shared_ptr<Stream> Stream::create(int device, const void* context, bool is_default) {
  const Lock lock = lock_scheduler();
  std::shared_ptr<Stream> stream(new Stream(scheduler().next_id++, device, context, is_default));
  std::erase_if(scheduler().streams, [](const auto& other) { return other.expired(); });
  scheduler().streams.push_back(stream);
  return stream;
}

std::vector<std::shared_ptr<Stream>> Stream::all() {
  std::vector<std::shared_ptr<Stream>> found;
  const Lock lock = lock_scheduler();
  for (const auto& stream : scheduler().streams) {
    if (auto alive = stream.lock()) found.push_back(std::move(alive));
  }
  return found;
}

void Stream::keep_for_queued_work(const std::shared_ptr<void>& resource) noexcept {
  Lock lock = lock_scheduler();
  std::vector<std::weak_ptr<Stream>>& streams = scheduler().streams;
  // From the back, as others may be erased while this one waits.
  for (size_t left = streams.size(); left > 0; left = std::min(left - 1, streams.size())) {
    const std::shared_ptr<Stream> stream = streams[left - 1].lock();
    if (!stream || stream->is_idle()) continue;
    const uint64_t position = stream->submitted_;
    try {
      stream->kept_.emplace_back(position, resource);
    } catch (const std::bad_alloc&) {
      stream->run_until_host_is_needed(lock, [&] { return stream->completed_ >= position; });
    }
  }
}

void Stream::finish_what_can_finish() {
  for (const std::shared_ptr<Stream>& stream : all()) {
    Lock lock = lock_scheduler();
    const uint64_t position = stream->submitted_;
    stream->run_until_host_is_needed(lock, [&] {
      return stream->completed_ >= position ||
             is_this_thread(stream->blocking_stream().running_on_);
    });
  }
}

void Stream::release_kept_resources() {
  for (const std::shared_ptr<Stream>& stream : all()) {
    Lock lock = lock_scheduler();
    stream->run_until_host_is_needed(lock, [&] { return stream->kept_.empty(); });
  }
}

// Recording

std::shared_ptr<Recorder> Stream::recorder() const {
  if (!has_recorder_.load(std::memory_order_relaxed)) return nullptr;
  const Lock lock = lock_scheduler();
  return recorder_;
}

void Stream::set_recorder(std::shared_ptr<Recorder> recorder) noexcept {
  const Lock lock = lock_scheduler();
  recorder_.swap(recorder);
  has_recorder_ = recorder_ != nullptr;
}

void Stream::require_not_recording(const char* what, int code) const {
  if (const std::shared_ptr<Recorder> taker = recorder()) taker->refuse_what(code, *this, what);
}

// Launching

void Stream::announce(const Task& task) {
  Submission* submission = task.submission();
  if (submission == nullptr) return;
  submission->stream = progress_;
  submission->position = submitted_ + 1;
  submission->past.add(waited_for_);
  notify(&Observer::on_submit, task, id_);
}

// The task must take the next position before the lock is let go.
Stream::Lock Stream::admit(Task& task) {
  task.observe();
  Lock lock = lock_scheduler();
  make_room(lock);
  announce(task);
  return lock;
}

void Stream::launch(Task task) {
  if (const auto taker = recorder()) return taker->record(*this, std::move(task), false);
  if (is_default_) return launch_and_wait(std::move(task));
  Lock lock = admit(task);
  if (is_idle() && task.plan().work.nanoseconds < kShortTaskNanoseconds) {
    run_at_once(lock, task);
  } else {
    enqueue(lock, {.task = std::move(task)});
  }
}

void Stream::launch_and_wait(Task task, bool synchronizes) {
  require_not_recording("block for memory that the runtime did not allocate");
  Lock lock = admit(task);
  const uint64_t position = submitted_ + 1;
  if (is_idle() && !skips(position)) {
    run_at_once(lock, task);
  } else {
    wait_for_own_entry(lock, enqueue(lock, {.task = std::move(task)}));
  }
  lock.unlock();
  if (synchronizes) tell_host(position);
}

// The caller counts on its task having run when this returns, and on it never running if it fails.
void Stream::wait_for_own_entry(Lock& lock, uint64_t position) {
  try {
    drive_to(lock, position);
  } catch (const Error&) {
    queue_[queue_.size() - 1 - (submitted_ - position)] = {};
    throw;
  }
  if (skips(position)) {
    fail(ACL_ERROR_RT_STREAM_ABORT, "stream {} has stopped, so nothing was done: {}", id_,
         failure_ ? failure_->what() : "it failed or was destroyed");
  }
}

void Stream::launch_reading_now(Task task, int slot) {
  if (const std::shared_ptr<Recorder> taker = recorder()) {
    task.snapshot(slot);
    return taker->record(*this, std::move(task), false);
  }
  if (is_default_) return launch_and_wait(std::move(task));
  task.observe();
  Lock lock = lock_scheduler();
  // Taking a snapshot would cost as much as the copy itself.
  if (is_idle()) {
    announce(task);
    return run_at_once(lock, task);
  }
  lock.unlock();
  task.snapshot(slot);
  lock.lock();
  make_room(lock);
  announce(task);
  enqueue(lock, {.task = std::move(task)});
}

void Stream::launch_host_function(Task task) {
  if (const auto taker = recorder()) return taker->record(*this, std::move(task), true);
  Lock lock = admit(task);
  const uint64_t position = enqueue(lock, {.task = std::move(task), .is_host_function = true});
  if (is_default_) wait_for_own_entry(lock, position);
}

void Stream::launch_then_hold(Task task, std::shared_ptr<Marker> gate) {
  Lock lock = admit(task);
  const bool was_idle = is_idle();
  enqueue(lock, {.task = std::move(task), .gate = std::move(gate)});
  if (was_idle) step(lock, false);
}

std::shared_ptr<Marker> Stream::mark(bool is_record) {
  require_not_recording("reset an event");
  auto marker = std::make_shared<Marker>();
  marker->stream_ = shared_from_this();
  Lock lock = lock_scheduler();
  make_room(lock);
  marker->past_.add(waited_for_);
  if (is_idle()) {
    marker->position_ = completed_;
    marker->reached_at_ = Clock::now();
  } else {
    marker->position_ = enqueue(lock, {.marker = marker});
  }
  if (is_record) notify(&Observer::on_record, StreamPoint{id_, marker->position_});
  return marker;
}

std::shared_ptr<Marker> Stream::wait_for(std::shared_ptr<Marker> record) {
  require_not_recording("wait for an event that was recorded outside the capture",
                        ACL_ERROR_RT_CAPTURE_DEPENDENCY);
  auto passed = std::make_shared<Marker>();
  Lock lock = lock_scheduler();
  make_room(lock);
  if (any_observer()) {
    waited_for_.add(record->past_);
    waited_for_.add(record->stream_->progress_, record->position_);
    notify(&Observer::on_wait, id_, StreamPoint{record->stream_->id(), record->position_});
  }
  if (record->reached_at_) {
    passed->reached_at_ = record->reached_at_;
    if (any_observer() && is_idle())
      notify(&Observer::on_wait_end, *progress_, record->stream_->id(), Clock::now());
  } else {
    enqueue(lock, {.gate = std::move(record), .marker = passed});
  }
  return passed;
}

void Stream::make_room(Lock& lock) {
  if (!is_idle()) run_until_host_is_needed(lock, [&] { return queue_.size() < kQueueLimit; });
}

uint64_t Stream::enqueue(Lock& /*held*/, Entry entry) {
  if (!has_worker_) start_worker();
  entry.queued_at = last_queued_at_ = Clock::now();
  queue_.push_back(std::move(entry));
  if (queue_.front().is_host_function && !running_on_) wake_worker_.notify_one();
  return ++submitted_;
}

// Running

bool Stream::skips(uint64_t position) const {
  return abandoned_ || position <= stopped_until_ ||
         (stop_on_failure_ && failure_ && failure_position_ < position);
}

void Stream::run_at_once(Lock& lock, Task& task) {
  ++submitted_;
  execute(lock, task);
  complete_one();
}

// Returns whether the task ran and succeeded.
bool Stream::execute(Lock& lock, Task& task) {
  if (skips(completed_ + 1)) return false;
  running_on_ = pthread_self();
  lock.unlock();
  std::optional<Error> error;
  try {
    task.run();
  } catch (...) {
    error = current_error([&] { return text("{} failed on stream {}", task.plan().name, id_); });
  }
  lock.lock();
  running_on_.reset();
  if (error && !failure_) {
    failure_ = error;
    failure_position_ = completed_ + 1;
  }
  return !error;
}

// Does the next thing that the stream needs, here or on a stream that it waits for. Returns false,
// without having let go of the lock, if only another thread can.
bool Stream::step(Lock& lock, bool is_worker) {
  if (running_on_ || queue_.empty()) return false;
  Entry& head = queue_.front();
  if (head.task) {
    if (head.is_host_function && !is_worker) return false;
    const bool succeeded = execute(lock, *head.task);
    head.task.reset();
    if (head.gate && succeeded) {
      scheduler().progress.notify_all();  // Waiters now depend on the gate.
      return true;
    }
  } else if (const Marker* gate = closed_gate()) {
    const std::shared_ptr<Stream> other = gate->stream_;
    return other && other->step(lock, false);
  }
  if (head.marker) head.marker->reached_at_ = Clock::now();
  if (head.gate && head.gate->stream_) {
    notify(&Observer::on_wait_end, *progress_, head.gate->stream_->id(), head.queued_at);
  }
  queue_.pop_front();
  complete_one();
  return true;
}

void Stream::complete_one() {
  ++completed_;
  if (!kept_.empty() && kept_.front().first <= completed_) {
    std::erase_if(kept_, [&](const auto& kept) { return kept.first <= completed_; });
  }
  scheduler().progress.notify_all();
  if (!queue_.empty() && queue_.front().is_host_function) wake_worker_.notify_one();
}

// Waiting

const Marker* Stream::closed_gate() const {
  if (running_on_ || queue_.empty() || abandoned_) return nullptr;
  const Entry& head = queue_.front();
  return !head.task && head.gate && !head.gate->reached_at_ ? head.gate.get() : nullptr;
}

// The end of the chain of events that this stream waits for. A wait refers to an earlier record,
// so the chain has no cycle.
const Stream& Stream::blocking_stream() const {
  const Marker* gate = closed_gate();
  return gate != nullptr && gate->stream_ ? gate->stream_->blocking_stream() : *this;
}

bool Stream::waits_on_host() const {
  const Stream& blocker = blocking_stream();
  return blocker.closed_gate() != nullptr ||
         (!blocker.queue_.empty() && blocker.queue_.front().is_host_function);
}

void Stream::run_until_host_is_needed(Lock& lock, FunctionRef<bool()> done) {
  while (!done() && !waits_on_host()) {
    if (!step(lock, false)) scheduler().progress.wait(lock);
  }
}

void Stream::require_no_deadlock() const {
  const Stream& blocker = blocking_stream();
  const Marker* gate = blocker.closed_gate();
  if (is_this_thread(gate != nullptr ? gate->host_thread_ : blocker.running_on_)) {
    fail(ACL_ERROR_RT_STREAM_NOT_COMPLETE,
         "waiting for stream {} would never end: it waits for a {} of this very thread", id_,
         gate != nullptr ? "callback" : "host function");
  }
}

void Stream::drive_to(Lock& lock, uint64_t position) {
  struct Driver {
    int& count;
    ~Driver() { --count; }
  } const driver{++drivers_};
  while (completed_ < position) {
    if (step(lock, false)) continue;
    require_no_deadlock();
    scheduler().progress.wait(lock);
  }
}

// A task cannot be interrupted, so a waiter with a deadline leaves the work to the worker.
void Stream::wait_until(Lock& lock, uint64_t position, Clock::time_point deadline) {
  urgent_until_ = std::max(urgent_until_, position);
  wake_worker_.notify_one();
  if (!scheduler().progress.wait_until(lock, deadline, [&] { return completed_ >= position; })) {
    fail(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "timeout has passed, but stream {} is still busy", id_);
  }
}

uint64_t Stream::finish_queued_work(Deadline deadline) {
  Lock lock = lock_scheduler();
  const uint64_t position = submitted_;
  if (is_idle()) return position;
  if (deadline) {
    wait_until(lock, position, *deadline);
  } else {
    drive_to(lock, position);
  }
  return position;
}

void Stream::report_failure(uint64_t position) {
  const Lock lock = lock_scheduler();
  if (!failure_ || failure_position_ > position) return;
  if (stop_on_failure_) stopped_until_ = submitted_;
  throw Error(*std::exchange(failure_, std::nullopt));
}

void Stream::tell_host(uint64_t position) {
  if (!any_observer()) return;
  Lock lock = lock_scheduler();
  waited_for_.tell_host();
  progress_->learn(position);
  lock.unlock();
  notify(&Observer::on_synchronize, StreamPoint{id_, position});
}

void Stream::synchronize(Deadline deadline) {
  require_not_recording("be synchronised");
  const uint64_t position = finish_queued_work(deadline);
  tell_host(position);
  report_failure(position);
}

void Stream::synchronize(std::span<const std::shared_ptr<Stream>> streams, Deadline deadline) {
  std::vector<uint64_t> positions;
  for (const std::shared_ptr<Stream>& stream : streams)
    positions.push_back(stream->finish_queued_work(deadline));
  for (size_t i = 0; i < streams.size(); ++i) streams[i]->tell_host(positions[i]);
  for (size_t i = 0; i < streams.size(); ++i) streams[i]->report_failure(positions[i]);
}

bool Stream::query() {
  require_not_recording("be queried");
  Lock lock = lock_scheduler();
  if (!is_idle()) return false;
  const uint64_t position = completed_;
  lock.unlock();
  tell_host(position);
  return true;
}

void Stream::set_stop_on_failure(bool stop) {
  const Lock lock = lock_scheduler();
  stop_on_failure_ = stop;
}

void Stream::abandon() {
  Lock lock = lock_scheduler();
  abandoned_ = true;
  const uint64_t position = submitted_;
  run_until_host_is_needed(lock, [&] { return is_idle(); });
  progress_->learn(position);
  lock.unlock();
  notify(&Observer::on_synchronize, StreamPoint{id_, position});
}

// The worker

void Stream::start_worker() {
  std::thread([self = shared_from_this()] { self->work(); }).detach();
  has_worker_ = true;
}

bool Stream::head_is_for_worker() const {
  if (queue_.empty()) return false;
  if (queue_.front().is_host_function) return true;
  // A thread that is still launching will most likely wait soon, and run the tasks itself.
  const Clock::time_point now = Clock::now();
  return drivers_ == 0 && (completed_ < urgent_until_ || now - last_queued_at_ >= kWorkerPeriod ||
                           now - queue_.front().queued_at >= kLongestBurst);
}

void Stream::work() {
  pthread_setname_np(pthread_self(), "foothill-stream");
  Lock lock = lock_scheduler();
  while (!queue_.empty() || Clock::now() - last_queued_at_ < kWorkerIdleLife) {
    if (!head_is_for_worker() || !step(lock, true)) wake_worker_.wait_for(lock, kWorkerPeriod);
  }
  has_worker_ = false;
}

void Stream::reset_in_forked_child() {
  std::construct_at(&scheduler().progress);
  for (const auto& weak : scheduler().streams) {
    const std::shared_ptr<Stream> stream = weak.lock();
    if (!stream || is_this_thread(stream->running_on_)) continue;
    std::construct_at(&stream->wake_worker_);
    for (const Entry& entry : stream->queue_) {
      if (entry.marker) entry.marker->reached_at_ = Clock::now();
    }
    // Leaked: freeing the entries could need a lock that another thread of the parent held.
    std::construct_at(&stream->queue_);
    std::construct_at(&stream->kept_);
    stream->completed_ = stream->submitted_;
    stream->progress_->learn(stream->submitted_);
    stream->running_on_.reset();
    stream->drivers_ = 0;
    stream->has_worker_ = false;
  }
}

}  // namespace foothill
