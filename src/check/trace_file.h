// A file in the Trace Event format, which Perfetto and chrome://tracing read. Each process of a run
// has its own. Events go out as they come, so a long run needs no more memory than a short one. A
// write that fails is reported as an error, and ends the file. One thread at a time may use it.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "base/output_path.h"
#include "check/event_file.h"
#include "check/event_stream.h"

namespace foothill::check {

class TraceFile {
 public:
  // Where a slice is that has not ended. Zeros stand for one that has not been written.
  struct Mark {
    uint64_t file = 0;
    off_t place = 0;
  };

  // Fails if it cannot be written.
  explicit TraceFile(const std::string& pattern);

  const std::string& pattern() const { return pattern_.given(); }
  // Empty while there is no file. A process that must leave the given name to another makes its own
  // at its first event.
  const std::string& name() const { return name_; }

  // For a forked child.
  void leave_to_parent();

  // `fields` are those of one JSON object, without the braces. A slice's lack "ph" and "dur".
  void add(std::string_view fields);
  void add_slice(double duration, std::string_view fields);

  // Until it ends, a plain file shows it as one that has only begun.
  Mark begin_slice(std::string_view fields);
  void end_slice(Mark mark, double duration, FunctionRef<std::string()> fields);

  void flush();
  // A stream takes no more after this, but a plain file does.
  void end();

 private:
  enum class Outcome { kOpened, kTaken, kFailed };

  Outcome open_file(const std::string& tag, bool replaces);
  Outcome open_given_name();
  void open_if_put_off();
  off_t add_object(const std::string& object);
  void require(bool is_written);

  OutputPattern pattern_;
  OutputPath path_;
  std::string name_;
  bool is_put_off_ = false;
  uint64_t file_number_ = 0;
  std::unique_ptr<EventFile> file_;
  std::unique_ptr<EventStream> stream_;
};

}  // namespace foothill::check
