#include "base/report.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>

#include "base/text.h"

namespace foothill {
namespace {

std::atomic<bool> any_error{false};

// glibc lets an exit handler call exit again: the remaining handlers run, with the new status.
void fail_at_exit(int status, void* /*unused*/) {
  if (status == 0) std::exit(EXIT_FAILURE);
}

void print_unless_seen(const std::string& key, const Report& report) {
  struct Printed {
    std::mutex mutex;
    std::set<std::string> keys;
  };
  static Printed& printed = *new Printed;

  const std::lock_guard lock(printed.mutex);
  if (!printed.keys.insert(key).second) return;
  std::fputs(report_text(report).c_str(), stderr);
  if (report.severity == Severity::kError && !any_error.exchange(true))
    on_exit(fail_at_exit, nullptr);
}

}  // namespace

std::string report_text(const Report& report) {
  const char* severity = report.severity == Severity::kError ? "error" : "warning";
  std::string lines = text("foothill: {}: {} [{}]\n", severity, report.message, report.kind);
  for (const std::string& note : report.notes) lines += text("  {}\n", note);
  return lines;
}

void print_report(const Report& report) { print_unless_seen(report_text(report), report); }

void print_first_of_kind(const Report& report) { print_unless_seen(report.kind, report); }

bool has_printed_error() { return any_error; }

}  // namespace foothill
