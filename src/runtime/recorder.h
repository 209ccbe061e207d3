// How a capture takes a stream's tasks in place of its queue.
#pragma once

#include <atomic>
#include <memory>

#include "runtime/streams_lock.h"
#include "runtime/task.h"

namespace foothill {

class Stream;

class Recorder {
 public:
  virtual void record(const Stream& stream, Task task, bool is_host_function) = 0;
  // For what cannot be recorded. `what` follows "it cannot".
  [[noreturn]] virtual void refuse_what(int code, const Stream& stream, const char* what) = 0;

 protected:
  ~Recorder() = default;
};

// A stream's recorder, if it has one. Every launch asks, so an empty slot takes no lock.
class RecorderSlot {
 public:
  std::shared_ptr<Recorder> get() const {
    if (!is_filled_.load(std::memory_order_relaxed)) return nullptr;
    const StreamsLock lock = lock_streams();
    return recorder_;
  }

  // The earlier recorder is let go outside the lock.
  void set(std::shared_ptr<Recorder> recorder) noexcept {
    const StreamsLock lock = lock_streams();
    recorder_.swap(recorder);
    is_filled_ = recorder_ != nullptr;
  }

 private:
  std::atomic<bool> is_filled_{false};
  std::shared_ptr<Recorder> recorder_;
};

}  // namespace foothill
