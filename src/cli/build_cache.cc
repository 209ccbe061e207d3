#include "cli/build_cache.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <sstream>
#include <tuple>

#include "base/error.h"
#include "cli/digest.h"

namespace foothill::cli {
namespace {

constexpr std::chrono::days kUnusedLife{30};

fs::path cache_root() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (const fs::path cache = variable("XDG_CACHE_HOME"); cache.is_absolute()) {
    return cache / "foothill/run";
  }
  fs::path home = variable("HOME");
  if (const passwd* user = home.empty() ? getpwuid(getuid()) : nullptr) home = user->pw_dir;
  return home / ".cache/foothill/run";
}

// The change time cannot be set back, so an edit that keeps the size and date still shows.
std::string stamp_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "absent";
  return text("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
              status.st_ctim.tv_nsec);
}

bool changed_after(const fs::path& path, timespec time) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 &&
         std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >
             std::tie(time.tv_sec, time.tv_nsec);
}

void remove_unused_entries(const fs::path& root) {
  std::error_code ignored;  // Another process may be doing the same.
  for (const fs::directory_entry& entry : fs::directory_iterator(root, ignored)) {
    const auto last_use = entry.last_write_time(ignored);
    if (!ignored && fs::file_time_type::clock::now() - last_use > kUnusedLife) {
      fs::remove_all(entry, ignored);
    }
  }
}

}  // namespace

CacheEntry::CacheEntry(std::string recipe)
    : recipe_(std::move(recipe)), folder_(cache_root() / digest_of(recipe_)) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (!error) lock_ = open((folder_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0 || flock(lock_, LOCK_EX) != 0) {
    refuse("cannot use the cache folder {}: {}. Set XDG_CACHE_HOME to a folder you can write to",
           folder_.string(), error ? error.message() : std::strerror(errno));
  }
  fs::last_write_time(folder_, fs::file_time_type::clock::now(), error);
}

CacheEntry::~CacheEntry() { close(lock_); }

// The manifest is the recipe, and then each input's path and stamp, each ended by a zero byte.
bool CacheEntry::is_up_to_date() const {
  if (!fs::exists(manifest())) return false;
  const std::string contents = read_file(manifest());
  if (!contents.starts_with(recipe_ + '\0')) return false;
  std::istringstream inputs(contents.substr(recipe_.size() + 1));
  for (std::string path, stamp; std::getline(inputs, path, '\0');) {
    if (!std::getline(inputs, stamp, '\0') || stamp != stamp_of(path)) return false;
  }
  return true;
}

void CacheEntry::begin_build() {
  fs::remove(manifest());
  remove_unused_entries(folder_.parent_path());
  clock_gettime(CLOCK_REALTIME, &build_start_);
}

void CacheEntry::finish_build(const std::set<fs::path>& inputs) const {
  std::string contents = recipe_ + '\0';
  const auto add = [&](const fs::path& path) {
    contents += path.string() + '\0' + stamp_of(path) + '\0';
  };
  for (const fs::path& input : inputs) {
    if (changed_after(input, build_start_)) return;  // The compiler may have read the old one.
    add(input);
  }
  add(program());
  replace_file(manifest(), contents);
}

}  // namespace foothill::cli
