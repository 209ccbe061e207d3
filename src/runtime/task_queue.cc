#include "runtime/task_queue.h"

#include <algorithm>
#include <new>
#include <utility>

#include "base/leak_sanitizer.h"
#include "base/parallel.h"

namespace foothill {
namespace {

constexpr std::chrono::milliseconds kPatienceForBytes{1000};
constexpr std::chrono::milliseconds kPatienceForEntries{100};
constexpr int kMostDoublings = 30;
constexpr size_t kMostSpentTasks = 256;
constexpr std::chrono::milliseconds kLongestSpinOfWaiter{1};

bool is_this_thread(std::optional<pthread_t> thread) {
  return thread && pthread_equal(*thread, pthread_self()) != 0;
}

}  // namespace

uint64_t TaskQueue::last_task_where(FunctionRef<bool(const Task&)> is_chosen) const {
  uint64_t position = submitted_;
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry, --position) {
    if (entry->task && is_chosen(*entry->task)) return position;
  }
  return position > completed_ ? position : 0;
}

void TaskQueue::note_launch(std::optional<int> threads) {
  if (gap_began_at_) burst_.note_gap(Clock::now() - *std::exchange(gap_began_at_, std::nullopt));
  if (!threads) return;
  burst_.note_launch(*threads);
  if (burst_.overlaps()) spent_.reserve(kMostSpentTasks);
}

void TaskQueue::note_wait() {
  burst_.note_wait();
  gap_began_at_.reset();
  drop_spent_tasks();
}

std::optional<Task> TaskQueue::take_spent_task() {
  if (spent_.empty()) return std::nullopt;
  std::optional<Task> task(std::move(spent_.back()));
  spent_.pop_back();
  return task;
}

void TaskQueue::call_worker() {
  calls_of_worker_.store(calls_of_worker() + 1, std::memory_order_relaxed);
  needs_worker_.notify_one();
}

uint64_t TaskQueue::push(Entry entry) {
  entry.queued_at = last_queued_at_ = Clock::now();
  const Entry& queued = entries_.emplace_back(std::move(entry));
  if (queued.task) {
    held_.charge(queued.task->copied_bytes());
    backlog_ += queued.task->plan().work.nanoseconds;
  }
  busy_.note_new_work();
  if (!running_on_ && (head_is_host_function() || burst_.hands_over())) call_worker();
  return ++submitted_;
}

void TaskQueue::run_at_once(StreamsLock& lock, Task& task) {
  ++submitted_;
  busy_.note_new_work();
  execute(lock, task, Runner::kProgram);
  complete_one();
}

// Returns whether the task ran and succeeded.
bool TaskQueue::execute(StreamsLock& lock, Task& task, Runner runner) {
  if (skips(completed_ + 1)) return false;
  running_on_ = pthread_self();
  const Burst burst = burst_;
  lock.unlock();
  std::optional<Error> error;
  try {
    std::optional<ThreadCountScope> launchers_threads;
    std::optional<PlainTeamScope> team;
    // OpenMP would give the worker a team of its own, which slows the program's even when idle.
    if ((burst.is_recent() || runner != Runner::kProgram) &&
        task.plan().kind != TaskKind::kHostCode) {
      if (burst.is_recent()) launchers_threads.emplace(burst.threads());
      team.emplace(guest_room_, runner == Runner::kWorkerBesideProgram);
    }
    task.run();
  } catch (...) {
    error = current_error(
        [&] { return text("{} failed on stream {}", task.plan().name, order_.id()); });
  }
  lock.lock();
  running_on_.reset();
  if (error) failure_.note(*error, completed_ + 1);
  return !error;
}

bool TaskQueue::step(StreamsLock& lock, Runner runner) {
  if (running_on_ || entries_.empty()) return false;
  Entry& head = entries_.front();
  if (head.task) {
    if (head.is_host_function && runner == Runner::kProgram) return false;
    const bool succeeded = execute(lock, *head.task, runner);
    drop_task(head, runner);
    if (head.gate && succeeded) {
      streams_changed().notify_all();  // Waiters now depend on the gate.
      return true;
    }
  } else if (const Marker* gate = closed_gate()) {
    // The gate, and its hold on the other queue, may go while that runs a task.
    const std::shared_ptr<TaskQueue> other = gate->queue();
    return other && other->step(lock);
  }
  if (head.marker) head.marker->reach_under_lock(Clock::now());
  if (head.gate && head.gate->queue()) {
    order_.note_end_of_wait(head.gate->queue()->order_.id(), head.queued_at);
  }
  entries_.pop_front();
  complete_one();
  return true;
}

void TaskQueue::drop_task(Entry& entry, Runner runner) {
  if (!entry.task) return;
  backlog_ -= entry.task->plan().work.nanoseconds;
  const size_t copied_bytes = entry.task->copied_bytes();
  held_.refund(copied_bytes);
  if (runner == Runner::kWorkerBesideProgram && entry.task->plan().kind == TaskKind::kOperator &&
      copied_bytes == 0 && spent_.size() < spent_.capacity()) {
    spent_.push_back(std::move(*entry.task));
  }
  entry.task.reset();
}

void TaskQueue::complete_one() {
  held_.release_up_to(++completed_);
  completed_hint_.store(completed_, std::memory_order_relaxed);
  byte_doublings_ = entry_doublings_ = 0;
  if (is_idle()) {
    busy_.note_idle();
    backlog_ = 0;  // Rounding leaves a little.
  }
  streams_changed().notify_all();
  if (head_is_host_function()) call_worker();
}

// Around a burst, the task that another thread is running will most likely end before this one
// could sleep and wake. So it first helps with that task's jobs.
void TaskQueue::wait_for_change(StreamsLock& lock) {
  if (burst_.hands_over() && running_on_) {
    const uint64_t seen = completed_;
    lock.unlock();
    PlainTeamGuest(guest_room_)
        .serve([&] { return completed_hint_.load(std::memory_order_relaxed) > seen; },
               kLongestSpinOfWaiter);
    lock.lock();
    // Otherwise it is still that task, whose end will be notified.
    if (completed_ != seen || !running_on_) return;
  }
  wait_for_streams(lock);
}

Marker* TaskQueue::closed_gate() const {
  if (running_on_ || entries_.empty() || abandoned_) return nullptr;
  const Entry& head = entries_.front();
  return !head.task && head.gate && !head.gate->reached_at_under_lock() ? head.gate.get() : nullptr;
}

// The end of the chain of events that this queue waits for. A wait refers to an earlier record, so
// the chain has no cycle.
const TaskQueue& TaskQueue::blocking_queue() const {
  const TaskQueue* queue = this;
  while (true) {
    const Marker* gate = queue->closed_gate();
    if (gate == nullptr || !gate->queue()) return *queue;
    queue = gate->queue().get();
  }
}

bool TaskQueue::head_is_host_function() const {
  return !entries_.empty() && entries_.front().is_host_function;
}

bool TaskQueue::waits_on_host() const {
  const TaskQueue& blocker = blocking_queue();
  return blocker.closed_gate() != nullptr || blocker.head_is_host_function();
}

bool TaskQueue::is_running_on_this_thread() const { return is_this_thread(running_on_); }

bool TaskQueue::waits_for_this_thread() const {
  const TaskQueue& blocker = blocking_queue();
  const Marker* gate = blocker.closed_gate();
  return is_this_thread(gate != nullptr ? gate->host_thread() : blocker.running_on_);
}

void TaskQueue::require_no_deadlock() const {
  if (!waits_for_this_thread()) return;
  fail(ACL_ERROR_RT_STREAM_NOT_COMPLETE,
       "waiting for stream {} would never end: it waits for a {} of this very thread", order_.id(),
       blocking_queue().closed_gate() != nullptr ? "callback" : "host function");
}

void TaskQueue::run_to(StreamsLock& lock, uint64_t position) {
  struct Waiter {
    int& count;
    ~Waiter() { --count; }
  } const waiter{++waiters_};
  note_wait();
  while (completed_ < position) {
    if (step(lock)) continue;
    require_no_deadlock();
    wait_for_change(lock);
  }
}

void TaskQueue::run_own_entry(StreamsLock& lock, uint64_t position) {
  try {
    run_to(lock, position);
  } catch (const Error&) {
    Entry& own = entries_[entries_.size() - 1 - (submitted_ - position)];
    drop_task(own);
    own = {};
    throw;
  }
  if (skips(position)) {
    fail(ACL_ERROR_RT_STREAM_ABORT, "stream {} has stopped, so nothing was done: {}", order_.id(),
         failure_.error() ? failure_.error()->what() : "it failed or was destroyed");
  }
}

void TaskQueue::run_until_host_is_needed(StreamsLock& lock, FunctionRef<bool()> done) {
  while (!done() && !waits_on_host()) {
    if (!step(lock)) wait_for_streams(lock);
  }
}

void TaskQueue::finish_what_can_finish(StreamsLock& lock) {
  const uint64_t position = submitted_;
  run_until_host_is_needed(lock, [&] { return completed_ >= position || waits_for_this_thread(); });
}

bool TaskQueue::has_room_for(size_t bytes) const {
  return held_.has_room_for(bytes, HeldMemory::kLimit << byte_doublings_) ||
         waits_for_this_thread();
}

void TaskQueue::make_room_for(StreamsLock& lock, size_t bytes) {
  wait_for_room(
      lock, [&] { return has_room_for(bytes); }, kPatienceForBytes, byte_doublings_);
}

void TaskQueue::make_room_for_entry(StreamsLock& lock, size_t limit) {
  const auto has_room = [&] {
    return size() < (limit << entry_doublings_) || waits_for_this_thread();
  };
  wait_for_room(lock, has_room, kPatienceForEntries, entry_doublings_);
}

void TaskQueue::wait_for_room(StreamsLock& lock, FunctionRef<bool()> has_room,
                              Clock::duration patience, int& doublings) {
  const uint64_t position = submitted_;
  // Where the chain of queues stands at host code, and since when this thread has seen it there.
  std::pair<const TaskQueue*, uint64_t> stand;
  Clock::time_point since;
  while (completed_ < position && !has_room()) {
    if (step(lock)) continue;
    if (!waits_on_host()) {
      wait_for_change(lock);
      continue;
    }
    const TaskQueue& blocker = blocking_queue();
    if (const std::pair here(&blocker, blocker.completed_); here != stand) {
      stand = here;
      since = Clock::now();
    }
    if (Clock::now() - since < patience) {
      wait_for_streams(lock, since + patience);
      continue;
    }
    // However much is asked for, one wait makes room for it.
    do {
      doublings = std::min(doublings + 1, kMostDoublings);
    } while (doublings < kMostDoublings && !has_room());
    return;
  }
}

bool TaskQueue::try_to_hold(const std::shared_ptr<const void>& resource, size_t bytes) noexcept {
  try {
    if (!is_idle()) held_.hold(resource, bytes, submitted_);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

void TaskQueue::reset_in_forked_child() {
  std::construct_at(&needs_worker_);
  std::construct_at(&guest_room_);
  for (const Entry& entry : entries_) {
    if (entry.marker) entry.marker->reach_in_forked_child();
  }
  // Leaked: freeing them could need a lock that another thread of the parent held.
  abandon_contents(entries_);
  abandon_contents(spent_);
  held_.reset_in_forked_child();
  busy_.note_idle();
  completed_ = submitted_;
  backlog_ = 0;
  order_.note_dropped(submitted_);
  running_on_.reset();
  waiters_ = 0;
}

}  // namespace foothill
