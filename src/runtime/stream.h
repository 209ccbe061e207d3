// Streams are ordered queues. They know nothing of operators. Any thread may call any function.
//
// Waking a thread costs more than a small operator does, so the common case changes no thread:
//  - a short task on an idle stream runs inside the launch;
//  - a thread that waits without a timeout runs the queued tasks itself;
//  - the stream's worker takes what is left a millisecond after the last launch, and every host
//  function.
#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "base/error.h"
#include "base/export.h"
#include "runtime/observer.h"
#include "runtime/order.h"
#include "runtime/task.h"

namespace foothill {

class Stream;

using Clock = std::chrono::steady_clock;
using Deadline = std::optional<Clock::time_point>;

// For a client's `timeout` in milliseconds, where -1 is no limit.
Deadline deadline_after(int32_t timeout);

// Something that happens once and can be waited for: a stream getting to an event's record, or a
// host thread finishing a callback.
class Marker {
 public:
  Marker() = default;
  // One that `thread` will reach by calling reach().
  explicit Marker(pthread_t thread) : host_thread_(thread) {}

  void reach();
  std::optional<Clock::time_point> reached_at() const;

  // For a record: whether it is reached, and the same by waiting. Both count as synchronising.
  bool query() const;
  void synchronize() const;

 private:
  friend class Stream;

  void tell_host() const;

  std::shared_ptr<Stream> stream_;
  uint64_t position_ = 0;
  VectorClock past_;  // What its stream had waited for.
  std::optional<pthread_t> host_thread_;
  std::optional<Clock::time_point> reached_at_;
};

// Takes a stream's tasks in place of its queue.
class Recorder {
 public:
  virtual void record(const Stream& stream, Task task, bool is_host_function) = 0;
  // For what cannot be recorded. `what` follows "it cannot".
  [[noreturn]] virtual void refuse_what(int code, const Stream& stream, const char* what) = 0;

 protected:
  ~Recorder() = default;
};

class FOOTHILL_API Stream : public std::enable_shared_from_this<Stream> {
 public:
  // A launch into a queue this long waits, unless the queue is itself waiting on the host.
  static constexpr size_t kQueueLimit = 2048;

  // On a default stream, launches finish before they return.
  static std::shared_ptr<Stream> create(int device, const void* context, bool is_default);

  static std::vector<std::shared_ptr<Stream>> all();

  // Holds `resource` until every stream has finished the work that it has now.
  static void keep_for_queued_work(const std::shared_ptr<void>& resource) noexcept;
  // Runs that work, except where it waits on the host.
  static void release_kept_resources();

  // Runs all queued work that needs neither the host nor this thread to go on.
  static void finish_what_can_finish();

  // The child has none of the other threads, and what was queued is the parent's to finish.
  static void reset_in_forked_child();

  StreamId id() const { return id_; }
  int device() const { return device_; }
  const void* context() const { return context_; }
  bool is_default() const { return is_default_; }

  std::shared_ptr<Recorder> recorder() const;
  void set_recorder(std::shared_ptr<Recorder> recorder) noexcept;
  void require_not_recording(const char* what, int code = ACL_ERROR_RT_STREAM_CAPTURED) const;

  void launch(Task task);
  // Returns when the task has finished, which counts as synchronising only if `synchronizes`.
  void launch_and_wait(Task task, bool synchronizes = false);
  // The operand in `slot` is read before this returns.
  void launch_reading_now(Task task, int slot);
  // Runs on the stream's worker, where it may block.
  void launch_host_function(Task task);
  // The stream goes on only once `gate`, if given, is reached.
  void launch_then_hold(Task task, std::shared_ptr<Marker> gate);

  // Both are reached after the work that the stream has now. Only a record orders other work.
  std::shared_ptr<Marker> mark() { return mark(false); }
  std::shared_ptr<Marker> record() { return mark(true); }
  // Returns a marker for the end of the wait.
  std::shared_ptr<Marker> wait_for(std::shared_ptr<Marker> record);

  // Waits for the work that the streams have now. Fails if time runs out, or with the first failure
  // of that work. Other failures are left for later synchronisations.
  static void synchronize(std::span<const std::shared_ptr<Stream>> streams, Deadline deadline);
  void synchronize(Deadline deadline = {});
  // The same wait, which leaves every failure. Returns the position that it waited for.
  uint64_t finish_queued_work(Deadline deadline = {});
  // Whether the stream is idle, which counts as synchronising.
  bool query();

  void set_stop_on_failure(bool stop);
  // Drops what has not started, and waits for an operator or a copy that has.
  void abandon();

 private:
  friend class Marker;
  using Lock = std::unique_lock<std::mutex>;

  // Its task runs, then it waits at its gate, then it reaches its marker. Each part is optional.
  struct Entry {
    std::optional<Task> task = {};
    bool is_host_function = false;
    std::shared_ptr<Marker> gate = {};
    std::shared_ptr<Marker> marker = {};
    Clock::time_point queued_at = {};
  };

  Stream(StreamId id, int device, const void* context, bool is_default)
      : id_(id),
        device_(device),
        context_(context),
        is_default_(is_default),
        progress_(std::make_shared<Progress>(id, device)) {}

  bool is_idle() const { return completed_ == submitted_; }
  Lock admit(Task& task);
  void announce(const Task& task);
  void tell_host(uint64_t position);
  std::shared_ptr<Marker> mark(bool is_record);
  void make_room(Lock& lock);
  bool skips(uint64_t position) const;
  void wait_for_own_entry(Lock& lock, uint64_t position);
  void run_at_once(Lock& lock, Task& task);
  uint64_t enqueue(Lock& lock, Entry entry);
  bool execute(Lock& lock, Task& task);
  bool step(Lock& lock, bool is_worker);
  void complete_one();

  const Marker* closed_gate() const;
  const Stream& blocking_stream() const;
  bool waits_on_host() const;
  void require_no_deadlock() const;
  void drive_to(Lock& lock, uint64_t position);
  void wait_until(Lock& lock, uint64_t position, Clock::time_point deadline);
  void report_failure(uint64_t position);
  void run_until_host_is_needed(Lock& lock, FunctionRef<bool()> done);

  void start_worker();
  bool head_is_for_worker() const;
  void work();

  const StreamId id_;
  const int device_;
  const void* const context_;
  const bool is_default_;
  const std::shared_ptr<Progress> progress_;
  VectorClock waited_for_;  // Kept only while there is an observer.

  std::atomic<bool> has_recorder_{false};
  std::shared_ptr<Recorder> recorder_;

  std::deque<Entry> queue_;
  std::vector<std::pair<uint64_t, std::shared_ptr<void>>> kept_;  // Each until that position.
  uint64_t submitted_ = 0;
  uint64_t completed_ = 0;
  std::optional<pthread_t> running_on_;
  int drivers_ = 0;            // Threads that wait and will run tasks themselves.
  uint64_t urgent_until_ = 0;  // A timed wait needs the worker to get this far.

  std::optional<Error> failure_;  // The first that no synchronisation has reported.
  uint64_t failure_position_ = 0;
  bool stop_on_failure_ = false;
  uint64_t stopped_until_ = 0;  // What was queued when a failure that stops was reported.
  bool abandoned_ = false;

  bool has_worker_ = false;
  Clock::time_point last_queued_at_;
  std::condition_variable wake_worker_;
};

}  // namespace foothill
