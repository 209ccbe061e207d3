// Checkers and tracers only watch. The runtime tells them what the program asked for and what ran.
#pragma once

#include <cstdint>
#include <span>

#include "base/export.h"
#include "base/view.h"

namespace foothill {

struct Allocation;
class Task;

using StreamId = int32_t;

// Blocking copies and fills run on no stream.
constexpr StreamId kNoStream = -1;

// The point that a stream is at after its first `position` entries.
struct StreamPoint {
  StreamId stream;
  uint64_t position;
};

// Hooks are called from any thread, with none of the runtime's locks held. They must not throw.
class FOOTHILL_API Observer {
 public:
  virtual ~Observer();

  virtual void on_allocate(const Allocation& /*allocation*/) {}
  virtual void on_free(const Allocation& /*allocation*/) {}

  // Inside the client's call, before the task can start.
  virtual void on_submit(const Task& /*task*/, StreamId /*stream*/) {}
  // On the thread that runs the task. A task that is dropped or skipped gets neither.
  virtual void on_start(const Task& /*task*/, StreamId /*stream*/) {}
  virtual void on_finish(const Task& /*task*/, StreamId /*stream*/) {}
  // Between those two.
  virtual void on_indexed_read(const Task& /*task*/, int /*slot*/, ByteRange /*bytes*/) {}

  // An event was recorded at this point.
  virtual void on_record(StreamPoint /*point*/) {}
  // What `stream` is given from now on comes after `point`.
  virtual void on_wait(StreamId /*stream*/, StreamPoint /*point*/) {}
  // The program has learnt that `point` is passed: by synchronising, or from a query. Waiting
  // that the runtime does of its own accord is not announced.
  virtual void on_synchronize(StreamPoint /*point*/) {}
};

// An observer must outlive its removal and any work that is under way then.
FOOTHILL_API void add_observer(Observer* observer);
FOOTHILL_API void remove_observer(Observer* observer);

FOOTHILL_API std::span<Observer* const> observers();

inline bool any_observer() { return !observers().empty(); }

template <class Hook, class... Args>
void notify(Hook hook, const Args&... args) {
  for (Observer* observer : observers()) (observer->*hook)(args...);
}

}  // namespace foothill
