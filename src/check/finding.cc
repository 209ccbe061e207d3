#include "check/finding.h"

#include <map>
#include <mutex>
#include <sstream>
#include <tuple>

#include "base/fork.h"
#include "check/frames.h"
#include "runtime/findings.h"

namespace foothill::check {
namespace {

constexpr size_t kMostCallers = 6;
constexpr size_t kMostCallersOfMention = 3;

using Key = std::tuple<Check, const CallSite*, const CallSite*, std::string>;

void forget_in_child();

struct Seen {
  ForkSafe<std::mutex> mutex{LockRank::kLeaf, {.in_child = forget_in_child}};
  std::map<Key, LoggedReport*> reports;
};

Seen& seen() {
  static Seen& instance = *new Seen;
  return instance;
}

void forget_in_child() { seen().reports.clear(); }

Stack stack_of(const char* role, const CallSite* site) {
  return site != nullptr ? Stack{role, site->call, frames_of(*site)} : Stack{role, "", {}};
}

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

void add_mention(Report& report, const Mention& mention) {
  Stack stack = stack_of(mention.role, mention.site);
  std::string& note = report.notes.emplace_back(mention.words);
  if (!stack.call.empty()) note += " by " + stack.call;
  if (!stack.frames.empty()) note += " at " + place_of(stack.frames[0]);
  add_callers(report, stack, kMostCallersOfMention, "  ");
  if (mention.site != nullptr) report.stacks.push_back(std::move(stack));
}

Report report_for(const Identity& identity, const Finding& finding) {
  const Stack where = stack_of("at", identity.site);
  const bool is_warning = identity.check >= kFirstWarningOfCheckingMode;
  Report report{finding.severity.value_or(is_warning ? Severity::kWarning : Severity::kError),
                std::string(name_of(identity.check)),
                "",
                {},
                {where}};
  if (!where.frames.empty()) report.message += place_of(where.frames[0]) + ": ";
  if (!where.call.empty()) report.message += where.call + ": ";
  std::istringstream lines(finding.message);
  std::string line;
  std::getline(lines, line);
  report.message += line;

  add_callers(report, where, kMostCallers, "");
  for (const Mention& mention : finding.mentions) add_mention(report, mention);
  while (std::getline(lines, line)) report.notes.push_back(line);
  if (!where.frames.empty() && where.frames[0].source.file.empty()) {
    report.notes.emplace_back("to see source lines, compile with -g and install binutils");
  }
  return report;
}

}  // namespace

Finding& Finding::about(const Allocation& allocation) {
  if (allocation.id == 0) return *this;
  const std::string home = allocation.is_reservation ? "reserved addresses"
                           : allocation.kind == MemoryKind::kDevice
                               ? text("device {}", allocation.device)
                               : "pinned host memory";
  mentions.push_back({"allocated", allocation.allocated_at,
                      text("the memory is {} bytes of {} at {}, allocated", allocation.size, home,
                           static_cast<void*>(allocation.address))});
  if (!allocation.is_live) mentions.push_back({"freed", allocation.freed_at, "it was freed"});
  return *this;
}

bool report(const Identity& identity, FunctionRef<Finding()> describe) {
  if (!is_checked(identity.check)) return false;
  const auto [low, high] = std::minmax(identity.site, identity.other_site, std::less<>());
  const Key key(identity.check, low, high, identity.argument);
  {
    const std::lock_guard lock(seen().mutex);
    if (const auto known = seen().reports.find(key); known != seen().reports.end()) {
      ++known->second->count;
      return !known->second->is_suppressed;
    }
  }
  const std::string one = lines_of(stack_of("", low));
  const std::string other = lines_of(stack_of("", high));
  LoggedReport& logged = print_once(text("{} {} {} {}", name_of(identity.check), identity.argument,
                                         std::min(one, other), std::max(one, other)),
                                    report_for(identity, describe()));
  const std::lock_guard lock(seen().mutex);
  seen().reports.emplace(key, &logged);
  return !logged.is_suppressed;
}

std::string describe_layout(const OperandUse& operand) {
  const View& view = operand.view;
  if (operand.is_plain_bytes) return "";
  std::string layout = text("{} {}", name_of(view.dtype), list_text(view.shape()));
  if (view.is_contiguous()) return layout;
  return text("{} with strides {}", layout, list_text({view.strides.data(), view.shape().size()}));
}

std::string describe(const OperandUse& operand, const Footprint& bytes) {
  std::vector<std::string> parts = {describe_layout(operand)};
  if (parts[0].empty()) parts.clear();
  parts.push_back(operand.home.id == 0
                      ? text("at {}", operand.address)
                      : text("{}bytes [{}, {})", bytes.is_one_run() ? "" : "among ",
                             bytes.extent().begin, bytes.extent().end));
  return text("{} ({})", operand.name, join(parts));
}

const char* verb_for(Usage use) {
  return use == Usage::kRead ? "reads" : use == Usage::kWrite ? "writes" : "updates";
}

}  // namespace foothill::check
