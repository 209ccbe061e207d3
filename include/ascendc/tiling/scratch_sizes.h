// How much scratch the vector routines want. Foothill's use none, whatever their flags, so these
// give plain sizes that a kernel can allocate: a repeat at least, and the source's size at most.
// A device's routines will want more.
#pragma once

#include <algorithm>
#include <cstdint>

#include "graph/tensor.h"
#include "kernel_tiling/routine_tilings.h"
#include "tiling/platform/platform_ascendc.h"

namespace foothill::detail {

constexpr uint32_t kLeastScratch = 256;

// An unknown count is negative, and gets the least.
inline uint32_t most_scratch(int64_t count, uint32_t type_size) {
  const uint64_t bytes =
      std::clamp<int64_t>(count, 1, UINT32_MAX) * uint64_t{std::max(type_size, 1U)};
  return std::min<uint64_t>((bytes + kLeastScratch - 1) / kLeastScratch,
                            UINT32_MAX / kLeastScratch) *
         kLeastScratch;
}

inline bool give_scratch(int64_t count, uint32_t type_size, uint32_t& most, uint32_t& least) {
  most = most_scratch(count, type_size);
  least = kLeastScratch;
  return true;
}

inline uint32_t scratch_type_size(ge::DataType type) {
  const int size = ge::GetSizeByDataType(type);
  return size > 0 && size <= 16 ? size : 1;
}

}  // namespace foothill::detail

namespace AscendC {

// The rest is the parameters that come before the two results.
#define FOOTHILL_SCRATCH(function, count, type_size, ...)                        \
  inline bool function(__VA_ARGS__, uint32_t& maxValue, uint32_t& minValue) {    \
    return foothill::detail::give_scratch(count, type_size, maxValue, minValue); \
  }
#define FOOTHILL_SHAPED(function, ...) \
  FOOTHILL_SCRATCH(function, shape.GetShapeSize(), typeSize, __VA_ARGS__)
#define FOOTHILL_SHAPE const ge::Shape &shape, uint32_t typeSize
#define FOOTHILL_PLATFORM const platform_ascendc::PlatformAscendC&

// Scratch as a number of tensors of the source's size, and bytes beside those.
#define FOOTHILL_FACTOR(Name, ...)                                                    \
  inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__, uint32_t& maxLiveNodeCount, \
                                             uint32_t& extraBuf) {                    \
    maxLiveNodeCount = 1;                                                             \
    extraBuf = 0;                                                                     \
  }

#define FOOTHILL_EACH_ALONE(Name, type_size, ...)                                          \
  inline uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) {                                     \
    return foothill::detail::most_scratch(shape.GetShapeSize(), type_size);                \
  }                                                                                        \
  template <class... Arguments>                                                            \
  auto Get##Name##MinTmpSize(const Arguments&... arguments)                                \
      ->decltype(Get##Name##MaxTmpSize(arguments...)) {                                    \
    return std::min(Get##Name##MaxTmpSize(arguments...), foothill::detail::kLeastScratch); \
  }

#define FOOTHILL_USUAL(Name)                                                        \
  FOOTHILL_SHAPED(Get##Name##MaxMinTmpSize, FOOTHILL_SHAPE, bool /*isReuseSource*/) \
  FOOTHILL_FACTOR(Name, uint32_t /*typeSize*/)
#define FOOTHILL_WITHOUT_FLAG(Name)                         \
  FOOTHILL_SHAPED(Get##Name##MaxMinTmpSize, FOOTHILL_SHAPE) \
  FOOTHILL_FACTOR(Name, uint32_t /*typeSize*/)
#define FOOTHILL_WITH_PATTERN(Name)                                                   \
  FOOTHILL_SCRATCH(GetReduce##Name##MaxMinTmpSize, shape.GetShapeSize(),              \
                   foothill::detail::scratch_type_size(type), const ge::Shape& shape, \
                   ge::DataType type, ReducePattern, bool /*isSrcInnerPad*/,          \
                   bool /*isReuseSource*/)
#define FOOTHILL_ANTI_QUANT                                                  \
  const ge::Shape &shape, const ge::Shape & /*scale*/, bool /*isTranspose*/, \
      ge::DataType /*from*/, ge::DataType to

FOOTHILL_USUAL(Sin)
FOOTHILL_USUAL(Cos)
FOOTHILL_USUAL(Tan)
FOOTHILL_USUAL(Asin)
FOOTHILL_USUAL(Acos)
FOOTHILL_USUAL(Atan)
FOOTHILL_USUAL(Sinh)
FOOTHILL_USUAL(Cosh)
FOOTHILL_USUAL(Tanh)
FOOTHILL_USUAL(Asinh)
FOOTHILL_USUAL(Acosh)
FOOTHILL_USUAL(Atanh)
FOOTHILL_USUAL(Exp)
FOOTHILL_USUAL(Log)
FOOTHILL_USUAL(Log2)
FOOTHILL_USUAL(Log10)
FOOTHILL_USUAL(Erf)
FOOTHILL_USUAL(Erfc)
FOOTHILL_USUAL(Lgamma)
FOOTHILL_USUAL(Digamma)
FOOTHILL_USUAL(Floor)
FOOTHILL_USUAL(Ceil)
FOOTHILL_USUAL(Trunc)
FOOTHILL_USUAL(Round)
FOOTHILL_USUAL(Rint)
FOOTHILL_USUAL(Frac)
FOOTHILL_USUAL(Sign)
FOOTHILL_USUAL(Sigmoid)
FOOTHILL_USUAL(Fmod)
FOOTHILL_USUAL(Hypot)
FOOTHILL_USUAL(Xor)
FOOTHILL_USUAL(Axpy)
FOOTHILL_USUAL(Clamp)
FOOTHILL_USUAL(GeGLU)
FOOTHILL_USUAL(ReGlu)
FOOTHILL_USUAL(SwiGLU)
FOOTHILL_USUAL(DropOut)
FOOTHILL_USUAL(ReduceXorSum)

FOOTHILL_WITHOUT_FLAG(Gelu)
FOOTHILL_WITHOUT_FLAG(AscendQuant)
FOOTHILL_WITHOUT_FLAG(AscendDequant)

FOOTHILL_WITH_PATTERN(Sum)
FOOTHILL_WITH_PATTERN(Max)
FOOTHILL_WITH_PATTERN(Min)
FOOTHILL_WITH_PATTERN(Mean)
FOOTHILL_WITH_PATTERN(Prod)
FOOTHILL_WITH_PATTERN(Any)
FOOTHILL_WITH_PATTERN(All)

FOOTHILL_SHAPED(GetSiluTmpSize, FOOTHILL_SHAPE, bool /*isReuseSource*/)
FOOTHILL_SHAPED(GetSwishTmpSize, FOOTHILL_SHAPE, bool /*isReuseSource*/)
FOOTHILL_SHAPED(GetRoundMaxMinTmpSize, FOOTHILL_PLATFORM, FOOTHILL_SHAPE, bool /*isReuseSource*/)
FOOTHILL_SHAPED(GetCumSumMaxMinTmpSize, FOOTHILL_SHAPE, bool /*isLastAxis*/, bool /*isReuseSource*/)
FOOTHILL_SHAPED(GetBroadCastMaxMinTmpSize, FOOTHILL_PLATFORM, const ge::Shape& /*source*/,
                FOOTHILL_SHAPE, bool /*isReuseSource*/)
FOOTHILL_SCRATCH(GetPowerMaxMinTmpSize, std::max(base.GetShapeSize(), exponent.GetShapeSize()),
                 typeSize, const ge::Shape& base, const ge::Shape& exponent, bool /*typeIsInt*/,
                 uint32_t typeSize, bool /*isReuseSource*/)
FOOTHILL_SCRATCH(GetSumMaxMinTmpSize, n, typeSize, uint32_t n, uint32_t typeSize,
                 bool /*isReuseSource*/)
FOOTHILL_SCRATCH(GetMeanMaxMinTmpSize, n, std::max(typeSize, accTypeSize), uint32_t n,
                 uint32_t typeSize, uint32_t accTypeSize, bool /*isReuseSource*/)
FOOTHILL_SCRATCH(GetAscendAntiQuantMaxMinTmpSize, shape.GetShapeSize(),
                 foothill::detail::scratch_type_size(to), FOOTHILL_ANTI_QUANT)

FOOTHILL_FACTOR(Round, FOOTHILL_PLATFORM, uint32_t /*typeSize*/)
FOOTHILL_FACTOR(Mean, uint32_t /*typeSize*/)
FOOTHILL_FACTOR(Power, bool /*baseIsTensor*/, bool /*expIsTensor*/, bool /*typeIsInt*/,
                uint32_t /*typeSize*/)

FOOTHILL_EACH_ALONE(Gelu, typeSize, FOOTHILL_SHAPE)
FOOTHILL_EACH_ALONE(DropOut, typeSize, FOOTHILL_SHAPE, bool /*isReuseSource*/)
FOOTHILL_EACH_ALONE(AscendAntiQuant, foothill::detail::scratch_type_size(to), FOOTHILL_ANTI_QUANT)

inline bool GetSwiGLUMaxMinTmpSize(FOOTHILL_SHAPE, uint32_t& maxValue, uint32_t& minValue,
                                   bool isReuseSource) {
  return GetSwiGLUMaxMinTmpSize(shape, typeSize, isReuseSource, maxValue, minValue);
}

inline bool GetArithProgressionMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) {
  return foothill::detail::give_scratch(0, 0, maxValue, minValue);
}

#undef FOOTHILL_SCRATCH
#undef FOOTHILL_SHAPED
#undef FOOTHILL_SHAPE
#undef FOOTHILL_PLATFORM
#undef FOOTHILL_FACTOR
#undef FOOTHILL_EACH_ALONE
#undef FOOTHILL_USUAL
#undef FOOTHILL_WITHOUT_FLAG
#undef FOOTHILL_WITH_PATTERN
#undef FOOTHILL_ANTI_QUANT

}  // namespace AscendC
