// What only Ascend 950 has. A kernel for another chip reads none of it, and is told why.
#pragma once

#include "ascendc/language/qualifiers.h"

#if __CCE_AICORE__ == 310

#include "ascendc/language/ascend950/register_arithmetic.h"
#include "ascendc/language/ascend950/register_copies.h"
#include "ascendc/language/ascend950/register_lanes.h"
#include "ascendc/language/ascend950/tensor_calls.h"
#include "ascendc/language/ascend950/thread_mathematics.h"
#include "ascendc/language/ascend950/thread_vectors.h"
#include "ascendc/language/ascend950/threads.h"

#elif defined(__CCE_AICORE__)

// NOLINTBEGIN(bugprone-reserved-identifier)
#define FOOTHILL_NEEDS_950 \
  _Pragma("GCC error \"only Ascend 950 has vector functions: build with --soc ascend950\"")
#ifndef __VEC_SCOPE__
#define __VEC_SCOPE__ FOOTHILL_NEEDS_950
#endif
#ifndef __simd_vf__
#define __simd_vf__ FOOTHILL_NEEDS_950
#endif
#ifndef __simt_vf__
#define __simt_vf__ FOOTHILL_NEEDS_950
#endif
// NOLINTEND(bugprone-reserved-identifier)

#endif
