#include "base/diagnosis.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <sstream>
#include <tuple>

#include "base/fork.h"
#include "base/frames.h"
#include "base/text.h"

namespace foothill {
namespace {

constexpr size_t kMostCallers = 6;
constexpr size_t kMostCallersOfOtherPlace = 3;

using Key = std::tuple<Check, const void*, const void*, std::string>;

struct Known {
  LoggedReport* logged;
  bool counts_repeats;
};

void forget_in_child();

struct Seen {
  ForkSafe<std::mutex> mutex{LockRank::kLeaf, {.in_child = forget_in_child}};
  std::map<Key, Known> reports;
};

Seen& seen() {
  static Seen& instance = *new Seen;
  return instance;
}

void forget_in_child() { seen().reports.clear(); }

std::string place_and_function(const Frame& frame) {
  const std::string& function = frame.source.function;
  const bool says_nothing = function.empty() || function == "??" || function == "operator";
  return says_nothing ? place_of(frame) : text("{}, in {}", place_of(frame), function);
}

void add_callers(Report& report, const Stack& stack, size_t most, const char* indent) {
  for (size_t i = 1; i < std::min(stack.frames.size(), 1 + most); ++i) {
    report.notes.push_back(text("{}called from {}", indent, place_and_function(stack.frames[i])));
  }
}

void add_lines(Report& report, std::istringstream lines) {
  for (std::string line; std::getline(lines, line);) report.notes.push_back(line);
}

void add_other_place(Report& report, const Diagnosis::OtherPlace& other) {
  const Stack& stack = other.stack;
  std::string& note = report.notes.emplace_back(other.words);
  if (stack.call.empty() && stack.frames.empty()) return;
  if (!stack.call.empty()) note += " by " + stack.call;
  if (!stack.frames.empty()) note += " at " + place_of(stack.frames[0]);
  add_callers(report, stack, kMostCallersOfOtherPlace, "  ");
  report.stacks.push_back(stack);
}

Report report_for(const Diagnosis& diagnosis) {
  const Stack& where = diagnosis.where;
  Report report{diagnosis.severity, std::string(name_of(diagnosis.check)), "", {}, {where}};
  if (!where.frames.empty()) report.message += place_of(where.frames[0]) + ": ";
  if (!where.call.empty()) report.message += where.call + ": ";
  std::istringstream message(diagnosis.message);
  std::string first_line;
  std::getline(message, first_line);
  report.message += first_line;

  add_lines(report, std::move(message));
  add_callers(report, where, kMostCallers, "");
  for (const Diagnosis::OtherPlace& other : diagnosis.other_places) add_other_place(report, other);
  add_lines(report, std::istringstream(diagnosis.advice));
  return report;
}

}  // namespace

LoggedReport& print_diagnosis(const Diagnosis& diagnosis) {
  const Report report = report_for(diagnosis);
  const std::string key = diagnosis.identity.empty()
                              ? report_text(report)
                              : text("{} {}", report.kind, diagnosis.identity);
  LoggedReport& logged = print_once(key, report);
  if (!diagnosis.counts_repeats) logged.count = 1;
  return logged;
}

bool print_diagnosis_once(const Occurrence& occurrence, FunctionRef<Diagnosis()> diagnose) {
  const Key key(occurrence.check, occurrence.site, occurrence.other_site, occurrence.detail);
  {
    const std::lock_guard lock(seen().mutex);
    if (const auto found = seen().reports.find(key); found != seen().reports.end()) {
      const Known& known = found->second;
      if (known.counts_repeats) ++known.logged->count;
      return !known.logged->is_suppressed;
    }
  }
  const Diagnosis diagnosis = diagnose();
  LoggedReport& logged = print_diagnosis(diagnosis);
  const std::lock_guard lock(seen().mutex);
  seen().reports.emplace(key, Known{&logged, diagnosis.counts_repeats});
  return !logged.is_suppressed;
}

}  // namespace foothill
