#include "cli/build_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <sstream>

#include "base/error.h"
#include "cli/cache_folder.h"
#include "cli/digest.h"

namespace foothill::cli {
namespace {

constexpr std::chrono::days kUnusedEntryLife{30};

void remove_unused_entries(const fs::path& root) {
  std::error_code ignored;  // Another process may be doing the same.
  for (const fs::directory_entry& entry : fs::directory_iterator(root, ignored)) {
    const auto last_use = entry.last_write_time(ignored);
    if (!ignored && fs::file_time_type::clock::now() - last_use > kUnusedEntryLife) {
      fs::remove_all(entry, ignored);
    }
  }
}

}  // namespace

CacheEntry::CacheEntry(const std::string& recipe)
    : folder_(writable_cache_folder("run") / digest_of(recipe)) {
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

// The manifest is the state's digest, and then the path and stamp of each input and of the program.
// Each is ended by a zero byte.
bool CacheEntry::is_up_to_date(const std::string& state) const {
  if (!is_file(manifest())) return false;
  std::istringstream fields(read_file(manifest()));
  std::string digest;
  if (!std::getline(fields, digest, '\0') || digest != digest_of(state)) return false;
  for (std::string path, stamp; std::getline(fields, path, '\0');) {
    if (!std::getline(fields, stamp, '\0') || stamp != stamp_of(path)) return false;
    if (path == program().native()) return true;
  }
  return false;
}

void CacheEntry::begin_build(const std::set<fs::path>& inputs) {
  fs::remove(manifest());
  remove_abandoned_drafts(folder_);
  remove_unused_entries(folder_.parent_path());
  build_start_ = Moment::now();
  for (const fs::path& input : inputs) stamps_[input] = stamp_of(input);
}

void CacheEntry::finish_build(const std::string& state, const std::set<fs::path>& inputs) {
  for (const fs::path& input : inputs) stamps_.emplace(input, stamp_of(input));
  std::string contents = digest_of(state) + '\0';
  for (const auto& [input, stamp] : stamps_) {
    // The compiler may have read either version.
    if (build_start_.precedes_change_of(input) || stamp != stamp_of(input)) return;
    contents += input.string() + '\0' + stamp + '\0';
  }
  replace_file(manifest(), contents + program().string() + '\0' + stamp_of(program()) + '\0');
}

}  // namespace foothill::cli
