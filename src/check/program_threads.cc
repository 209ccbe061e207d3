#include "check/program_threads.h"

#include <pthread.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "base/openmp_team.h"
#include "base/text.h"
#include "base/thread_id.h"

namespace foothill::check {
namespace {

// Empty if the thread has ended.
std::string fact_of_thread(const std::filesystem::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

// "12 (name) R ...". In state D it waits for a page.
bool is_thread_awake(pid_t id) {
  const std::string facts = fact_of_thread(text("/proc/self/task/{}/stat", id));
  return facts.find(") R ") != std::string::npos || facts.find(") D ") != std::string::npos;
}

}  // namespace

bool program_has_one_thread() {
  int threads = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator task("/proc/self/task", error), end;
       task != end && threads < 2; task.increment(error)) {
    const std::string name = fact_of_thread(task->path() / "comm");
    const auto id = static_cast<pid_t>(std::strtol(task->path().filename().c_str(), nullptr, 10));
    const bool is_ours =
        name == "foothill-stream" || name == "foothill-team" || is_idle_openmp_thread(id);
    if (!name.empty() && !is_ours) ++threads;
  }
  return threads == 1 && !error;
}

WatchedThread::WatchedThread() : id_(kernel_thread_id()) {
  pthread_getcpuclockid(pthread_self(), &clock_);
  time_at_start_ = processor_time();
}

std::chrono::nanoseconds WatchedThread::processor_time() const {
  timespec time{};
  clock_gettime(clock_, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool WatchedThread::wait_until_asleep(std::chrono::nanoseconds patience) const {
  // It must have slept from one look to the next: a wait for a lock is over sooner.
  for (std::chrono::nanoseconds asleep_at(-1);;) {
    const std::chrono::nanoseconds time = processor_time();
    if (time - time_at_start_ >= patience) return false;
    const bool is_awake = is_thread_awake(id_);
    if (!is_awake && asleep_at == processor_time()) return true;
    if (!is_awake) asleep_at = time;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

}  // namespace foothill::check
