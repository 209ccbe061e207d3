#include <gtest/gtest.h>

#include "tiling/tiling_api.h"

namespace foothill::test {
namespace {

constexpr matmul_tiling::PlatformInfo kSmallChip = {
    platform_ascendc::SocVersion::ASCEND910B, 1 << 16, 1 << 14, 1 << 16, 1 << 12, 1 << 12};

TEST(MatmulTiling, TilesFitTheChipThatPlatformInfoDescribes) {
  matmul_tiling::MatmulApiTiling api(kSmallChip);
  api.SetShape(512, 512, 512);
  TCubeTiling tiling;
  ASSERT_EQ(api.GetTiling(tiling), 0);
  EXPECT_LE(std::max(tiling.baseM, tiling.baseN) * tiling.baseK * 2, 1 << 12);
  matmul_tiling::SysTilingTempBufSize sizes;
  EXPECT_EQ(MatmulGetTmpBufSize(tiling, sizes), 0);
  EXPECT_EQ(sizes.l0cSize, tiling.baseM * tiling.baseN * 4);
  EXPECT_LE(sizes.l0cSize, 1 << 14);

  api.SetSplitRange(40, -1, -1, -1, 112);
  ASSERT_EQ(api.GetTiling(tiling), 0);
  EXPECT_LE(tiling.baseM, 40);
  EXPECT_GE(tiling.baseN, 112);
  api.SetSplitRange(40, -1, -1, 33);
  EXPECT_EQ(api.GetTiling(tiling), -1);
}

TEST(MatmulTiling, APlatformFromNullIsTheUsualChip) {
  const platform_ascendc::PlatformAscendC platform(nullptr);
  EXPECT_EQ(platform.GetCoreNumAic(), 20U);
  EXPECT_EQ(platform.CalcTschBlockDim(39, 20, 40), 20U);
}

TEST(MatmulTiling, ACoresPartKeepsToItsRangeAndMultiple) {
  matmul_tiling::MultiCoreMatmulTiling api(kSmallChip);
  api.SetDim(20);
  api.SetShape(1000, 1000, 64);
  api.SetAlignSplit(100);
  api.SetSingleRange(150, -1, -1, -1, 600);
  TCubeTiling tiling;
  ASSERT_EQ(api.GetTiling(tiling), 0);
  EXPECT_EQ(tiling.singleCoreM, 100);
  EXPECT_GE(tiling.singleCoreN, 600);
  int32_t cores = 0, along_m = 0, along_n = 0;
  api.GetCoreNum(cores, along_m, along_n);
  EXPECT_EQ(std::vector({cores, along_m, along_n}), std::vector({20, 10, 2}));
  api.SetDim(9);
  EXPECT_EQ(api.GetTiling(tiling), -1);
}

TEST(MatmulTiling, BatchLayoutsReachTheTiling) {
  matmul_tiling::BatchMatmulTiling api(kSmallChip);
  api.SetShape(20, 48, 22);
  api.SetBatchInfoForNormal(6, 2, 20, 48, 22);
  api.SetCLayout(2, 20, 1, 3, 48);
  api.SetMatmulConfigParams({.traverse = matmul_tiling::MatrixTraverse::FIRSTN});
  TCubeTiling t;
  ASSERT_EQ(api.GetTiling(t), 0);
  EXPECT_EQ(std::vector({t.BatchNum, t.ALayoutInfoB, t.ALayoutInfoD, t.BLayoutInfoS, t.CLayoutInfoG,
                         t.CLayoutInfoS2, t.iterateOrder}),
            std::vector({6, 6, 22, 48, 3, 48, 1}));
  api.SetBLayout(2, 24, 1, 1, 22);
  ASSERT_EQ(api.GetTiling(t), 0);
  EXPECT_EQ(t.BLayoutInfoS, 24);
  api.SetALayout(1, 0, 1, 1, 1);
  EXPECT_EQ(api.GetTiling(t), -1);
}

}  // namespace
}  // namespace foothill::test
