// The bytes of scratch that a kernel's Concat and Sort are thought to need, for `count` values.
#pragma once

#include <cstdint>

#include "tiling/platform/platform_ascendc.h"

namespace foothill::detail {

// Chips that have no Sort32 sort proposals of eight elements.
inline bool sorts_proposals(const platform_ascendc::PlatformAscendC& platform) {
  const platform_ascendc::SocVersion chip = platform.GetSocVersion();
  return chip == platform_ascendc::SocVersion::ASCEND910 ||
         chip == platform_ascendc::SocVersion::ASCEND310P;
}

}  // namespace foothill::detail

namespace AscendC {

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count,
                                 uint32_t element_bytes) {
  return foothill::detail::sorts_proposals(platform) ? count * 8 * element_bytes : 0;
}

inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count,
                               uint32_t element_bytes) {
  return count * 8 * (foothill::detail::sorts_proposals(platform) ? element_bytes : 1);
}

}  // namespace AscendC
