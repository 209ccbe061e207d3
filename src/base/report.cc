#include "base/report.h"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>

#include "base/fork.h"
#include "base/text.h"

namespace foothill {
namespace {

std::atomic<bool> any_error{false};

// glibc lets an exit handler call exit again: the remaining handlers run, with the new status.
void fail_at_exit(int status, void* /*unused*/) {
  if ((status & 0xFF) == 0 && any_error) std::exit(EXIT_FAILURE);
}

void start_afresh();

// Tells the file that standard error now is from any other.
std::pair<uint64_t, uint64_t> standard_error() {
  struct stat file {};
  fstat(STDERR_FILENO, &file);
  return {file.st_dev, file.st_ino};
}

struct Log {
  ForkSafe<std::mutex> mutex{LockRank::kReports, {.in_child = start_afresh}};
  std::map<std::string, LoggedReport> by_key;
  std::vector<const LoggedReport*> in_order;
  ReportListener* listener = nullptr;
  uint64_t forks = 0;  // In the keys, so that a child prints what its parent has.
};

Log& log() {
  static Log& instance = *new Log;
  return instance;
}

// A forked child answers only for its own errors.
void start_afresh() {
  any_error = false;
  log().in_order.clear();
  ++log().forks;
}

}  // namespace

void set_report_listener(ReportListener* listener) {
  const std::lock_guard lock(log().mutex);
  log().listener = listener;
}

void with_logged_reports(FunctionRef<void(std::span<const LoggedReport* const>)> use) {
  const std::lock_guard lock(log().mutex);
  use(log().in_order);
}

LoggedReport& print_once(const std::string& key, const Report& report) {
  const std::lock_guard lock(log().mutex);
  const auto [entry, is_new] = log().by_key.try_emplace(text("{} {}", log().forks, key));
  LoggedReport& logged = entry->second;
  if (!is_new) {
    ++logged.count;
    return logged;
  }
  ReportListener* listener = log().listener;
  logged.is_suppressed = listener != nullptr && listener->suppresses(report);
  if (!logged.is_suppressed) {
    if (report.severity == Severity::kError && !any_error.exchange(true)) {
      on_exit(fail_at_exit, nullptr);
    }
    std::fputs(report_text(report).c_str(), stderr);
    logged.printed_to = standard_error();
  }
  logged.report = report;
  log().in_order.push_back(&logged);
  if (listener != nullptr) listener->on_new_report(log().in_order);
  return logged;
}

void print_captured_reports() {
  const std::lock_guard lock(log().mutex);
  for (const LoggedReport* logged : log().in_order) {
    if (logged->is_suppressed || logged->printed_to == standard_error()) continue;
    std::fputs(report_text(logged->report).c_str(), stderr);
  }
}

std::string report_text(const Report& report) {
  const char* severity = report.severity == Severity::kError ? "error" : "warning";
  std::string lines = text("foothill: {}: {} [{}]\n", severity, report.message, report.kind);
  for (const std::string& note : report.notes) lines += text("  {}\n", note);
  return lines;
}

void print_report(const Report& report) { print_once(report_text(report), report); }

void print_first_of_kind(const Report& report) { print_once(report.kind, report); }

bool has_printed_error() { return any_error; }

}  // namespace foothill
