#include "check/report_log.h"

#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "base/error.h"
#include "base/frames.h"
#include "base/text_file.h"
#include "check/output_file.h"
#include "check/suppressions.h"

namespace foothill::check {
namespace {

using Reports = std::span<const LoggedReport* const>;

template <class Items, class ToJson>
std::string json_array(const Items& items, const ToJson& to_json, const char* separator = ", ") {
  std::string array;
  for (const auto& item : items) array += (array.empty() ? "" : separator) + to_json(item);
  return "[" + array + "]";
}

std::string frame_json(const Frame& frame) {
  return text(R"({{"file": {}, "line": {}, "function": {}, "object": {}, "offset": {}}})",
              json_string(frame.source.file), frame.source.line, json_string(frame.source.function),
              json_string(frame.object), frame.offset);
}

std::string stack_json(const Stack& stack) {
  return text(R"({{"role": {}, "call": {}, "frames": {}}})", json_string(stack.role),
              json_string(stack.call), json_array(stack.frames, frame_json));
}

std::string report_json(const LoggedReport* logged) {
  const Report& report = logged->report;
  return text(
      R"({}{{"severity": "{}", "check": {}, "message": {}, "count": {}, "notes": {}, "stacks": {}}})",
      "\n  ", report.severity == Severity::kError ? "error" : "warning", json_string(report.kind),
      json_string(report.message), logged->count.load(), json_array(report.notes, json_string),
      json_array(report.stacks, stack_json));
}

std::string log_json(Reports all) {
  std::vector<const LoggedReport*> shown;
  size_t errors = 0;
  for (const LoggedReport* logged : all) {
    if (logged->is_suppressed) continue;
    shown.push_back(logged);
    if (logged->report.severity == Severity::kError) ++errors;
  }
  return text(
      R"({{"version": 1, "errors": {}, "warnings": {}, "suppressed": {}, "reports": {}}}{})",
      errors, shown.size() - errors, all.size() - shown.size(), json_array(shown, report_json, ","),
      "\n");
}

// Its members are used under the log's lock.
struct Listener final : ReportListener {
  bool suppresses(const Report& report) override { return suppressions.match(report); }

  // The file is whole at every moment, so that a crash loses only counts.
  void on_new_report(Reports all) override {
    if (!is_stream) write(all);
  }

  void write(Reports all) const {
    if (pattern.empty() || (getpid() != process && !names_process(pattern))) return;
    replace_file(for_this_process(pattern), log_json(all), is_stream);
  }

  Suppressions suppressions;
  std::string pattern;
  bool is_stream = false;  // Such as a pipe, which is written only at the end.
  pid_t process = 0;
};

Listener& listener() {
  static Listener& instance = *new Listener;
  return instance;
}

}  // namespace

void start_report_log(const Settings& chosen) {
  Suppressions suppressions;
  if (const std::string& path = chosen.suppression_file; !path.empty()) {
    suppressions = {read_text_file("FOOTHILL_SUPPRESS", path.c_str()), path};
  }
  std::error_code ignored;
  const std::string pattern =
      chosen.report_file.empty() ? "" : std::filesystem::absolute(chosen.report_file, ignored);
  with_logged_reports([&](Reports all) {
    Listener& log = listener();
    log.suppressions = std::move(suppressions);
    log.pattern = pattern;
    log.is_stream = is_stream(pattern);
    log.process = getpid();
    if (!pattern.empty() && !log.is_stream &&
        !replace_file(for_this_process(pattern), log_json(all), false)) {
      refuse_unwritable("FOOTHILL_REPORT", chosen.report_file);
    }
  });
  set_report_listener(&listener());
}

bool is_suppressed(const Report& report) {
  bool matches = false;
  with_logged_reports([&](Reports /*all*/) { matches = listener().suppresses(report); });
  return matches;
}

void end_report_log() {
  print_captured_reports();
  with_logged_reports([](Reports all) {
    listener().write(all);
    for (const LoggedReport* logged : all) {
      const Report& report = logged->report;
      if (logged->is_suppressed || logged->count == 1 || report.stacks.empty() ||
          report.stacks[0].frames.empty()) {
        continue;
      }
      std::fputs(text("foothill: note: {}: {} was found {} times\n",
                      place_of(report.stacks[0].frames[0]), report.kind, logged->count.load())
                     .c_str(),
                 stderr);
    }
  });
}

}  // namespace foothill::check
