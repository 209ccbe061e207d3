// Order between a core's pipes, and between cores.
#pragma once

#include "ascendc/language/tensors.h"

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
// core.
template <int mode, pipe_t pipe>
FOOTHILL_INLINE void CrossCoreSetFlag(fhk::Whole id) {
  static_assert(mode >= 0 && mode <= 2);
  fhk::set_cross_core_flag(mode, id.value);
}
template <int mode = 0, pipe_t pipe = PIPE_S>
FOOTHILL_INLINE void CrossCoreWaitFlag(fhk::Whole id) {
  fhk::wait_cross_core_flag(id.value);
}

}  // namespace AscendC
