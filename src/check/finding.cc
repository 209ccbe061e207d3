#include "check/finding.h"

#include <algorithm>

#include "base/diagnosis.h"
#include "base/frames.h"
#include "runtime/findings.h"

namespace foothill::check {
namespace {

Diagnosis diagnosis_of(const Identity& identity, const Finding& finding) {
  const bool is_warning = identity.check >= kFirstWarningOfCheckingMode;
  const size_t end_of_line = finding.message.find('\n');
  Diagnosis diagnosis{finding.severity.value_or(is_warning ? Severity::kWarning : Severity::kError),
                      identity.check, stack_of("at", identity.site),
                      finding.message.substr(0, end_of_line)};
  for (const Mention& mention : finding.mentions) {
    diagnosis.other_places.push_back({mention.words, stack_of(mention.role, mention.site)});
  }
  std::vector<std::string> advice;
  if (end_of_line != std::string::npos) advice.push_back(finding.message.substr(end_of_line + 1));
  if (!diagnosis.where.frames.empty() && diagnosis.where.frames[0].source.file.empty()) {
    advice.emplace_back("to see source lines, compile with -g and install binutils");
  }
  diagnosis.advice = join(advice, "\n");

  const std::string one = lines_of(diagnosis.where);
  const std::string other = lines_of(stack_of("", identity.other_site));
  diagnosis.identity =
      text("{} {} {}", identity.argument, std::min(one, other), std::max(one, other));
  return diagnosis;
}

}  // namespace

Finding& Finding::about(const Allocation& allocation) {
  if (allocation.id == 0) return *this;
  if (allocation.region && allocation.is_live) {
    mentions.push_back({"allocated", allocation.region->allocated_at,
                        text("the tensor's memory is on device {}, allocated", allocation.device)});
    return *this;
  }
  if (allocation.is_registered) {
    mentions.push_back({"allocated", allocation.allocated_at,
                        text("the memory is {} bytes of the host's at {}, registered",
                             allocation.size, static_cast<void*>(allocation.address))});
    return *this;
  }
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
  return print_diagnosis_once({identity.check, low, high, identity.argument},
                              [&] { return diagnosis_of(identity, describe()); });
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
                             bytes.extent().begin - operand.origin(),
                             bytes.extent().end - operand.origin()));
  return text("{} ({})", operand.name, join(parts));
}

const char* verb_for(Usage use) {
  return use == Usage::kRead ? "reads" : use == Usage::kWrite ? "writes" : "updates";
}

}  // namespace foothill::check
