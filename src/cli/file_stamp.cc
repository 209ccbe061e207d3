#include "cli/file_stamp.h"

#include <sys/stat.h>

#include <chrono>
#include <thread>
#include <tuple>

#include "base/text.h"

namespace foothill::cli {
namespace {

// FAT's tick. Several other file systems keep whole seconds.
constexpr time_t kLongestTickSeconds = 2;

// The kernel's tick is 10 ms at most. The bound matters only if the clock is set back meanwhile.
constexpr int kMostWaitMilliseconds = 50;

bool is_later(timespec one, timespec other) {
  return std::tie(one.tv_sec, one.tv_nsec) > std::tie(other.tv_sec, other.tv_nsec);
}

}  // namespace

// The change time cannot be set back, so an edit that keeps the size and date still shows.
std::string stamp_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "absent";
  if (S_ISDIR(status.st_mode)) return "folder";
  return text("{} {} {}.{} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
              status.st_ctim.tv_nsec, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

void wait_for_next_tick() {
  timespec start{};
  timespec tick{};
  clock_gettime(CLOCK_REALTIME, &start);
  for (int i = 0; i < kMostWaitMilliseconds && !is_later(tick, start); ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    clock_gettime(CLOCK_REALTIME_COARSE, &tick);
  }
}

Moment Moment::now() {
  Moment moment;
  clock_gettime(CLOCK_REALTIME, &moment.time_);
  wait_for_next_tick();
  return moment;
}

bool Moment::precedes_change_of(const fs::path& path) const {
  // The second is for a link, which may have been pointed at an older file.
  for (const auto inquire : {&stat, &lstat}) {
    struct stat status {};
    if (inquire(path.c_str(), &status) != 0 || S_ISDIR(status.st_mode)) continue;
    if (status.st_ctim.tv_nsec == 0) status.st_ctim.tv_sec += kLongestTickSeconds;
    if (is_later(status.st_ctim, time_)) return true;
  }
  return false;
}

}  // namespace foothill::cli
