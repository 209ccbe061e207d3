#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/report.h"

namespace foothill::test {

using Counts = std::map<std::string, uint64_t>;

// How often each kind has been found in this process, suppressed or not.
inline Counts reports_so_far() {
  Counts counts;
  with_logged_reports([&](std::span<const LoggedReport* const> all) {
    for (const LoggedReport* logged : all) counts[logged->report.kind] += logged->count;
  });
  return counts;
}

}  // namespace foothill::test
