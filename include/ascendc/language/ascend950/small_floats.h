// The 950's floating-point types of 8 and 4 bits. They are for storage: only Cast converts them.
#pragma once

#include "ascendc/language/operands.h"

#define FOOTHILL_SMALL_FLOAT(name, type, bits)                                                \
  struct name {                                                                               \
    uint8_t data;                                                                             \
  };                                                                                          \
  template <>                                                                                 \
  inline constexpr fhk::Element foothill::kernel::kElementOf<name> = {fhk::Type::type, bits}; \
  namespace AscendC {                                                                         \
  using ::name;                                                                               \
  }

FOOTHILL_SMALL_FLOAT(fp8_e4m3fn_t, kFloat8E4M3, 8)
FOOTHILL_SMALL_FLOAT(fp8_e5m2_t, kFloat8E5M2, 8)
FOOTHILL_SMALL_FLOAT(fp8_e8m0_t, kFloat8E8M0, 8)
FOOTHILL_SMALL_FLOAT(hifloat8_t, kHiFloat8, 8)
// As with int4b_t, a byte holds two, and counts and indices are of single values.
FOOTHILL_SMALL_FLOAT(fp4x2_e2m1_t, kFloat4E2M1, 4)
FOOTHILL_SMALL_FLOAT(fp4x2_e1m2_t, kFloat4E1M2, 4)

#undef FOOTHILL_SMALL_FLOAT

using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;
using int4x2_t = int4b_t;
