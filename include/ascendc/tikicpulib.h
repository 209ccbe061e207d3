// For programs that call a kernel directly, with no runtime and no stream.
#pragma once

#include "ascendc/kernel_operator.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE };

namespace AscendC {

using ::KernelMode;

// Zeroed global memory. Prints an error and returns null if there is no room.
FOOTHILL_INLINE void* GmAlloc(size_t size) { return foothill::kernel::allocate_global(size); }
FOOTHILL_INLINE void GmFree(void* address) { foothill::kernel::free_global(address); }

// The cores for this thread's later ICPU_RUN_KF calls, unless the kernel declares a task type.
inline void SetKernelMode(KernelMode mode) {
  foothill::kernel::set_direct_task_type(mode == KernelMode::AIV_MODE   ? KERNEL_TYPE_AIV_ONLY
                                         : mode == KernelMode::AIC_MODE ? KERNEL_TYPE_AIC_ONLY
                                                                        : KERNEL_TYPE_MIX_AIC_1_2);
}

}  // namespace AscendC

#define ICPU_SET_TILING_KEY(key) ::foothill::kernel::set_direct_tiling_key(key)

// Runs every block, and returns when they have finished.
#define ICPU_RUN_KF(entry, block_dim, ...)                                       \
  ::foothill::kernel::direct_launcher(                                           \
      #entry, [&](auto... foothill_arguments) { entry(foothill_arguments...); }, \
      block_dim)(__VA_ARGS__)
