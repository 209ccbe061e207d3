// Order between a core's pipes, and between cores.
#pragma once

#include "ascendc/language/flag_calls.h"
#include "ascendc/language/tensors.h"

FOOTHILL_INLINE void dsb(mem_dsb_t memory) { fhk::finish_accesses("dsb", memory); }

// Bit 0 of `word` is 1, the mode of CrossCoreSetFlag is at bit 4, and the id at bit 8.
FOOTHILL_INLINE void ffts_cross_core_sync(pipe_t pipe, fhk::Whole word) {
  fhk::set_packed_flag(pipe, word.value);
}
FOOTHILL_INLINE void wait_flag_dev(fhk::Whole id) {
  fhk::take_cross_core_flag("wait_flag_dev", id.value);
}

FOOTHILL_INLINE void pipe_barrier(pipe_t pipe) { fhk::finish_pipe(pipe); }

FOOTHILL_INLINE void set_flag(pipe_t from, pipe_t to, fhk::Whole id) {
  fhk::set_event(from, to, id.value);
}
FOOTHILL_INLINE void wait_flag(pipe_t from, pipe_t to, fhk::Whole id) {
  fhk::wait_event(from, to, id.value);
}

namespace AscendC {

template <pipe_t pipe>
FOOTHILL_INLINE void PipeBarrier() {
  fhk::finish_pipe(pipe);
}

enum class MemDsbT : uint8_t { ALL = DSB_ALL, DDR = DSB_DDR, UB = DSB_UB };

template <MemDsbT memory>
FOOTHILL_INLINE void DataSyncBarrier() {
  fhk::finish_accesses("DataSyncBarrier", static_cast<mem_dsb_t>(memory));
}

template <HardEvent event>
FOOTHILL_INLINE void SetFlag(fhk::Whole id) {
  fhk::set_event(static_cast<int>(event) >> 4, static_cast<int>(event) & 0xF, id.value);
}
template <HardEvent event>
FOOTHILL_INLINE void WaitFlag(fhk::Whole id) {
  fhk::wait_event(static_cast<int>(event) >> 4, static_cast<int>(event) & 0xF, id.value);
}

template <bool isAIVOnly = true>
FOOTHILL_INLINE void SyncAll() {
  fhk::sync_all(isAIVOnly);
}

// `flags` is 32 zeroed bytes for each core. The first `usedCores` take part, and 0 means all.
template <bool isAIVOnly = true>
FOOTHILL_INLINE void SyncAll(const GlobalTensor<int32_t>& flags,
                             const LocalTensor<int32_t>& scratch, fhk::Whole usedCores = 0) {
  fhk::sync_through_memory(fhk::place_of(flags), fhk::local_of(scratch), usedCores.value,
                           isAIVOnly);
}

// In both, `blockIdx` is the core that sets.
template <bool isAIVOnly = true>
FOOTHILL_INLINE void IBSet(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& scratch,
                           fhk::Whole blockIdx, fhk::Whole eventId) {
  fhk::signal_between_cores(true, fhk::place_of(flags), fhk::local_of(scratch), blockIdx.value,
                            eventId.value);
}
template <bool isAIVOnly = true>
FOOTHILL_INLINE void IBWait(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& scratch,
                            fhk::Whole blockIdx, fhk::Whole eventId) {
  fhk::signal_between_cores(false, fhk::place_of(flags), fhk::local_of(scratch), blockIdx.value,
                            eventId.value);
}

// Mode 0 links all cores of one kind, 1 the vector cores of a block, and 2 those with its cube
// core. The 950's mode 4 links a cube core with one vector core.
template <int mode, pipe_t pipe>
FOOTHILL_INLINE void CrossCoreSetFlag(fhk::Whole id) {
  static_assert((mode >= 0 && mode <= 2) || mode == 4);
  fhk::raise_cross_core_flag(pipe, mode, id.value);
}
template <int mode = 0, pipe_t pipe = PIPE_S>
FOOTHILL_INLINE void CrossCoreWaitFlag(fhk::Whole id) {
  fhk::take_cross_core_flag("CrossCoreWaitFlag", id.value);
}

}  // namespace AscendC
