// The host functions that make the routines' tilings.
#include "support/routine_checks.h"

namespace optiling {

// The author's own may have the name of a routine's.
BEGIN_TILING_DATA_DEF(DeepNormTiling)
TILING_DATA_FIELD_DEF(uint32_t, cores);
TILING_DATA_FIELD_DEF_STRUCT(UnPadTiling, unpad);
END_TILING_DATA_DEF

}  // namespace optiling

namespace foothill::test::routines {
namespace {

TEST(RoutineTilings, SoftmaxPiecesCoverTheRowsWithinTheScratch) {
  const ge::Shape shape({100, 256});
  const uint32_t least = GetSoftMaxFlashV2MinTmpSize(shape, 2, 4, true);
  const uint32_t most = GetSoftMaxMaxTmpSize(shape, 2, false);
  for (const auto& [bytes, rows] : {std::pair(least, 1U), {least * 20, 16}, {most, 100}}) {
    optiling::SoftMaxTiling t;
    SoftMaxFlashV2TilingFunc(shape, 2, 4, bytes, t, true);
    EXPECT_EQ(t.get_splitM(), rows);
    EXPECT_EQ(t.rangeM * t.splitM + t.tailM, 100U);
    EXPECT_EQ(std::vector({t.srcK, t.srcSize, t.outMaxK}), std::vector({256U, 25600U, 8U}));
    EXPECT_LE(t.tmpBytes, bytes);
  }
}

TEST(RoutineTilings, AFieldOfTilingDataReachesTheKernelAsThePlainStruct) {
  optiling::DeepNormTiling data;
  UnPadTilingFunc(ge::Shape({kHeight, kPitch}), kScratch, 4, data.unpad);
  struct {
    uint32_t cores;
    UnPadTiling unpad;
  } plain = {};
  data.SaveToBuffer(&plain, sizeof(plain));
  EXPECT_EQ(plain.unpad.srcWidth, uint32_t{kPitch});
  EXPECT_STREQ(optiling::DeepNormTiling::foothill_layout().fields.at(1).type, "UnPadTiling");
}

TEST(RoutineTilings, BadArgumentsClearTheResults) {
  uint32_t most = 1, least = 1;
  EXPECT_FALSE(GetRmsNormMaxMinTmpSize(ge::Shape({2, -1, 8}), 4, most, least));
  EXPECT_EQ(most + least, 0U);
  EXPECT_EQ(GetSoftMaxMinTmpSize(ge::Shape({1 << 20, 1 << 20}), 4, false), 0U);
  RmsNormTiling rms;
  EXPECT_FALSE(GetRmsNormTilingInfo(kOriginalShape, kStoredShape, kScratch, 4, rms));
  EXPECT_EQ(rms.hLength, 0U);
  GroupNormTiling groups;
  GetGroupNormNDTilingInfo(ge::Shape({2, 6, 2, 8}), kScratch, 4, false, 4, groups);
  EXPECT_EQ(groups.c, 0U);
}

TEST(RoutineTilings, TheLeastScratchIsForOneRowAndTheMostForAll) {
  const auto& chip = *platform_ascendc::PlatformAscendCManager::GetInstance();
  const ge::Shape matrix({6, 32});
  const ge::Shape batch({2, 3, 32});
  uint32_t most = 0, least = 0;
  const auto expect = [&](uint32_t rows) {
    EXPECT_GE(least, 32 * sizeof(float));
    EXPECT_EQ(most, rows * least);
    most = least = 0;
  };
  GetLayerNormMaxMinTmpSize(batch, 2, false, most, least), expect(6);
  GetLayerNormMaxMinTmpSize(matrix, 2, false, true, false, most, least), expect(6);
  GetNormalizeMaxMinTmpSize(matrix, 4, 2, false, true, false, most, least), expect(6);
  GetDeepNormMaxMinTmpSize(batch, 2, false, false, most, least), expect(6);
  GetBatchNormMaxMinTmpSize(batch, batch, 2, false, most, least), expect(3 * 32 / 8);
  GetGroupNormMaxMinTmpSize(ge::Shape({2, 4, 2, 8}), 2, false, 2, most, least), expect(4);
  GetTopKMaxMinTmpSize(chip, 32, 6, false, false, TopKMode::TOPK_NORMAL, true, 2, most, least),
      expect(6);
  GetPadMaxMinTmpSize(matrix, 2, most, least), expect(6);
  GetUnPadMaxMinTmpSize(chip, matrix, 2, most, least), expect(6);
  GetConfusionTransposeMaxMinTmpSize(matrix, 2, 7, most, least), expect(6);
  GetSelectWithBytesMaskMaxMinTmpSize(matrix, matrix, 2, matrix, 1, false, most, least), expect(6);
  most = GetSelectWithBytesMaskMaxTmpSize(matrix, matrix, 2, matrix, 1, false);
  least = GetSelectWithBytesMaskMinTmpSize(matrix, matrix, 2, matrix, 1, false);
  expect(6);
}

TEST(RoutineTilings, ABasicBlockHasRowsInEightsAndColumnsInSixtyFours) {
  optiling::SoftMaxTiling tiling;
  SoftMaxFlashTilingFunc(ge::Shape({16, 128}), 2, 1 << 16, tiling);
  EXPECT_TRUE(IsBasicBlockInSoftMax(tiling));
  SoftMaxGradTilingFunc(ge::Shape({12, 128}), 2, 1 << 16, tiling);
  EXPECT_FALSE(IsBasicBlockInSoftMax(tiling));
  SoftMaxGradTilingFunc(ge::Shape({16, 96}), 2, 1 << 16, tiling);
  EXPECT_FALSE(IsBasicBlockInSoftMax(tiling));
}

}  // namespace
}  // namespace foothill::test::routines
