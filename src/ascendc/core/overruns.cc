#include "ascendc/core/overruns.h"

#include <algorithm>

#include "ascendc/core/cluster.h"

namespace foothill::ascendc {
namespace {

constexpr size_t kMostOtherTails = 8;

}  // namespace

Overruns::Access Overruns::access_by(const Core& core, Description description) {
  return {core.number, core.call, stack_from(core.call.site), std::move(description)};
}

OriginId Overruns::note_read(Core& core, Check check, const char* operand,
                             Description description) {
  const OriginId origin =
      core.cluster.origins.id_of({"outside a tensor, read at", core.call.site, operand});
  if (is_on(check) && !reads_.contains(origin))
    reads_.emplace(origin, Read{access_by(core, std::move(description)), check});
  return origin;
}

void Overruns::note_tail(Core& core, Use use, Description description) {
  if (std::ranges::count(tails_, core.call, &Access::call) > 0) return;
  const bool leads = use == Use::kWrite && !std::exchange(has_written_tail_, true);
  tails_.insert(leads ? tails_.begin() : tails_.end(), access_by(core, std::move(description)));
}

void Overruns::note_scalar_use(const Core& core, OriginId origin) {
  const auto read = reads_.find(origin);
  if (read != reads_.end() && read->second.scalar_use.site == nullptr)
    read->second.scalar_use = core.call;
}

void Overruns::report(Severity severity, Check check, const Access& access, Describe notes) {
  cluster_.report(
      severity, check, access.core, access.call, [&] { return access.description() + notes(); },
      access.stack);
}

bool Overruns::report_in_output(OriginId origin, Describe stored) {
  const auto found = reads_.find(origin);
  if (found == reads_.end()) return false;
  Read& read = found->second;
  read.is_reported = true;
  report(Severity::kError, read.check, read.access,
         [&] { return "\nwhat it finds outside ends up in " + stored(); });
  return true;
}

// A ragged length makes every copy of the last tile overrun, so they share one report.
void Overruns::report_tails() {
  report(Severity::kWarning, Check::kGmTail, tails_[0], [&] {
    std::vector<std::string> calls;
    for (const Access& tail : tails_) {
      const std::string call = describe(tail.call);
      if (calls.size() <= kMostOtherTails && std::ranges::count(calls, call) == 0)
        calls.push_back(call);
    }
    calls.erase(calls.begin());
    return "\nonly padding makes that safe: DataCopyPad copies an exact number of bytes" +
           (calls.empty() ? "" : "\nthe same goes for " + join(calls));
  });
}

void Overruns::report_rest(bool was_stopped) {
  for (const auto& entry : reads_) {
    const Read& read = entry.second;
    if (read.is_reported) continue;
    if (read.scalar_use.site != nullptr) {
      report(Severity::kWarning, read.check, read.access, [&] {
        return text("\n{} reads what it finds outside, and scalar arithmetic is not followed",
                    describe(read.scalar_use));
      });
    } else if (read.check == Check::kGmBounds) {
      report(Severity::kWarning, read.check, read.access, [&] {
        return was_stopped ? ""
                           : "\nwhat it finds outside reaches no output, but a device may fault at "
                             "that address";
      });
    }
  }
  if (!tails_.empty()) report_tails();
}

}  // namespace foothill::ascendc
