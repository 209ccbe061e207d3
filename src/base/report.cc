#include "base/report.h"

#include <unistd.h>

#include <cstdio>
#include <map>
#include <mutex>

#include "base/descriptor.h"
#include "base/fork.h"
#include "base/run_errors.h"
#include "base/text.h"

namespace foothill {
namespace {

void start_afresh();

FileIdentity standard_error() { return identity_of(STDERR_FILENO); }

void print_to_standard_error(const Report& report) {
  const std::string words = report_text(report);
  if (report.severity == Severity::kError) note_error(words);
  std::fputs(words.c_str(), stderr);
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
    print_to_standard_error(report);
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
    print_to_standard_error(logged->report);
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

bool has_printed_error() { return has_own_error(); }

}  // namespace foothill
