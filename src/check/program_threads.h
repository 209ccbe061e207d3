// What Linux tells of the program's threads.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <ctime>

namespace foothill::check {

// Whether the process has one thread besides those that serve streams and operators. False if that
// cannot be told.
bool program_has_one_thread();

// The thread that made this object.
class WatchedThread {
 public:
  WatchedThread();

  // From another thread. Returns true once it sleeps or has ended, and false once it has used
  // `patience` of processor time since the object was made. So the machine's load plays no part.
  bool wait_until_asleep(std::chrono::nanoseconds patience) const;

 private:
  std::chrono::nanoseconds processor_time() const;

  pid_t id_;
  clockid_t clock_{};
  std::chrono::nanoseconds time_at_start_{};
};

}  // namespace foothill::check
