// The host's side of the routines that take a tiling struct. docs/ascendc/routines.md describes it.
//
// A function that cannot use its arguments logs the reason as an error, clears its results, and
// returns false or 0 if it returns anything. A flag without a name would change only how a device
// cuts up the work.
#pragma once

#include <cstdint>

#include "graph/tensor.h"
#include "kernel_tiling/routine_tilings.h"
#include "tiling/platform/platform_ascendc.h"

// A directive leaves the author free to define tiling data with one of these names.
namespace optiling {
using namespace AscendC::tiling;
}

#pragma GCC visibility push(default)
namespace AscendC {

// The least scratch, in bytes, is for one row at a time, and the most for all of them.

uint32_t GetSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool = false);
uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t typeSize, bool = false);
void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t workspaceBytes,
                       tiling::SoftMaxTiling& result);
void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t workspaceBytes,
                          tiling::LogSoftMaxTiling& result);
void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t maxSumTypeSize,
                              uint32_t workspaceBytes, tiling::SoftMaxTiling& result, bool = false,
                              bool = false, bool = false);

inline void SoftMaxFlashTilingFunc(const ge::Shape& shape, uint32_t typeSize,
                                   uint32_t workspaceBytes, tiling::SoftMaxTiling& result,
                                   bool = false) {
  SoftMaxTilingFunc(shape, typeSize, workspaceBytes, result);
}
inline void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t typeSize,
                                  uint32_t workspaceBytes, tiling::SoftMaxTiling& result,
                                  bool = false) {
  SoftMaxTilingFunc(shape, typeSize, workspaceBytes, result);
}
inline bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& made, uint32_t /*typeSize*/ = 2) {
  return made.splitM % 8 == 0 && made.tailM % 8 == 0 && made.splitK % 64 == 0 && made.splitK < 2048;
}

// The rest of the family needs what SoftMax does.
#define FOOTHILL_LIKE_SOFTMAX(Name, ...)                                                      \
  inline uint32_t Get##Name##MinTmpSize(const ge::Shape& shape, uint32_t size, __VA_ARGS__) { \
    return GetSoftMaxMinTmpSize(shape, size);                                                 \
  }                                                                                           \
  inline uint32_t Get##Name##MaxTmpSize(const ge::Shape& shape, uint32_t size, __VA_ARGS__) { \
    return GetSoftMaxMaxTmpSize(shape, size);                                                 \
  }
FOOTHILL_LIKE_SOFTMAX(LogSoftMax, bool)
FOOTHILL_LIKE_SOFTMAX(SoftMaxFlash, bool, bool)
FOOTHILL_LIKE_SOFTMAX(SoftMaxFlashV2, uint32_t /*maxSumTypeSize*/, bool, bool = false, bool = false)
FOOTHILL_LIKE_SOFTMAX(SoftMaxGrad, bool, bool)
#undef FOOTHILL_LIKE_SOFTMAX

// A shape is {B, S, H}, or {B, S, H with its padding, H}.
void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t& most,
                               uint32_t& least);
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t workspaceBytes, uint32_t typeSize,
                              bool, tiling::LayerNormTiling& result);
void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t workspaceBytes,
                                  uint32_t typeSize, bool, tiling::LayerNormGradTiling& result);
void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t workspaceBytes,
                                      uint32_t typeSize, bool,
                                      tiling::LayerNormGradBetaTiling& result);
inline constexpr auto& GetLayerNormGradMaxMinTmpSize = GetLayerNormMaxMinTmpSize;
inline constexpr auto& GetLayerNormGradBetaMaxMinTmpSize = GetLayerNormMaxMinTmpSize;
inline constexpr auto& GetLayerNormNDTillingInfo = GetLayerNormNDTilingInfo;

// For the form that gives rstd, and for Normalize, a shape is {A, R}.
void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, bool, bool,
                               uint32_t& most, uint32_t& least);
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t workspaceBytes, uint32_t typeSize,
                              bool, bool, tiling::LayerNormSeparateTiling& result);
void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t gammaTypeSize, uint32_t typeSize,
                               bool, bool, bool, uint32_t& most, uint32_t& least);

// A shape is {B, S, H}, with its padding. `original` is without it.
bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most,
                             uint32_t& least, bool = false);
bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original,
                          uint32_t workspaceBytes, uint32_t typeSize, tiling::RmsNormTiling& result,
                          bool = false);
bool GetDeepNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, bool, uint32_t& most,
                              uint32_t& least);
bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original,
                           uint32_t workspaceBytes, uint32_t typeSize, bool, bool,
                           tiling::DeepNormTiling& result);
bool GetBatchNormMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& original, uint32_t typeSize,
                               bool, uint32_t& most, uint32_t& least, bool = false);
bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original,
                              uint32_t workspaceBytes, uint32_t typeSize, bool,
                              tiling::BatchNormTiling& result, bool = false);

// A shape is {N, C, H, W}.
void GetGroupNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t groups,
                               uint32_t& most, uint32_t& least);
void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t workspaceBytes, uint32_t typeSize,
                              bool, uint32_t groups, tiling::GroupNormTiling& result);

bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, int32_t inner,
                          int32_t outter, bool, bool, TopKMode mode, bool, uint32_t typeSize,
                          uint32_t& most, uint32_t& least);
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner,
                    int32_t outter, int32_t k, uint32_t typeSize, bool, TopKMode mode, bool,
                    tiling::TopkTiling& result);

void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most,
                         uint32_t& least);
void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t workspaceBytes,
                   uint32_t typeSize, tiling::PadTiling& result);
void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform,
                           const ge::Shape& shape, uint32_t typeSize, uint32_t& most,
                           uint32_t& least);
void UnPadTilingFunc(const ge::Shape& shape, uint32_t workspaceBytes, uint32_t typeSize,
                     tiling::UnPadTiling& result);

// `type` is a TransposeType's number. A shape is {B, N, S, H / N}, or for type 7 {H, W}.
void GetConfusionTransposeMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t type,
                                        uint32_t& most, uint32_t& least);
void GetConfusionTransposeTilingInfo(const ge::Shape& shape, uint32_t workspaceBytes,
                                     uint32_t typeSize, uint32_t type,
                                     tiling::ConfusionTransposeTiling& result);

// Only the mask decides these.
void GetSelectWithBytesMaskMaxMinTmpSize(const ge::Shape& src0, const ge::Shape& src1,
                                         uint32_t typeSize, const ge::Shape& mask,
                                         uint32_t maskTypeSize, bool, uint32_t& most,
                                         uint32_t& least);
uint32_t GetSelectWithBytesMaskMinTmpSize(const ge::Shape& src0, const ge::Shape& src1,
                                          uint32_t typeSize, const ge::Shape& mask,
                                          uint32_t maskTypeSize, bool);
uint32_t GetSelectWithBytesMaskMaxTmpSize(const ge::Shape& src0, const ge::Shape& src1,
                                          uint32_t typeSize, const ge::Shape& mask,
                                          uint32_t maskTypeSize, bool);
inline constexpr auto& GetSelectMaxMinTmpSize = GetSelectWithBytesMaskMaxMinTmpSize;
inline constexpr auto& GetSelectMinTmpSize = GetSelectWithBytesMaskMinTmpSize;
inline constexpr auto& GetSelectMaxTmpSize = GetSelectWithBytesMaskMaxTmpSize;

}  // namespace AscendC
#pragma GCC visibility pop
