// torch_npu asks for a plan by a key of its own. A hit spares it the descriptors and phase one. On
// the thread that makes a call, it goes through these steps:
//
//   CanUsePTACache(name), InitPTACacheThreadLocal(), AddTensorAddrToCachedList for each tensor,
//   SetPTAHashKey(key), PTAGetExecCache(key), after a miss phase one, UnInitPTACacheThreadLocal()
#pragma once

#include "base/settings.h"
#include "opbase/executor.h"

namespace foothill {

// For the end of phase one. Keeps the plan under the key that this thread has just asked for in
// vain.
void finish_keyed_call(const Executor& planned, const Settings& chosen);

// For a phase one that has failed. torch_npu then raises, and never ends the call.
void abandon_keyed_call();

}  // namespace foothill
