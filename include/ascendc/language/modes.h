// The language's enumerations and constants.
#pragma once

#include "ascendc/language/qualifiers.h"

namespace AscendC {

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr int32_t B16_BYTE_SIZE = 2;
constexpr int32_t B32_BYTE_SIZE = 4;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint64_t FULL_MASK = ~uint64_t{0};
constexpr uint64_t MASK_PLACEHOLDER = 0;

constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

enum class TPosition : int32_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  TSCM,
  C1,
  C2,
  C2PIPE2GM,
  LCM = VECCALC,
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

// The first pipe is in the high four bits, and the pipe that waits for it in the low four.
#define FOOTHILL_EVENT(from, to) from##_##to = PIPE_##from << 4 | PIPE_##to
enum class HardEvent : uint8_t {
  FOOTHILL_EVENT(MTE2, V),
  FOOTHILL_EVENT(V, MTE3),
  FOOTHILL_EVENT(MTE2, S),
  FOOTHILL_EVENT(MTE3, MTE2),
  FOOTHILL_EVENT(V, S),
  FOOTHILL_EVENT(S, MTE3),
  FOOTHILL_EVENT(MTE3, V),
  FOOTHILL_EVENT(V, MTE2),
  FOOTHILL_EVENT(S, V),
  FOOTHILL_EVENT(MTE3, S),
  FOOTHILL_EVENT(MTE2, MTE3),
  FOOTHILL_EVENT(S, MTE2),
  FOOTHILL_EVENT(MTE2, MTE1),
  FOOTHILL_EVENT(MTE1, MTE2),
  FOOTHILL_EVENT(MTE1, M),
  FOOTHILL_EVENT(M, MTE1),
  FOOTHILL_EVENT(M, FIX),
  FOOTHILL_EVENT(FIX, M),
  FOOTHILL_EVENT(M, V),
  FOOTHILL_EVENT(V, M),
  FOOTHILL_EVENT(V, V),
  FOOTHILL_EVENT(MTE3, MTE1),
  FOOTHILL_EVENT(MTE1, MTE3),
  FOOTHILL_EVENT(MTE1, V),
  FOOTHILL_EVENT(V, MTE1),
  FOOTHILL_EVENT(MTE2, M),
  FOOTHILL_EVENT(M, MTE2),
  FOOTHILL_EVENT(MTE2, FIX),
  FOOTHILL_EVENT(FIX, MTE2),
  FOOTHILL_EVENT(MTE3, FIX),
  FOOTHILL_EVENT(FIX, MTE3),
  FOOTHILL_EVENT(MTE1, FIX),
  FOOTHILL_EVENT(FIX, MTE1),
  FOOTHILL_EVENT(V, FIX),
  FOOTHILL_EVENT(FIX, V),
  FOOTHILL_EVENT(FIX, FIX),
  FOOTHILL_EVENT(FIX, S),
  FOOTHILL_EVENT(M, S),
};
#undef FOOTHILL_EVENT

enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  UNKNOWN  // In a CastTrait, for a cast that need not round.
};

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class PaddingMode : uint8_t { Normal, Compact };

enum class ReduceOrder : uint8_t {
  ORDER_VALUE_INDEX,
  ORDER_INDEX_VALUE,
  ORDER_ONLY_VALUE,
  ORDER_ONLY_INDEX
};

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_PERSISTENT };

enum class CubeFormat : uint8_t { ND, NZ, ND_ALIGN, VECTOR };

}  // namespace AscendC
