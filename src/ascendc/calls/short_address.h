#pragma once

#include "ascendc/core/core.h"

namespace foothill::ascendc {

// Takes an offset in the Unified Buffer, or an address from GetPhyAddr. A device's addresses fit in
// 32 bits, so authors may keep only that many.
inline Local locate_short_address(Core& core, uint64_t address) {
  const auto start = reinterpret_cast<uint64_t>(core.memory.data(0));
  const auto low = static_cast<uint32_t>(address);
  const bool is_offset = address - start >= kSpaceBytes && low < kSpaceBytes;
  return core.memory.locate(TPosition::VECCALC,
                            is_offset ? low : start + static_cast<uint32_t>(low - start));
}

}  // namespace foothill::ascendc
