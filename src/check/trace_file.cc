#include "check/trace_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/report.h"
#include "base/text.h"
#include "check/output_file.h"

namespace foothill::check {
namespace {

constexpr std::string_view kEnding = "\n]}\n";
constexpr size_t kMostUnwrittenBytes = size_t{256} << 10;

}  // namespace

TraceFile::TraceFile(const std::string& pattern)
    : pattern_(pattern),
      path_(for_this_process(pattern)),
      process_(getpid()),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (file_ < 0) refuse_unwritable("FOOTHILL_TRACE", pattern);
  can_seek_ = lseek(file_, 0, SEEK_CUR) == 0;
  flush();
}

TraceFile::~TraceFile() {
  if (file_ >= 0) close(file_);
}

bool TraceFile::is_ours() const { return getpid() == process_; }

void TraceFile::add(std::string_view fields) {
  unwritten_.append(std::exchange(has_events_, true) ? ",\n{" : "\n{").append(fields).append("}");
  if (unwritten_.size() > kMostUnwrittenBytes) flush();
}

void TraceFile::flush(bool is_last) {
  if (can_seek_ || is_last) unwritten_ += kEnding;
  const std::string contents = std::exchange(unwritten_, {});
  if (file_ < 0 || !is_ours()) return;
  const bool is_written = write_all(file_, contents);
  const int cause = errno;
  if (is_written && can_seek_) {
    lseek(file_, -static_cast<off_t>(kEnding.size()), SEEK_CUR);
  } else if (!is_written || is_last) {
    close(std::exchange(file_, -1));
  }
  if (is_written) return;
  print_report(
      {Severity::kError, "trace", text("{} is cut short: {}", path_, std::strerror(cause))});
}

}  // namespace foothill::check
