// The words that the device's compiler knows without a header.
#pragma once

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier)
// Foothill's build keeps these through the preprocessor, to find the kernels' entries and their
// task types. It also reads __cube__, __mix__, __noinline__ and [aicore], which no macro can give.
#ifndef __global__
#define __global__
#define __vector__
#ifndef __aicore__
#define __aicore__
#endif
#endif
#ifndef __host__
#define __host__
#endif
#ifndef __host_aicore__
#define __host_aicore__
#endif
#ifndef __forceinline__
#define __forceinline__ inline
#endif
#ifndef __force_inline__
#define __force_inline__ inline
#endif
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__

#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

// The build may also preprocess a file as for a cube core, and as the host sees it.
#ifndef FOOTHILL_HOST_PASS
#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 220
#endif
#if __CCE_AICORE__ == 220 && !defined(__NPU_ARCH__)
#define __NPU_ARCH__ 2201
#endif

#if __CCE_AICORE__ == 100
#define __DAV_C100__ 1
#elif __CCE_AICORE__ == 200
#define __DAV_M200__ 1
#elif __CCE_AICORE__ == 300
#define __DAV_M300__ 1
#elif __CCE_AICORE__ == 220 && defined(FOOTHILL_CUBE_PASS)
#define __DAV_C220_CUBE__ 1
#define __DAV_CUBE__ 1
#elif __CCE_AICORE__ == 220
#ifndef __DAV_C220_VEC__
#define __DAV_C220_VEC__ 1
#endif
#define __DAV_VEC__ 1
#elif __CCE_AICORE__ == 310 && defined(FOOTHILL_CUBE_PASS)
#define __DAV_C310__ 1
#define __DAV_C310_CUBE__ 1
#define __DAV_CUBE__ 1
#elif __CCE_AICORE__ == 310
#define __DAV_C310__ 1
#define __DAV_C310_VEC__ 1
#define __DAV_VEC__ 1
#endif
#endif
// NOLINTEND(bugprone-reserved-identifier)

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

// The typed layer is always inlined, so that a call into the library returns to the author's line.
#define FOOTHILL_INLINE __attribute__((always_inline, artificial)) inline

enum pipe_t : int { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };

enum event_t : int {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7
};

enum KernelMetaType : int {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
};
