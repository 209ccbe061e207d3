// Which core this is, what kinds of core the kernel runs on, and its workspace.
#pragma once

#include "ascendc/language/entry.h"
#include "ascendc/language/simulator.h"

namespace foothill::kernel {

// The running core's. The first two count a cube core and its vector cores as one block.
#pragma GCC visibility push(default)
extern __thread int64_t block_idx;
extern __thread int64_t block_num;
extern __thread int32_t g_coreType;
#pragma GCC visibility pop

// What the build makes of g_coreType for vector cores. Where no constant is needed it asks the
// core, since a cube core gets here from a function that the build does not know for an entry.
FOOTHILL_INLINE constexpr int32_t core_type() {
  return __builtin_is_constant_evaluated() ? AscendC::AIV : g_coreType;
}

}  // namespace foothill::kernel

// Macros would break authors' locals of these names.
using fhk::block_idx;
using fhk::block_num;
using fhk::g_coreType;

FOOTHILL_INLINE int64_t get_block_idx() { return block_idx; }
FOOTHILL_INLINE int64_t get_block_num() { return block_num; }

#define ASCEND_IS_AIV (::g_coreType == ::AscendC::AIV)
#define ASCEND_IS_AIC (::g_coreType == ::AscendC::AIC)

#define KERNEL_TASK_TYPE_DEFAULT(type) ::foothill::kernel::declare_task_type(type, true)
#define KERNEL_TASK_TYPE(key, type)                                                               \
  (::foothill::kernel::tiling_key() == (key) ? ::foothill::kernel::declare_task_type(type, false) \
                                             : void())

// Never null, and not for the kernel to touch.
FOOTHILL_INLINE uint8_t* GetSysWorkSpacePtr() { return fhk::system_workspace(); }

namespace AscendC {

using ::g_coreType;
using ::GetSysWorkSpacePtr;

FOOTHILL_INLINE int64_t GetBlockIdx() { return fhk::query(fhk::Query::kBlockIndex); }
FOOTHILL_INLINE int64_t GetBlockNum() { return fhk::query(fhk::Query::kBlockCount); }
FOOTHILL_INLINE int64_t GetSubBlockIdx() { return fhk::query(fhk::Query::kSubIndex); }
FOOTHILL_INLINE int64_t GetSubBlockNum() { return fhk::query(fhk::Query::kSubCount); }
FOOTHILL_INLINE int64_t GetTaskRation() { return fhk::query(fhk::Query::kSubCount); }

FOOTHILL_INLINE uint8_t* GetUserWorkspace(uint8_t* workspace) {
  return fhk::user_workspace(workspace);
}
FOOTHILL_INLINE void SetSysWorkspace(uint8_t* workspace) { fhk::set_system_workspace(workspace); }
FOOTHILL_INLINE void SetSysWorkspaceForce(uint8_t* workspace) { SetSysWorkspace(workspace); }

}  // namespace AscendC
