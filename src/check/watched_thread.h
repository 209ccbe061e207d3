#pragma once

#include <sys/types.h>

#include <chrono>
#include <ctime>

#include "base/function_ref.h"

namespace foothill::check {

// What Linux tells of the thread that made this object.
class WatchedThread {
 public:
  WatchedThread();

  // From another thread. Returns true once it sleeps, has ended or `is_excused`, and false once it
  // has used `patience` of processor time since the object was made. So the machine's load plays no
  // part.
  bool wait_until_asleep(std::chrono::nanoseconds patience, FunctionRef<bool()> is_excused) const;

 private:
  std::chrono::nanoseconds processor_time() const;

  pid_t id_;
  clockid_t clock_{};
  std::chrono::nanoseconds time_at_start_{};
};

}  // namespace foothill::check
