// A Matmul's compile-time settings. Most choose how the device schedules a product, which changes
// no value. docs/ascendc/matmul.md lists those that do more.
#pragma once

#include <cstdint>

#include "ascendc/kernel_tiling/cube_tiling.h"

namespace AscendC {

enum class LayoutMode : uint8_t { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode : uint8_t {
  NONE,
  BATCH_LESS_THAN_L1,
  BATCH_LARGE_THAN_L1,
  SINGLE_LARGE_THAN_L1
};
enum class BatchOutMode : uint8_t { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder : uint8_t { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType : uint8_t { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode : uint8_t {
  CONFIG_NORM,
  CONFIG_MDL,
  CONFIG_SPECIALMDL,
  CONFIG_IBSHARE
};

struct IterateMode {
  enum : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255,
  };
};

struct MatmulConfig {
  bool doNorm = false;
  bool doMultiDataLoad = false;
  bool doBasicBlock = false;
  bool doSpecialBasicBlock = false;
  bool doIBShareNorm = false;
  bool doSpecialMDL = false;

  // 0 leaves a size to the tiling.
  uint32_t basicM = 0, basicN = 0, basicK = 0;
  uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0;
  uint32_t stepM = 0, stepN = 0;
  IterateOrder iterateOrder = IterateOrder::UNDEF;

  bool isBiasBatch = true;
  bool isEnableChannelSplit = false;

  // Which members the kernel may call.
  bool enableGetTensorC = true;
  bool enableSetOrgShape = true;
  bool enableSetBias = true;
  bool enableSetTail = true;
  bool enableQuantVector = true;
  bool enableSetDefineData = true;
  uint8_t iterateMode = IterateMode::ITERATE_MODE_DEFAULT;

  // Foothill refuses these.
  bool intraBlockPartSum = false;
  bool isPartialOutput = false;
  bool enableMixDualMaster = false;

  // The rest is scheduling, or is for members that Foothill lacks.
  bool enableInit = true;
  bool enableEnd = true;
  bool intrinsicsCheck = false;
  bool isNBatch = false;
  bool enVecND2NZ = false;
  uint32_t doMTE2Preload = 0;
  bool enUnitFlag = true;
  bool isPerTensor = false;
  bool hasAntiQuantOffset = false;
  BatchMode batchMode = BatchMode::NONE;
  BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableReuse = true;
  bool enableUBReuse = true;
  bool enableL1CacheUB = false;
  bool enableDoubleCache = false;
  bool enableStaticPadZeros = false;
  bool enableKdimReorderLoad = false;
  bool isA2B2Shared = false;
};

// The groups of settings that GetMMConfig takes.

struct MatmulShapeParams {
  uint32_t singleCoreM, singleCoreN, singleCoreK;
  uint32_t basicM, basicN, basicK;
};

struct MatmulQuantParams {
  bool isPerTensor = false;
  bool hasAntiQuantOffset = false;
};

struct MatmulBatchParams {
  bool isNBatch = false;
  BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1;
  bool isBiasBatch = true;
  BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
};

struct MatmulFuncParams {
  bool intrinsicsCheck = false;
  bool enVecND2NZ = false;
  bool enableDoubleCache = false;
  bool enableL1CacheUB = false;
  uint32_t doMTE2Preload = 0;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableReuse = true;
  bool enableUBReuse = true;
  bool isPartialOutput = false;
  bool isA2B2Shared = false;
  bool isEnableChannelSplit = false;
  bool enableKdimReorderLoad = false;
};

}  // namespace AscendC

namespace foothill::kernel {

constexpr void adopt(AscendC::MatmulConfig& config, const AscendC::MatmulShapeParams& shape) {
  config.singleCoreM = shape.singleCoreM;
  config.singleCoreN = shape.singleCoreN;
  config.singleCoreK = shape.singleCoreK;
  config.basicM = shape.basicM;
  config.basicN = shape.basicN;
  config.basicK = shape.basicK;
}

constexpr void adopt(AscendC::MatmulConfig& config, const AscendC::MatmulQuantParams& quant) {
  config.isPerTensor = quant.isPerTensor;
  config.hasAntiQuantOffset = quant.hasAntiQuantOffset;
}

constexpr void adopt(AscendC::MatmulConfig& config, const AscendC::MatmulBatchParams& batch) {
  config.isNBatch = batch.isNBatch;
  config.batchMode = batch.batchMode;
  config.isBiasBatch = batch.isBiasBatch;
  config.bmmOutMode = batch.bmmOutMode;
}

constexpr void adopt(AscendC::MatmulConfig& config, const AscendC::MatmulFuncParams& features) {
  config.intrinsicsCheck = features.intrinsicsCheck;
  config.enVecND2NZ = features.enVecND2NZ;
  config.enableDoubleCache = features.enableDoubleCache;
  config.enableL1CacheUB = features.enableL1CacheUB;
  config.doMTE2Preload = features.doMTE2Preload;
  config.iterateOrder = features.iterateOrder;
  config.scheduleType = features.scheduleType;
  config.enableReuse = features.enableReuse;
  config.enableUBReuse = features.enableUBReuse;
  config.isPartialOutput = features.isPartialOutput;
  config.isA2B2Shared = features.isA2B2Shared;
  config.isEnableChannelSplit = features.isEnableChannelSplit;
  config.enableKdimReorderLoad = features.enableKdimReorderLoad;
}

}  // namespace foothill::kernel

namespace AscendC {

template <MatmulConfigMode mode, class... Groups>
constexpr MatmulConfig GetMMConfig(const Groups&... groups) {
  MatmulConfig config;
  config.doNorm = mode == MatmulConfigMode::CONFIG_NORM;
  config.doMultiDataLoad = mode == MatmulConfigMode::CONFIG_MDL;
  config.doSpecialMDL = mode == MatmulConfigMode::CONFIG_SPECIALMDL;
  config.doIBShareNorm = mode == MatmulConfigMode::CONFIG_IBSHARE;
  (foothill::kernel::adopt(config, groups), ...);
  return config;
}

constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                       bool isVecND2NZ = false,
                                       BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                       bool isMsgReuse = true,
                                       IterateOrder iterateOrder = IterateOrder::UNDEF,
                                       ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                                       bool enUnitFlag = true, bool enableMixDualMaster = false,
                                       BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH) {
  MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_NORM>(
      MatmulBatchParams{batchLoop, bmmMode, true, bmmOutMode},
      MatmulFuncParams{intrinsicsLimit, isVecND2NZ, false, false, 0, iterateOrder, scheduleType,
                       isMsgReuse});
  config.enUnitFlag = enUnitFlag;
  config.enableMixDualMaster = enableMixDualMaster;
  return config;
}

constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                    uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
                                    bool isPerTensor = false, bool hasAntiQuantOffset = false,
                                    bool enUnitFlag = false, bool isMsgReuse = true,
                                    bool enableUBReuse = true, bool enableL1CacheUB = false,
                                    bool enableMixDualMaster = false,
                                    bool enableKdimReorderLoad = false) {
  MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(
      MatmulBatchParams{batchLoop, BatchMode::NONE},
      MatmulQuantParams{isPerTensor, hasAntiQuantOffset},
      MatmulFuncParams{intrinsicsLimit, isVecND2NZ, false, enableL1CacheUB, doMTE2Preload});
  config.enUnitFlag = enUnitFlag;
  config.enableReuse = isMsgReuse;
  config.enableUBReuse = enableUBReuse;
  config.enableMixDualMaster = enableMixDualMaster;
  config.enableKdimReorderLoad = enableKdimReorderLoad;
  return config;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                           uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
                                           bool isPerTensor = false,
                                           bool hasAntiQuantOffset = false) {
  return GetMMConfig<MatmulConfigMode::CONFIG_SPECIALMDL>(
      MatmulBatchParams{batchLoop, BatchMode::NONE},
      MatmulQuantParams{isPerTensor, hasAntiQuantOffset},
      MatmulFuncParams{intrinsicsLimit, isVecND2NZ, false, false, doMTE2Preload});
}

constexpr MatmulConfig GetIBShareNormConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                            bool isVecND2NZ = false,
                                            BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool isDoubleCache = false, bool enUnitFlag = true) {
  MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_IBSHARE>(
      MatmulBatchParams{batchLoop, bmmMode},
      MatmulFuncParams{intrinsicsLimit, isVecND2NZ, isDoubleCache});
  config.enUnitFlag = enUnitFlag;
  return config;
}

constexpr MatmulConfig GetBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK,
                                      bool intrinsicsLimit = false, bool batchLoop = false,
                                      BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1) {
  MatmulConfig config = GetNormalConfig(intrinsicsLimit, batchLoop, false, bmmMode);
  config.doNorm = false;
  config.doBasicBlock = true;
  foothill::kernel::adopt(config, MatmulShapeParams{0, 0, 0, basicM, basicN, basicK});
  return config;
}

constexpr MatmulConfig GetSpecialBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK,
                                             uint32_t singleCoreM, uint32_t singleCoreN,
                                             uint32_t singleCoreK, uint32_t stepM, uint32_t stepN,
                                             bool intrinsicsLimit = false, bool batchLoop = false,
                                             BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1) {
  MatmulConfig config = GetNormalConfig(intrinsicsLimit, batchLoop, false, bmmMode);
  config.doNorm = false;
  config.doSpecialBasicBlock = true;
  foothill::kernel::adopt(
      config, MatmulShapeParams{singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK});
  config.stepM = stepM;
  config.stepN = stepN;
  return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);

// A tiling that is known when the kernel is compiled. A Matmul takes one in place of its settings.
struct MatmulApiStaticTiling : tiling::TCubeTiling {
  MatmulConfig cfg = CFG_NORM;
};

}  // namespace AscendC

namespace foothill::kernel {

// Sizes that the settings leave open are 0.
constexpr AscendC::MatmulApiStaticTiling static_tiling(const AscendC::MatmulConfig& config) {
  AscendC::MatmulApiStaticTiling tiling;
  tiling.cfg = config;
  tiling.singleCoreM = config.singleCoreM;
  tiling.singleCoreN = config.singleCoreN;
  tiling.singleCoreK = config.singleCoreK;
  tiling.baseM = config.basicM;
  tiling.baseN = config.basicN;
  tiling.baseK = config.basicK;
  tiling.depthA1 = tiling.depthB1 = 1;
  tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = 1;
  tiling.dbL0A = tiling.dbL0B = tiling.dbL0C = 1;
  tiling.isBias = config.enableSetBias ? 1 : 0;
  tiling.iterateOrder = config.iterateOrder == AscendC::IterateOrder::ORDER_N ? 1 : 0;
  return tiling;
}

constexpr AscendC::MatmulApiStaticTiling static_tiling(
    const AscendC::MatmulApiStaticTiling& tiling) {
  return tiling;
}

}  // namespace foothill::kernel

namespace AscendC {

// The room in L1 decides only how many tiles the device keeps there.
template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t /*l1Size*/ = 0) {
  return foothill::kernel::static_tiling(config);
}

}  // namespace AscendC

// Kernels name these with and without a namespace. A directive, unlike a declaration of each name,
// leaves the author free to declare the same names.
namespace foothill::kernel::matmul_names {

// NOLINTBEGIN(misc-unused-using-decls)
using AscendC::BatchMode, AscendC::BatchOutMode, AscendC::IterateMode, AscendC::IterateOrder;
using AscendC::CFG_IBSHARE_NORM, AscendC::CFG_MDL, AscendC::CFG_NORM, AscendC::MM_CFG_BB;
using AscendC::GetBasicConfig, AscendC::GetSpecialBasicConfig, AscendC::GetSpecialMDLConfig;
using AscendC::GetIBShareNormConfig, AscendC::GetMDLConfig, AscendC::GetNormalConfig;
using AscendC::GetMMConfig, AscendC::MatmulConfig, AscendC::MatmulConfigMode;
using AscendC::LayoutMode, AscendC::MatmulApiStaticTiling, AscendC::ScheduleType;
using AscendC::MatmulBatchParams, AscendC::MatmulFuncParams;
using AscendC::MatmulQuantParams, AscendC::MatmulShapeParams;
// NOLINTEND(misc-unused-using-decls)

}  // namespace foothill::kernel::matmul_names

using namespace foothill::kernel::matmul_names;
