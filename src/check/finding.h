// How a check reports. Repeats are folded before any text is made. Any thread may call these.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/call_site.h"
#include "base/checks.h"
#include "base/function_ref.h"
#include "base/report.h"
#include "base/text.h"
#include "runtime/submission.h"

namespace foothill::check {

// Another place in the program. It is printed as "<words> by <call> at <line>".
struct Mention {
  const char* role;  // As Stack has it.
  const CallSite* site;
  std::string words;
};

struct Finding {
  std::string message;  // Lines after the first become the last notes.
  std::vector<Mention> mentions = {};
  std::optional<Severity> severity = {};  // If not the check's usual one.

  // Says where the memory was allocated and freed.
  Finding& about(const Allocation& allocation);
};

// What makes two findings one. The two sites may come in either order.
struct Identity {
  Check check;
  const CallSite* site;
  std::string_view argument = {};
  const CallSite* other_site = nullptr;
};

// Returns false if the check is off or the finding is suppressed.
bool report(const Identity& identity, FunctionRef<Finding()> describe);

// "self (FLOAT [4, 2], bytes [0, 32))"
std::string describe(const OperandUse& operand, const Footprint& bytes);
inline std::string describe(const OperandUse& operand) {
  return describe(operand, operand.bound.bytes);
}

// "FLOAT [4, 2]", with the strides unless it is contiguous. Empty for plain bytes.
std::string describe_layout(const OperandUse& operand);

// "reads", "writes" or "updates"
const char* verb_for(Usage use);

}  // namespace foothill::check
