// A file in the Trace Event format, which Perfetto and chrome://tracing read. Events go out as they
// come, so a long run needs no more memory than a short one. One thread at a time may use it.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace foothill::check {

class TraceFile {
 public:
  // Fails if it cannot be written. %p stands for the process's id.
  explicit TraceFile(const std::string& pattern);
  ~TraceFile();
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;

  const std::string& pattern() const { return pattern_; }
  const std::string& path() const { return path_; }
  // False in a forked child, whose events are dropped.
  bool is_ours() const;

  // `fields` are those of one JSON object, without the braces.
  void add(std::string_view fields);

  // A plain file is valid JSON after each of these. A pipe is so only after the last.
  void flush(bool is_last = false);

 private:
  std::string pattern_;
  std::string path_;
  pid_t process_;
  int file_;
  bool can_seek_;
  bool has_events_ = false;
  std::string unwritten_ = R"({"displayTimeUnit": "ns", "traceEvents": [)";
};

}  // namespace foothill::check
