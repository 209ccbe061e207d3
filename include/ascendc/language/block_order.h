// Making the blocks take turns, so that atomic sums are added in the same order every time.
#pragma once

#include "ascendc/language/copies.h"
#include "ascendc/language/cores.h"
#include "ascendc/language/synchronisation.h"

namespace AscendC {

// `flags` is 32 bytes for each block.
FOOTHILL_INLINE void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& flags,
                                                   const LocalTensor<int32_t>& /*scratch*/) {
  InitGlobalMemory(flags[GetBlockIdx() * B32_DATA_NUM_PER_BLOCK], B32_DATA_NUM_PER_BLOCK, 0);
  SyncAll();
}

FOOTHILL_INLINE void WaitPreBlock(const GlobalTensor<int32_t>& flags,
                                  const LocalTensor<int32_t>& scratch) {
  if (GetBlockIdx() > 0) IBWait(flags, scratch, GetBlockIdx() - 1, 0);
}

FOOTHILL_INLINE void NotifyNextBlock(const GlobalTensor<int32_t>& flags,
                                     const LocalTensor<int32_t>& scratch) {
  IBSet(flags, scratch, GetBlockIdx(), 0);
}

}  // namespace AscendC
