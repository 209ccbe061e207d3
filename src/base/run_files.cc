#include "base/run_files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "base/locked_draft.h"
#include "base/output_path.h"
#include "base/setting_alone.h"

namespace foothill {
namespace {

constexpr const char* kClearedReport = "_FOOTHILL_RUN_REPORT";
constexpr const char* kClearedTimeline = "_FOOTHILL_RUN_TRACE";
constexpr const char* kMainProcess = "_FOOTHILL_RUN_MAIN";

bool variable_is(const char* name, const std::string& value) {
  const char* found = std::getenv(name);
  return found != nullptr && found == value;
}

// A file that cannot be removed may still be emptied.
bool clear_file(const std::string& path) {
  return unlink(path.c_str()) == 0 || errno == ENOENT || truncate(path.c_str(), 0) == 0;
}

// The plain file that every process of the run would write, or nothing.
std::string shared_file(const std::string& setting) {
  const OutputPattern pattern(setting);
  if (pattern.given().empty() || pattern.names_process()) return "";
  const OutputPath path = pattern.for_this_process();
  return path.is_stream ? "" : path.file;
}

}  // namespace

void clear_run_report() {
  const std::string report = shared_file(setting_alone("FOOTHILL_REPORT").report_file);
  if (!report.empty() && join_report(report)) setenv(kClearedReport, report.c_str(), 1);
}

bool clear_run_files() {
  clear_run_report();
  const std::string timeline = shared_file(setting_alone("FOOTHILL_TRACE").trace_file);
  if (timeline.empty() || is_timeline_of_this_run(timeline)) return false;
  const Descriptor file(timeline, O_RDWR);
  if (file && lock_timeline(file)) clear_file(timeline);
  setenv(kClearedTimeline, timeline.c_str(), 1);
  return true;
}

void become_main_process() { setenv(kMainProcess, std::to_string(getpid()).c_str(), 1); }

bool is_main_process() { return variable_is(kMainProcess, std::to_string(getpid())); }

bool is_timeline_of_this_run(const std::string& path) {
  return variable_is(kClearedTimeline, path);
}

// Each write replaces the report, so a lock on it would not last. Writers instead share a lock on
// one byte of its folder, which its name picks.
bool join_report(const std::string& path) {
  static auto& joined = *new std::set<std::string>;
  if (joined.contains(path)) return true;
  const LockedDraft turn(path);
  const std::filesystem::path file = path;
  Descriptor folder(file.parent_path(), O_RDONLY | O_DIRECTORY);
  const auto lock_of = [&](short type) {
    struct flock lock {};
    lock.l_type = type;
    lock.l_start = static_cast<off_t>(std::hash<std::string>()(file.filename()) >> 2);
    lock.l_len = 1;
    return lock;
  };
  struct flock other = lock_of(F_WRLCK);
  const bool has_writer =
      fcntl(folder.number(), F_OFD_GETLK, &other) == 0 && other.l_type != F_UNLCK;
  if (!has_writer && !variable_is(kClearedReport, path) && !clear_file(path)) return false;
  struct flock own = lock_of(F_RDLCK);
  if (fcntl(folder.number(), F_OFD_SETLK, &own) == 0) {
    folder.move_out_of_the_way();
    folder.release();
  }
  joined.insert(path);
  return true;
}

// On a file system without locks, every process gets the file.
bool lock_timeline(const Descriptor& file) {
  return flock(file.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace foothill
