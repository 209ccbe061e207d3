#include "check/trace_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "base/report.h"
#include "base/run_files.h"
#include "base/text.h"
#include "check/output_file.h"

namespace foothill::check {
namespace {

// It has room for the other form, with a duration of up to three years.
constexpr std::string_view kStartOfBegunSlice = R"({"ph": "B",                           )";

std::string start_of_slice(double duration) {
  return text(R"({{"ph": "X", "dur": {:.3f},)", duration);
}

uint64_t files_opened = 0;

}  // namespace

TraceFile::TraceFile(const std::string& pattern)
    : pattern_(pattern), path_(pattern_.for_this_process()) {
  const Outcome outcome = open_given_name();
  if (outcome == Outcome::kFailed) refuse_unwritable("FOOTHILL_TRACE", pattern);
  is_put_off_ = outcome == Outcome::kTaken;
}

TraceFile::Outcome TraceFile::open_given_name() {
  if (path_.is_stream) {
    Descriptor opened(path_.file, O_WRONLY | O_APPEND);
    if (!opened) return Outcome::kFailed;
    // Unrelated programs share a device such as /dev/null.
    struct stat status {};
    fstat(opened.number(), &status);
    if (!S_ISCHR(status.st_mode) && !lock_timeline(opened)) return Outcome::kTaken;
    stream_ = std::make_unique<EventStream>(std::move(opened));
    name_ = pattern_.name_for_this_process();
    return stream_->flush() ? Outcome::kOpened : Outcome::kFailed;
  }
  if (!is_timeline_of_this_run(path_.file)) return open_file("", true);
  if (!is_main_process()) return Outcome::kTaken;
  // A child that has come and gone makes way.
  if (const Descriptor earlier(path_.file, O_RDWR); earlier.size() > 0 && lock_timeline(earlier)) {
    std::rename(path_.file.c_str(), tagged_name(path_.file, text("before-{}", getpid())).c_str());
  }
  return open_file("", false);
}

TraceFile::Outcome TraceFile::open_file(const std::string& tag, bool replaces) {
  const std::string path = tag.empty() ? path_.file : tagged_name(path_.file, tag);
  Descriptor opened(path, O_RDWR | O_CREAT);
  if (!opened) return Outcome::kFailed;
  if (!lock_timeline(opened) || identity_of(opened.number()) != identity_of(path) ||
      (!replaces && opened.size() > 0)) {
    return Outcome::kTaken;
  }
  auto file = std::make_unique<EventFile>(path, std::move(opened));
  if (!file->start()) return Outcome::kFailed;
  file_ = std::move(file);
  file_number_ = ++files_opened;
  name_ = tag.empty() ? pattern_.name_for_this_process() : path;
  return Outcome::kOpened;
}

void TraceFile::open_if_put_off() {
  if (!std::exchange(is_put_off_, false)) return;
  if (pattern_.names_process()) path_ = pattern_.for_this_process();
  if (path_.is_stream) {
    print_report({Severity::kWarning, "trace",
                  text("process {} writes no timeline, since another one is writing to {}",
                       getpid(), pattern())});
    return;
  }
  Outcome outcome = Outcome::kTaken;
  if (pattern_.names_process() || is_timeline_of_this_run(path_.file)) {
    outcome = open_file("", pattern_.names_process());
  }
  // Ids come round again, and containers have the same ones.
  for (int tries = 1; outcome == Outcome::kTaken; ++tries) {
    outcome = open_file(tries == 1 ? text("{}", getpid()) : text("{}-{}", getpid(), tries), false);
  }
  require(outcome == Outcome::kOpened);
}

void TraceFile::leave_to_parent() {
  file_.reset();
  stream_.reset();
  name_.clear();
  file_number_ = 0;
  is_put_off_ = true;
}

void TraceFile::require(bool is_written) {
  if (is_written) return;
  const char* cause = std::strerror(errno);
  if (file_) file_->trim();
  file_.reset();
  stream_.reset();
  const std::string name = name_.empty() ? pattern() : std::exchange(name_, {});
  print_report({Severity::kError, "trace", text("{} is cut short: {}", name, cause)});
}

off_t TraceFile::add_object(const std::string& object) {
  open_if_put_off();
  off_t place = 0;
  if (file_) require(file_->add(object, place));
  if (stream_) require(stream_->add(object));
  return place;
}

void TraceFile::add(std::string_view fields) { add_object(text("{{{}}}", fields)); }

void TraceFile::add_slice(double duration, std::string_view fields) {
  add_object(text("{} {}}}", start_of_slice(duration), fields));
}

TraceFile::Mark TraceFile::begin_slice(std::string_view fields) {
  if (path_.is_stream) return {};
  const off_t place = add_object(text("{}{}}}", kStartOfBegunSlice, fields));
  return {file_number_, place};
}

void TraceFile::end_slice(Mark mark, double duration, FunctionRef<std::string()> fields) {
  if (file_ && mark.file == file_number_) {
    require(file_->amend(mark.place, start_of_slice(duration)));
  } else {
    add_slice(duration, fields());
  }
}

void TraceFile::flush() {
  if (file_) require(file_->trim());
  if (stream_) require(stream_->flush());
}

void TraceFile::end() {
  if (stream_) stream_->close_list();
  flush();
  stream_.reset();
}

}  // namespace foothill::check
