// A stream's entries, and the running of them in order. It has no thread: whoever waits runs it,
// or else the stream's worker does.
//
// Every function needs the streams' lock. Those that take it may let go of it, to run a task or to
// sleep. Entries have positions that count from 1.
#pragma once

#include <pthread.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "base/function_ref.h"
#include "base/plain_team.h"
#include "base/scratch.h"
#include "runtime/burst.h"
#include "runtime/busy_streams.h"
#include "runtime/first_failure.h"
#include "runtime/held_memory.h"
#include "runtime/marker.h"
#include "runtime/stream_order.h"
#include "runtime/streams_lock.h"
#include "runtime/task.h"

namespace foothill {

class TaskQueue {
 public:
  // Who runs a task.
  enum class Runner {
    kProgram,
    kWorker,
    kWorkerBesideProgram,  // It leaves a core to the thread that is launching.
  };

  // Its task runs, then it waits at its gate, then it reaches its marker. Each part is optional.
  struct Entry {
    std::optional<Task> task = {};
    bool is_host_function = false;
    std::shared_ptr<Marker> gate = {};
    std::shared_ptr<Marker> marker = {};
    Clock::time_point queued_at = {};
  };

  TaskQueue(Stream& stream, const StreamOrder& order) : order_(order), busy_(stream) {}

  uint64_t submitted() const { return submitted_; }
  uint64_t completed() const { return completed_; }
  bool is_idle() const { return completed_ == submitted_; }
  size_t size() const { return entries_.size(); }
  // The estimated nanoseconds of its entries' tasks.
  double backlog() const { return backlog_; }
  const Entry* head() const { return entries_.empty() ? nullptr : &entries_.front(); }
  Clock::time_point last_queued_at() const { return last_queued_at_; }

  const Burst& burst() const { return burst_; }
  void forget_burst() { burst_ = {}; }
  // For a thread that would help with the jobs of its tasks. Guests need no lock.
  GuestRoom& guest_room() { return guest_room_; }
  // The start of any launch. `threads` is given if it counts towards a burst, and then so is its
  // end.
  void note_launch(std::optional<int> threads);
  void note_end_of_launch() { gap_began_at_ = Clock::now(); }
  // The program waits for the queue, or finds that it need not.
  void note_wait();
  // One of the tasks that the worker has finished during a burst, for a launching thread to
  // destroy. Memory that another thread frees would cost both of them the allocator's lock.
  std::optional<Task> take_spent_task();
  void drop_spent_tasks() { spent_.clear(); }

  // The position of the last unfinished task that is chosen, or that runs at once. Else 0.
  uint64_t last_task_where(FunctionRef<bool(const Task&)> is_chosen) const;

  // Returns the entry's position.
  uint64_t push(Entry entry);
  // For an idle queue. The task takes the next position.
  void run_at_once(StreamsLock& lock, Task& task);

  // Does the next thing that the queue needs, here or in a queue that it waits for. Returns false,
  // without having let go of the lock, if only another thread can. Only the worker runs host
  // functions.
  bool step(StreamsLock& lock, Runner runner = Runner::kProgram);

  // Returns once `position` is complete. Fails if that would need this very thread to go on.
  void run_to(StreamsLock& lock, uint64_t position);
  // The same, for an entry of the caller's. Its task has run if this returns, and never runs if
  // this fails.
  void run_own_entry(StreamsLock& lock, uint64_t position);
  // Stops early at a host function or a callback, which may take for ever.
  void run_until_host_is_needed(StreamsLock& lock, FunctionRef<bool()> done);
  // The same for the entries that it has now. It also stops at a task of this very thread.
  void finish_what_can_finish(StreamsLock& lock);
  // Whether some thread is in run_to.
  bool has_waiter() const { return waiters_ > 0; }
  // The marker that the head waits for, if it does. Else null.
  Marker* closed_gate() const;

  // Makes the worker look at the queue. It sleeps on the condition, or without the lock watches
  // the count.
  void call_worker();
  std::condition_variable& needs_worker() { return needs_worker_; }
  uint64_t calls_of_worker() const { return calls_of_worker_.load(std::memory_order_relaxed); }

  void set_stop_on_failure(bool stop) { failure_.set_stops_stream(stop); }
  // Throws the first failure, if it came at `position` or earlier.
  void report_failure(uint64_t position) { failure_.report(position, submitted_); }
  bool skips(uint64_t position) const { return abandoned_ || failure_.stops(position); }
  // From now on every task is skipped, and every gate is open.
  void abandon() {
    abandoned_ = true;
    call_worker();
  }

  const HeldMemory& held() const { return held_; }
  bool has_room_for(size_t bytes) const;
  // Runs the queue until it may hold `bytes` more, or has done what it has now. Host code may be
  // waiting for the caller, so the limit doubles for each second that the queue stands at some.
  void make_room_for(StreamsLock& lock, size_t bytes);
  // The same for one more entry. This limit doubles ten times as fast.
  void make_room_for_entry(StreamsLock& lock, size_t limit);
  // Holds `resource` until the entries that it has now are done. Returns false for lack of memory.
  bool try_to_hold(const std::shared_ptr<const void>& resource, size_t bytes) noexcept;

  bool is_running_on_this_thread() const;
  // What was queued is the parent's to finish.
  void reset_in_forked_child();

 private:
  bool execute(StreamsLock& lock, Task& task, Runner runner);
  void drop_task(Entry& entry, Runner runner = Runner::kProgram);
  void complete_one();
  void wait_for_change(StreamsLock& lock);
  void wait_for_room(StreamsLock& lock, FunctionRef<bool()> has_room, Clock::duration patience,
                     int& doublings);

  const TaskQueue& blocking_queue() const;
  bool head_is_host_function() const;
  bool waits_on_host() const;
  bool waits_for_this_thread() const;
  void require_no_deadlock() const;

  const StreamOrder& order_;
  std::deque<Entry> entries_;
  uint64_t submitted_ = 0;
  uint64_t completed_ = 0;
  double backlog_ = 0;
  Clock::time_point last_queued_at_;
  std::optional<pthread_t> running_on_;
  int waiters_ = 0;
  bool abandoned_ = false;
  FirstFailure failure_;
  HeldMemory held_;
  // How often each limit has doubled since the queue last moved on.
  int byte_doublings_ = 0;
  int entry_doublings_ = 0;
  BusyLink busy_;
  Burst burst_;
  std::optional<Clock::time_point> gap_began_at_;
  std::vector<Task> spent_;  // It never grows beyond its capacity.
  std::condition_variable needs_worker_;
  GuestRoom guest_room_;
  // For threads that spin without the lock. They take it before they act on what they see.
  alignas(kCacheLineBytes) std::atomic<uint64_t> calls_of_worker_ = 0;
  alignas(kCacheLineBytes) std::atomic<uint64_t> completed_hint_ = 0;
};

}  // namespace foothill
