// Checkers and tracers only watch. The runtime tells them what the program asked for and what ran.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <span>
#include <string>

#include "base/boundary.h"
#include "base/checks.h"
#include "base/export.h"
#include "base/view.h"

namespace foothill {

struct Allocation;
struct CallSite;
struct PageFault;
class Progress;
class Task;

using StreamId = int32_t;

// Blocking copies and fills run on no stream.
constexpr StreamId kNoStream = -1;

// The point that a stream is at after its first `position` entries.
struct StreamPoint {
  StreamId stream;
  uint64_t position;
};

// Hooks are called from any thread. Those marked "in order" come under the streams' lock, so they
// must not use a stream. Only on_call may throw.
class FOOTHILL_API Observer {
 public:
  virtual ~Observer();

  virtual void on_call(Api /*api*/, const char* /*call*/) {}
  virtual void on_misuse(const Error& /*refusal*/) {}
  virtual void on_return(const char* /*call*/) {}
  // After the last aclFinalize has finished all work.
  virtual void on_finalize() {}

  virtual void on_allocate(const Allocation& /*allocation*/) {}
  virtual void on_free(const Allocation& /*allocation*/) {}
  // Part of a reservation, whose `device` is that of the part. Fresh memory was never mapped.
  virtual void on_map(const Allocation& /*reservation*/, ByteRange /*bytes*/, bool /*is_fresh*/) {}
  virtual void on_unmap(const Allocation& /*reservation*/, ByteRange /*bytes*/) {}
  // In a signal handler, on a thread that was in none of Foothill's locks.
  virtual void on_fault(const PageFault& /*fault*/) {}

  // Again if it later becomes the client's to destroy.
  virtual void on_new_handle(const void* /*handle*/, const char* /*noun*/, bool /*is_clients*/) {}
  virtual void on_end_handle(const void* /*handle*/) {}

  // In order, inside the client's call, before the task can start.
  virtual void on_submit(const Task& /*task*/, StreamId /*stream*/) {}
  // On the thread that runs the task. A task that is dropped or skipped gets neither.
  virtual void on_start(const Task& /*task*/, StreamId /*stream*/) {}
  virtual void on_finish(const Task& /*task*/, StreamId /*stream*/) {}
  // From an operator: see report_finding.
  virtual void on_finding(Check /*check*/, const std::string& /*message*/,
                          const CallSite* /*site*/) {}

  // In order. An event was recorded at this point.
  virtual void on_record(StreamPoint /*point*/) {}
  // In order. What `stream` is given from now on comes after `point`.
  virtual void on_wait(StreamId /*stream*/, StreamPoint /*point*/) {}
  // In order. The stream has got past a wait. A busy stream skips those for reached records.
  virtual void on_wait_end(const Progress& /*stream*/, StreamId /*awaited*/,
                           std::chrono::steady_clock::time_point /*asked_at*/) {}
  // The program has learnt that `point` is passed: by synchronising, from a query, or by being
  // called back. Waiting that the runtime does of its own accord is not announced.
  virtual void on_synchronize(StreamPoint /*point*/) {}
};

// An observer must outlive its removal and any work that is under way then.
FOOTHILL_API void add_observer(Observer* observer);
FOOTHILL_API void remove_observer(Observer* observer);
// Both in one step.
void exchange_observers(std::span<Observer* const> removed, std::span<Observer* const> added);

FOOTHILL_API std::span<Observer* const> observers();

FOOTHILL_API extern std::atomic<bool> has_observers;
inline bool any_observer() { return has_observers.load(std::memory_order_relaxed); }

// Says that an observer has failed, which only a lack of memory makes it do.
FOOTHILL_API void note_failed_observer() noexcept;

template <class Hook, class... Args>
[[gnu::noinline]] void notify_each(Hook hook, const Args&... args) noexcept {
  for (Observer* observer : observers()) {
    try {
      (observer->*hook)(args...);
    } catch (...) {
      note_failed_observer();
    }
  }
}

template <class Hook, class... Args>
void notify(Hook hook, const Args&... args) noexcept {
  if (any_observer()) [[unlikely]]
    notify_each(hook, args...);
}

}  // namespace foothill
