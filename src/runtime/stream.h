// Streams are ordered queues. They know nothing of operators. Any thread may call any function.
//
// Waking a thread costs more than a small operator does, so the common case changes no thread:
//  - a short task on an idle stream runs inside the launch;
//  - a thread that waits without a timeout runs the queued tasks itself;
//  - the stream's worker takes what is left a millisecond after the last launch, and every host
//    function.
// A burst of launches (runtime/burst.h) is the exception. Then the worker stays awake, and runs
// tasks while the program launches more.
//
// This class makes those choices. Its parts do the rest: TaskQueue runs entries in order,
// StreamWorker is the thread, StreamOrder tells the observers, and a Recorder captures.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/export.h"
#include "runtime/all_streams.h"
#include "runtime/deadline.h"
#include "runtime/marker.h"
#include "runtime/recorder.h"
#include "runtime/stream_order.h"
#include "runtime/stream_worker.h"
#include "runtime/task.h"
#include "runtime/task_queue.h"

namespace foothill {

class FOOTHILL_API Stream : public std::enable_shared_from_this<Stream> {
 public:
  // A launch into a queue this long waits.
  static constexpr size_t kQueueLimit = 2048;
  // So does one from any thread but the main one, into a queue with this much estimated work. Such
  // a thread may launch without end, and a program that synchronises as it exits must wait for it.
  static constexpr double kBacklogNanoseconds = 2e9;

  // Use make_stream, which also lists it.
  Stream(StreamId id, int device, const void* context, bool is_default)
      : context_(context), is_default_(is_default), order_(id, device) {}

  StreamId id() const { return order_.id(); }
  int device() const { return order_.device(); }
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
  // For a stream that has been destroyed: its thread does not stay for more work.
  void dismiss_worker();
  bool has_worker() const;

  // Waits until the queue may hold `bytes` more.
  void make_room_for(size_t bytes);
  // Holds `resource`, which counts as `bytes`, until the work that the stream has now is done.
  void keep_for_queued_work(const std::shared_ptr<const void>& resource, size_t bytes) noexcept;

  // For all_streams.cc, under the streams' lock.
  TaskQueue& queue() { return queue_; }
  void reset_in_forked_child();

 private:
  StreamsLock admit(Task& task);
  void make_room(StreamsLock& lock);
  uint64_t enqueue(TaskQueue::Entry entry);
  bool can_hand_over();
  std::shared_ptr<Marker> mark(bool is_record);
  void report_failure(uint64_t position);

  const void* const context_;
  const bool is_default_;
  RecorderSlot recorder_;
  StreamOrder order_;
  TaskQueue queue_{*this, order_};
  StreamWorker worker_{queue_};
};

}  // namespace foothill
