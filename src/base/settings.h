// The FOOTHILL_* variables, and ASCEND_RT_VISIBLE_DEVICES. See docs/settings.md.
#pragma once

#include <bitset>
#include <cstdint>
#include <iterator>
#include <string>
#include <vector>

#include "base/checks.h"
#include "base/chip.h"
#include "base/export.h"
#include "base/function_ref.h"
#include "base/machine.h"

namespace foothill {

constexpr int kMaxDevices = 16;

// One entry of FOOTHILL_FAIL.
struct PlannedFailure {
  std::string name;  // In lower case. Empty for a task of any name.
  bool is_task = false;
  uint64_t nth = 1;
  bool repeats = false;  // Every later one fails too.
  int code = 0;          // 0: the usual one for the call.

  bool operator==(const PlannedFailure&) const = default;
};

struct Settings {
  const Chip* chip = nullptr;             // Null: accept what any chip accepts.
  int threads = 0;                        // 0: as many as OpenMP would use.
  int devices = 1;                        // Those that are visible.
  std::vector<int> visible_devices = {};  // Their ids in the machine, if a variable picks them.
  uint64_t device_memory = 0;
  Simd simd = Simd::kScalar;
  std::bitset<std::size(kCheckNames)> checks_off = {};

  bool checking = false;
  bool checks_for_nan = false;
  bool asks_for_workspace = false;
  std::string suppression_file = {};  // These three are empty for none.
  std::string report_file = {};
  std::string trace_file = {};
  std::vector<PlannedFailure> failures = {};

  bool operator==(const Settings&) const = default;
};

// Fails, naming the valid values, if a variable is bad. `variable` returns null for one not set.
FOOTHILL_API Settings parse_settings(FunctionRef<const char*(const char*)> variable);

// Read from the environment on first use. A bad variable is also printed as an error.
FOOTHILL_API const Settings& settings();

// Reads the environment again. References to the old settings stay valid.
void reload_settings();

// The chip that queries describe.
FOOTHILL_API const Chip& reported_chip();

}  // namespace foothill
