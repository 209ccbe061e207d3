#include <gtest/gtest.h>

#include "tiling/scratch_sizes.h"

namespace foothill::test {
namespace {

using namespace AscendC;

TEST(ScratchSizes, RunFromARepeatToTheSourcesSize) {
  const ge::Shape shape({10, 100});
  uint32_t most = 0;
  uint32_t least = 0;
  const auto expect = [&](uint32_t bytes) {
    EXPECT_EQ(most, bytes);
    EXPECT_EQ(least, 256U);
    most = least = 0;
  };
  GetAtanMaxMinTmpSize(shape, 4, false, most, least);
  expect(4096);
  GetGeluMaxMinTmpSize(shape, 2, most, least);
  expect(2048);
  GetSwiGLUMaxMinTmpSize(shape, 2, most, least, false);
  expect(2048);
  GetPowerMaxMinTmpSize(ge::Shape({1}), shape, false, 4, false, most, least);
  expect(4096);
  GetReduceSumMaxMinTmpSize(shape, ge::DT_FLOAT16, ReducePattern::AR, true, false, most, least);
  expect(2048);
  GetAscendAntiQuantMaxMinTmpSize(shape, shape, false, ge::DT_INT8, ge::DT_BF16, most, least);
  expect(2048);
  GetMeanMaxMinTmpSize(100, 2, 4, false, most, least);
  expect(512);
  GetSinMaxMinTmpSize(ge::Shape({-1, 8}), 4, false, most, least);
  expect(256);
  GetSinMaxMinTmpSize(ge::Shape({int64_t{1} << 40}), 4, false, most, least);
  expect(0xFFFFFF00);
  EXPECT_EQ(GetDropOutMaxTmpSize(shape, 4, false), 4096U);
  EXPECT_EQ(GetDropOutMinTmpSize(shape, 4, false), 256U);
  GetErfTmpBufferFactorSize(4, most, least);
  EXPECT_EQ(std::pair(most, least), std::pair(1U, 0U));
}

TEST(ScratchSizes, TakeEachRoutinesOwnArguments) {
  const auto& chip = *platform_ascendc::PlatformAscendCManager::GetInstance();
  const ge::Shape shape({10, 100});
  uint32_t most = 0;
  uint32_t least = 0;
#define EXPECT_MOST(bytes, function, ...)          \
  EXPECT_TRUE(function(__VA_ARGS__, most, least)); \
  EXPECT_EQ(most, bytes##U) << #function
  EXPECT_MOST(2048, GetSiluTmpSize, shape, 2, false);
  EXPECT_MOST(4096, GetSwishTmpSize, shape, 4, false);
  EXPECT_MOST(2048, GetRoundMaxMinTmpSize, chip, shape, 2, false);
  EXPECT_MOST(4096, GetCumSumMaxMinTmpSize, shape, 4, true, false);
  EXPECT_MOST(2048, GetBroadCastMaxMinTmpSize, chip, ge::Shape({1, 100}), shape, 2, false);
  EXPECT_MOST(512, GetSumMaxMinTmpSize, 100, 4, false);
#undef EXPECT_MOST
  GetArithProgressionMaxMinTmpSize(most, least);
  EXPECT_EQ(most, 256U);
}

}  // namespace
}  // namespace foothill::test
