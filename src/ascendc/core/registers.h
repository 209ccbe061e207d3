// Small things that one call leaves in a core for a later one.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ascendc/language/addresses.h"

namespace foothill::ascendc {

struct CoreRegisters {
  std::optional<uint64_t> pad_value;
  kernel::Atomic atomic_operation = kernel::Atomic::kAdd;  // The mode once a type turns it on.
  std::array<int64_t, 4> merged{};         // The records that the last merge took from each run.
  std::vector<AscendC::ShapeInfo> shapes;  // Those that tensors carry.
  int64_t ticks = 0;
};

}  // namespace foothill::ascendc
