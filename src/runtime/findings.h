// How an operator, or anything else outside src/check, takes part in checking mode:
//
//   if (is_checked(Check::kDeviceHazard) && is_hazard) report_finding(Check::kDeviceHazard, why);
//
// A task that throws Error::of_index is reported without either.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "base/checks.h"
#include "base/export.h"

namespace foothill {

constexpr uint64_t bit_of(Check check) {
  return uint64_t{1} << (static_cast<int>(check) - static_cast<int>(kFirstErrorOfCheckingMode));
}

// The bits of the checks that are running. Zero outside checking mode.
FOOTHILL_API extern std::atomic<uint64_t> running_checks;

// For the checks of checking mode.
inline bool is_checked(Check check) {
  return (running_checks.load(std::memory_order_relaxed) & bit_of(check)) != 0;
}

// From a plan function, or on a task's own thread. The report gets the name of the call and the
// place where the program made it. Lines of `message` after the first become notes.
FOOTHILL_API void report_finding(Check check, const std::string& message);

}  // namespace foothill
