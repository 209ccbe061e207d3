#include "check/report_log.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <optional>

#include "base/error.h"
#include "base/frames.h"
#include "base/run_errors.h"
#include "base/text_file.h"
#include "check/output_file.h"
#include "check/report_file.h"
#include "check/suppressions.h"

namespace foothill::check {
namespace {

using Reports = std::span<const LoggedReport* const>;

// Its members are used under the log's lock.
struct Listener final : ReportListener {
  bool suppresses(const Report& report) override { return suppressions.match(report); }

  // The file is whole at every moment, so that a crash loses only counts.
  void on_new_report(Reports all) override { write(all, false); }

  void write(Reports all, bool is_last) {
    std::vector<const LoggedReport*> own(all.begin(), all.end());
    if (failure != nullptr) own.push_back(failure);
    if (!file || file->write(own, is_last) || failure != nullptr) return;
    const char* cause = std::strerror(errno);
    failure = new LoggedReport{{Severity::kError, "report",
                                text("{} cannot be written, so it lacks reports: {}",
                                     file->pattern().name_for_this_process(), cause)}};
    const std::string words = report_text(failure->report);
    note_error(words);
    std::fputs(words.c_str(), stderr);
  }

  Suppressions suppressions;
  std::optional<ReportFile> file;
  // That of the first write which failed. A listener cannot add to the log, so it is kept here.
  const LoggedReport* failure = nullptr;
  bool is_checking = false;
};

Listener& listener() {
  static Listener& instance = *new Listener;
  return instance;
}

void refuse_one_file_for_both(const Settings& chosen) {
  if (chosen.trace_file.empty() || chosen.report_file.empty()) return;
  const OutputPath trace = OutputPattern(chosen.trace_file).for_this_process();
  if (!trace.is_stream && trace.file == OutputPattern(chosen.report_file).for_this_process().file) {
    refuse("FOOTHILL_TRACE is \"{}\", but so is FOOTHILL_REPORT", chosen.trace_file);
  }
}

}  // namespace

void start_report_file(const std::string& pattern) {
  set_report_listener(&listener());
  with_logged_reports([&](Reports all) {
    std::optional<ReportFile>& file = listener().file;
    if (file && file->pattern().given() == pattern) return;
    file.reset();
    if (pattern.empty()) return;
    ReportFile started(pattern);
    if (!started.write(all, false)) refuse_unwritable("FOOTHILL_REPORT", pattern);
    file = std::move(started);
  });
}

void start_report_log(const Settings& chosen) {
  share_errors_of_forks(chosen.checking);
  // This comes first, so that the file tells of whatever fails next.
  start_report_file(chosen.report_file);
  refuse_one_file_for_both(chosen);
  Suppressions suppressions;
  if (const std::string& path = chosen.suppression_file; !path.empty()) {
    suppressions = {read_text_file("FOOTHILL_SUPPRESS", path.c_str()), path};
  }
  with_logged_reports([&](Reports /*all*/) {
    listener().suppressions = std::move(suppressions);
    listener().is_checking = chosen.checking;
  });
}

bool is_suppressed(const Report& report) {
  bool matches = false;
  with_logged_reports([&](Reports /*all*/) { matches = listener().suppresses(report); });
  return matches;
}

void end_report_log() {
  print_captured_reports();
  with_logged_reports([](Reports all) {
    Listener& log = listener();
    // A program may have tidied away an empty report. That is a loss only if it is a run's verdict.
    const bool may_be_gone = all.empty() && log.file && log.file->is_started() &&
                             (!log.is_checking || log.file->pattern().names_process());
    if (!may_be_gone) log.write(all, true);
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
