#include "check/watched_thread.h"

#include <pthread.h>

#include <fstream>
#include <string>
#include <thread>

#include "base/text.h"
#include "base/thread_id.h"

namespace foothill::check {
namespace {

// "12 (name) R ...". In state D it waits for a page. A thread that has ended has no such file.
bool is_thread_awake(pid_t id) {
  std::string facts;
  std::getline(std::ifstream(text("/proc/self/task/{}/stat", id)), facts);
  return facts.find(") R ") != std::string::npos || facts.find(") D ") != std::string::npos;
}

}  // namespace

WatchedThread::WatchedThread() : id_(kernel_thread_id()) {
  pthread_getcpuclockid(pthread_self(), &clock_);
  time_at_start_ = processor_time();
}

std::chrono::nanoseconds WatchedThread::processor_time() const {
  timespec time{};
  clock_gettime(clock_, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool WatchedThread::wait_until_asleep(std::chrono::nanoseconds patience,
                                      FunctionRef<bool()> is_excused) const {
  // It must have slept from one look to the next: a wait for a lock is over sooner.
  for (std::chrono::nanoseconds asleep_at(-1); !is_excused();) {
    const std::chrono::nanoseconds time = processor_time();
    if (time - time_at_start_ >= patience) return false;
    const bool is_awake = is_thread_awake(id_);
    if (!is_awake && asleep_at == processor_time()) return true;
    if (!is_awake) asleep_at = time;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return true;
}

}  // namespace foothill::check
