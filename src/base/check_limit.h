#pragma once

#include <string>

#include "base/report.h"

namespace foothill {

// Says that a checker has gone past one of the limits in docs/limits.md, and so may miss a bug.
// Each message is printed once. Any thread may call it.
inline void warn_of_check_limit(const std::string& message) {
  print_report({Severity::kWarning, "check-limit", message});
}

}  // namespace foothill
