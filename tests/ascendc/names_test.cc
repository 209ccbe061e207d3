// Constants, helpers and the scalar unit's functions.
#include <bitset>
#include <limits>
#include <random>

#include "base/chip.h"
#include "support/kernel_session.h"
#include "tiling/sort_sizes.h"

namespace foothill::test {
namespace {

using namespace AscendC;

static_assert(ONE_REPEAT_FLOAT_SIZE * sizeof(float32_t) == ONE_REPEAT_BYTE_SIZE);
static_assert(ONE_BLK_HALF_NUM * sizeof(float16_t) == GetDataBlockSizeInBytes());
static_assert(BLOCK_CUBE * DEFAULT_C0_SIZE == BYTE_PER_FRACTAL);
static_assert(AscendCUtils::GetBitSize(sizeof(half)) == 16 && AscendCUtils::GetC0Count(4) == 8);
static_assert(Std::is_one_of_v<half, int, half> && !Std::is_one_of_v<half, float>);
static_assert(Std::is_floating_point_v<const half> && !Std::is_floating_point_v<int>);
static_assert(SupportType<float, half, float>() && !SupportBytes<float, 1, 2>());
static_assert(Std::is_tuple_v<const Std::tuple<int>&> && Std::get<1>(Std::make_tuple(1, 2)) == 2);
static_assert(Std::min(3, int64_t{-2}) == -2 && Std::max(3U, 7U) == 7);
static_assert(Std::is_same_v<decltype(CeilDivision(5U, 2)), int32_t>);
static_assert(ConstCeil(33, 16) == 3 &&
              std::is_same_v<decltype(Std::sqrt(Std::abs(-2.0F))), float>);

static_assert(NumericLimits<half>::Lowest() == -65504 && NumericLimits<int8_t>::Max() == 127);
static_assert(NumericLimits<half>::DeNormMin() == 0x1p-24F);
static_assert(NumericLimits<float>::Infinity() == INFINITY);
static_assert(NumericLimits<float>::NegativeInfinity() == -INFINITY);
static_assert(GetUBSizeInBytes() == 192 * 1024 && AscendCUtils::GetC0Size() == 32);
static_assert(AscendCUtils::GetDefaultBlockNum() == 8 && Std::ceil_division(9, 4) == 3);

TEST(Names, SizesRoundAsRealNumbersDo) {
  for (int value = 0; value < 40; ++value) {
    for (int unit = 1; unit < 9; ++unit) {
      const double up = std::ceil(1.0 * value / unit);
      const double down = std::floor(1.0 * value / unit);
      EXPECT_EQ((Numbers{1.0 * CeilDivision(value, unit), 1.0 * CeilDiv(value, unit),
                         1.0 * CeilAlign(value, unit), 1.0 * Std::ceil_align(value, unit),
                         1.0 * FloorDiv(value, unit), 1.0 * AlignDown(value, unit)}),
                (Numbers{up, up, up * unit, up * unit, down, down * unit}));
    }
  }
  EXPECT_EQ(CeilAlign((int64_t{1} << 40) + 1, 32), (int64_t{1} << 40) + 32);
  EXPECT_EQ(CeilDivision(7, 0), 0);
}

TEST(Names, TheSizesOfMemoriesAreTheChips) {
  const FamilyProfile& chip = profile_of(ChipFamily::kA2);
  EXPECT_EQ(TOTAL_UB_SIZE, chip.unified_buffer_bytes);
  EXPECT_EQ(TOTAL_L1_SIZE, chip.l1_bytes);
  EXPECT_EQ(TOTAL_L0C_SIZE, chip.l0c_bytes);
  EXPECT_EQ(PI, static_cast<float>(std::acos(-1.0)));
}

TEST(Names, LimitsOfSixteenBitTypes) {
  using Half = std::numeric_limits<half>;
  using Brain = std::numeric_limits<bfloat16_t>;
  EXPECT_EQ(
      (Numbers{Half::max(), Half::lowest(), Half::min(), Half::denorm_min(), Half::epsilon()}),
      (Numbers{65504, -65504, 0x1p-14, 0x1p-24, 0x1p-10}));
  EXPECT_EQ((Numbers{Brain::max(), Brain::min(), Brain::epsilon()}),
            (Numbers{0x1.FEp127, 0x1p-126, 0x1p-7}));
  EXPECT_TRUE(std::isinf(Half::infinity()) && std::isnan(Brain::quiet_NaN()));
  constexpr half kChosen = Half::is_integer ? 1.0F : Half::lowest();
  auto best = Half::max();
  best = kChosen;
  EXPECT_EQ(best, -65504);
}

TEST(Names, EachBlockFindsItsPartAndTakesItsTurn) {
  const GlobalArray<float> x(counting(12));
  const GlobalArray<int32_t> flags(Numbers(32, 5));
  Numbers found;
  on_cores(4, [&] {
    Locals locals;
    const auto scratch = locals.empty<int32_t>(32);
    InitDetermineComputeWorkspace(flags.tensor(), scratch);
    // Left alone, the first block would go on last.
    if (GetBlockIdx() == 3) IBSet(flags.tensor(), scratch, 3, 1);
    if (GetBlockIdx() == 0) IBWait(flags.tensor(), scratch, 3, 1);
    WaitPreBlock(flags.tensor(), scratch);
    uint8_t* part = ParamOffset<float>(reinterpret_cast<uint8_t*>(x.tensor().GetPhyAddr()), 3);
    found.push_back(*reinterpret_cast<float*>(part));
    NotifyNextBlock(flags.tensor(), scratch);
  });
  EXPECT_EQ(found, (Numbers{0, 3, 6, 9}));
}

// With SetValue, these stores to one cache line would be reported.
TEST(Names, CoresShareALineThatTheyDoNotCache) {
  const GlobalArray<int32_t> words(8);
  Numbers found;
  on_cores(3, [&] {
    int32_t* const first = words.tensor().GetPhyAddr();
    WriteGmByPassDCache(first + GetBlockIdx(), 10 + GetBlockIdx());
    SyncAll();
    if (GetBlockIdx() > 0) return;
    for (int i = 0; i < 3; ++i) found.push_back(ReadGmByPassDCache(first + i));
    Fill(words.tensor()[4], 4, 7);
  });
  EXPECT_EQ(found, (Numbers{10, 11, 12}));
  EXPECT_EQ(words.values(), (Numbers{10, 11, 12, 0, 7, 7, 7, 7}));
}

TEST(Names, TheUtilitiesSetTheCoresMask) {
  Numbers found;
  on_cores(1, [&] {
    SetSyncBaseAddr(0);
    MetricsProfStart();
    Locals locals;
    const auto x = locals.empty<float>(64);
    const auto add = [&](float term) { Adds<float, false>(x, x, term, MASK_PLACEHOLDER, 1, {}); };
    ArithProgression<float>(x, 1, 2, 64);
    AscendCUtils::SetMask<float>(2);
    add(100);
    AscendCUtils::SetMask<float>(0, 0b110);
    add(1000);
    AscendCUtils::ResetMask();
    add(10);
    MetricsProfStop();
    PipeBarrier<PIPE_ALL>();
    for (const int i : {0, 1, 2, 63}) found.push_back(x.GetValue(i));
  });
  EXPECT_EQ(found, (Numbers{111, 1113, 1015, 137}));
}

TEST(Names, SortingNeedsScratchForItsRecords) {
  const auto& chip = *platform_ascendc::PlatformAscendCManager::GetInstance();
  EXPECT_EQ(GetSortTmpSize(chip, 64, sizeof(half)), GetSortLen<half>(64) * sizeof(half));
  EXPECT_EQ(GetConcatTmpSize(chip, 64, sizeof(half)), 0);
}

TEST(Names, BitsAreFoundAndCounted) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    uint64_t word = trial < 2 ? 0 : random() << trial % 61 >> trial % 59;
    if (trial % 2 == 1) word = ~word;
    const std::string bits = std::bitset<64>(word).to_string();
    const auto lowest = [&](char bit) {
      return bits.rfind(bit) == std::string::npos ? -1 : 63 - static_cast<int>(bits.rfind(bit));
    };
    EXPECT_EQ(ScalarGetSFFValue<1>(word), lowest('1')) << bits;
    EXPECT_EQ(ScalarGetSFFValue<0>(word), lowest('0')) << bits;
    EXPECT_EQ(ScalarGetCountOfValue<1>(word), std::ranges::count(bits, '1'));
    EXPECT_EQ(GetBitCount<0>(word), std::ranges::count(bits, '0'));
    EXPECT_EQ(ScalarCountLeadingZero(word), std::min<size_t>(bits.find('1'), 64));
    const size_t change = bits.find_first_not_of(bits[0]);
    EXPECT_EQ(CountBitsCntSameAsSignBit(word),
              change == std::string::npos ? -1 : static_cast<int>(change) - 1);
    EXPECT_EQ(GetSFFValue<1>(word), lowest('1')) << bits;
    EXPECT_EQ(sbitset1(word, trial % 64), std::bitset<64>(word).set(trial % 64).to_ullong());
    EXPECT_EQ(sbitset0(word, trial % 64), std::bitset<64>(word).reset(trial % 64).to_ullong());
  }
}

TEST(Names, ACoreKnowsItsChipAndItsClockAdvances) {
  uint32_t version = 0;
  Numbers found;
  on_cores(1, [&] {
    GetArchVersion(version);
    const int64_t start = GetSystemCycle();
    while (get_sys_cnt() - start < 100) Nop<8>();
    found = {1.0 * (GetSystemCycle() - start), 1.0 * get_subblockid(), 1.0 * get_subblockdim()};
  });
  EXPECT_EQ(version, 220);
  EXPECT_EQ(found, (Numbers{101, 0, 1}));
}

TEST(Names, AListGivesEachTensorsShape) {
  const GlobalArray<float> first(6);
  const GlobalArray<float> second(5);
  const auto address = [](const GlobalArray<float>& array) {
    return reinterpret_cast<uint64_t>(array.tensor().GetPhyAddr());
  };
  uint64_t words[] = {56, 2, 2, 2, 3, 1, 5, address(first), address(second)};
  const ListTensorDesc list(words);
  uint64_t shape[2] = {};
  TensorDesc<float> tensor;
  tensor.SetShapeAddr(shape);
  list.GetDesc(tensor, 0);
  EXPECT_EQ((std::vector{tensor.GetDim(), shape[0], shape[1], tensor.GetDataObj().GetSize()}),
            (std::vector<uint64_t>{2, 2, 3, 6}));
  list.GetDesc(tensor, 1);
  EXPECT_EQ((std::vector{tensor.GetDim(), tensor.GetShape(0), tensor.GetIndex()}),
            (std::vector<uint64_t>{1, 5, 1}));
  EXPECT_EQ(tensor.GetDataPtr(), second.tensor().GetPhyAddr());
}

TEST(Names, ADumpFollowsTheShape) {
  const GlobalArray<int32_t> x(counting(8));
  testing::internal::CaptureStdout();
  on_cores(1, [&] {
    const uint32_t shape[] = {2, 3};
    DumpTensor(x.tensor(), 1, 6, ShapeInfo(2, shape));
    DumpAccChkPoint(x.tensor(), 2, 5, 2);
    PrintTimeStamp(9);
  });
  const std::string printed = testing::internal::GetCapturedStdout();
  EXPECT_NE(printed.find("\n  0 1 2\n  3 4 5\n"), std::string::npos) << printed;
  EXPECT_NE(printed.find("\n  5 6\nPrintTimeStamp 9: 1 on block 0\n"), std::string::npos)
      << printed;
}

}  // namespace
}  // namespace foothill::test
