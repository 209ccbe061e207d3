// Diagnostics on stderr, for what a status code cannot carry. Any thread may call these.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/export.h"
#include "base/function_ref.h"
#include "base/source_lines.h"

namespace foothill {

// An error makes the process's exit status non-zero. A warning does not.
enum class Severity { kWarning, kError };

struct Frame {
  SourceLine source;        // Without debug information it has no file, and perhaps no function.
  std::string object = {};  // The program or library.
  uint64_t offset = 0;
};

// A place in the program that a report speaks of.
struct Stack {
  std::string role;  // "at", "other", "allocated", "freed", "created" or "destroyed".
  std::string call;
  std::vector<Frame> frames;
};

struct Report {
  Severity severity;
  std::string kind;  // A stable name for this sort of finding, such as "index-out-of-range".
  std::string message;
  std::vector<std::string> notes = {};
  std::vector<Stack> stacks = {};  // For tools. What people need of them is in the text.
};

// A report and its repeats. It is never freed.
struct LoggedReport {
  Report report;
  bool is_suppressed = false;
  std::atomic<uint64_t> count = 1;
  std::pair<uint64_t, uint64_t> printed_to = {};  // The file's device and inode.
};

// Both run under the log's lock, and must not report.
class ReportListener {
 public:
  virtual bool suppresses(const Report& report) = 0;
  virtual void on_new_report(std::span<const LoggedReport* const> all) = 0;

 protected:
  ~ReportListener() = default;
};

void set_report_listener(ReportListener* listener);

// `use` runs under that lock too, on every report so far.
FOOTHILL_API void with_logged_reports(FunctionRef<void(std::span<const LoggedReport* const>)> use);

// foothill: warning: <message> [<kind>]
//   <note>
FOOTHILL_API std::string report_text(const Report& report);

// Prints the report, unless one with this key has been printed before.
LoggedReport& print_once(const std::string& key, const Report& report);

// Prints the report, unless the same text has been printed before.
FOOTHILL_API void print_report(const Report& report);

// Prints the report, unless one of its kind has been printed this way before.
FOOTHILL_API void print_first_of_kind(const Report& report);

// Prints again what went to another standard error than the present one. pytest shows that only
// for a test that fails, and a test may pass in spite of a report.
void print_captured_reports();

FOOTHILL_API bool has_printed_error();

}  // namespace foothill
