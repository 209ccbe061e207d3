// What the program still holds at aclFinalize, as one warning.
#include <algorithm>
#include <map>

#include "base/frames.h"
#include "check/finding.h"
#include "check/handle_history.h"
#include "check/observers.h"
#include "check/report_log.h"

namespace foothill::check {
namespace {

constexpr size_t kMostPlaces = 12;

// What was made at one place.
struct Leak {
  const CallSite* site = nullptr;
  const char* noun = nullptr;  // Null for memory.
  size_t count = 0;
  size_t bytes = 0;
};

std::string counted(size_t count, const std::string& noun) {
  return text("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Finding finding_for(std::vector<Leak> leaks) {
  std::ranges::stable_sort(leaks, std::greater(),
                           [](const Leak& leak) { return std::pair(leak.bytes, leak.count); });
  Finding finding;
  Leak memory;
  size_t handles = 0;
  for (const Leak& leak : leaks) {
    (leak.noun != nullptr ? handles : memory.count) += leak.count;
    memory.bytes += leak.bytes;
    if (finding.mentions.size() == kMostPlaces) continue;
    finding.mentions.push_back(
        leak.noun != nullptr
            ? Mention{"created", leak.site, counted(leak.count, leak.noun) + ", made"}
            : Mention{"allocated", leak.site,
                      text("{} bytes in {}, made", leak.bytes, counted(leak.count, "allocation"))});
  }
  std::vector<std::string> parts;
  if (memory.count > 0)
    parts.push_back(text("{} bytes in {}", memory.bytes, counted(memory.count, "allocation")));
  if (handles > 0) parts.push_back(counted(handles, "handle"));
  finding.message = "the program still holds " + join(parts, ", and ");
  if (leaks.size() > kMostPlaces) {
    finding.message +=
        text("\nand more from {}", counted(leaks.size() - kMostPlaces, "other place"));
  }
  return finding;
}

// Each place can be suppressed by itself.
std::vector<Leak> by_source_line(const std::map<const CallSite*, Leak>& by_site) {
  std::map<std::string, Leak> by_line;
  for (const auto& [site, leak] : by_site) {
    if (is_called_by_torch_npu(*site)) continue;  // A Python program cannot free its caches.
    const Stack stack = stack_of("", site);
    if (is_suppressed({Severity::kWarning, std::string(name_of(Check::kLeak)), "", {}, {stack}}))
      continue;
    Leak& total = by_line[lines_of(stack)];
    total = {site, leak.noun, total.count + leak.count, total.bytes + leak.bytes};
  }
  std::vector<Leak> leaks;
  leaks.reserve(by_line.size());
  for (const auto& [lines, leak] : by_line) leaks.push_back(leak);
  return leaks;
}

class LeakCheck : public Observer {
  // A later aclFinalize reports only what is new.
  void on_finalize() override {
    std::map<const CallSite*, Leak> by_site;
    const std::lock_guard lock(checks_mutex());
    const uint64_t reported_until = latest_allocation_;
    for (const Allocation& held : live_allocations()) {
      if (held.allocated_at == nullptr || held.id <= reported_until) continue;
      ++by_site[held.allocated_at].count;
      by_site[held.allocated_at].bytes += held.is_reservation ? 0 : held.size;
      latest_allocation_ = std::max(latest_allocation_, held.id);
    }
    for (auto& [handle, record] : live_handles()) {
      if (!std::exchange(record.is_clients, false)) continue;
      ++by_site[record.made_at].count;
      by_site[record.made_at].noun = record.noun;
    }
    const std::vector<Leak> leaks = by_source_line(by_site);
    if (!leaks.empty())
      report({Check::kLeak, current_call_site()}, [&] { return finding_for(leaks); });
  }

  uint64_t latest_allocation_ = 0;
};

}  // namespace

Observer& leak_check() {
  static Observer& instance = *new LeakCheck;
  return instance;
}

}  // namespace foothill::check
