// The calls on tensors, and the flags, that only the 950 has.
#include "support/session_950.h"
// The header above chooses the chip.
#include <cmath>

namespace foothill::test {
namespace {

using namespace AscendC;

TEST(TensorsOn950, ComputeLaneByLane) {
  on_bench([](Bench& bench) {
    const auto a = bench.of<float>(Numbers{-4, 1, 2});
    const auto b = bench.of<float>(Numbers{0.5, 1, 2});
    const auto dst = bench.empty<float>(3);
    const auto expect = [&](const Numbers& values) { EXPECT_EQ(values_of(dst), values); };
    Neg(dst, a, 3), expect({4, -1, -2});
    Subs(dst, a, 1, 3), expect({-5, 0, 1});
    Subs(dst, 1, a, 3), expect({5, 0, -1});
    Divs(dst, a, 2, 3), expect({-2, 0.5, 1});
    Divs(dst, 2, a, 3), expect({-0.5, 2, 1});
    Prelu(dst, a, b, 3), expect({-2, 1, 2});
    AbsSub(dst, a, b, 3), expect({4.5, 0, 0});
    Arange(dst, 1, 2, 3), expect({1, 3, 5});
    ExpSub(dst, a, b, 3);
    EXPECT_FLOAT_EQ(values_of(dst)[0], std::exp(-4.5));
  });
}

TEST(TensorsOn950, KeepEveryDigitOfWideIntegers) {
  on_bench([](Bench& bench) {
    const auto a = bench.of<int64_t>(std::vector<int64_t>(40, -(int64_t{3} << 55) - 3));
    Abs(a, a, 40);
    Divs(a, a, 3, 40);
    PipeBarrier<PIPE_ALL>();
    EXPECT_EQ(a.GetValue(39), (int64_t{1} << 55) + 1);
  });
}

TEST(TensorsOn950, CompareAnyCount) {
  on_bench([](Bench& bench) {
    const auto bits = bench.empty<uint8_t>(32);
    CompareScalar(bits, bench.of<uint8_t>(counting(8)), 2, CMPMODE::GT, 8);
    EXPECT_EQ(values_of(bits, 1), Numbers{0b1111'1000});
  });
}

TEST(TensorsOn950, CastToEightBits) {
  on_bench([](Bench& bench) {
    const auto wide = bench.of<float>(Numbers{1.1, -1.1, 3});
    const auto small = bench.empty<fp8_e4m3fn_t>(3);
    Cast(small, wide, RoundMode::CAST_FLOOR, 3);
    Cast(wide, small, RoundMode::CAST_NONE, 3);
    EXPECT_EQ(values_of(wide), (Numbers{1, -1.125, 3}));
  });
}

TEST(TensorsOn950, InterleaveAndSort) {
  on_bench([](Bench& bench) {
    const auto a = bench.of<int32_t>(Numbers{7, -2, 7});
    const auto b = bench.of<int32_t>(Numbers{4, 5, 6});
    const auto c = bench.empty<int32_t>(3);
    const auto d = bench.empty<int32_t>(3);
    Interleave(c, d, a, b, 3);
    EXPECT_EQ(values_of(d), (Numbers{5, 7, 6}));
    DeInterleave(c, d, c, d, 3);
    EXPECT_EQ(values_of(c), values_of(a));

    static constexpr SortConfig kDown = {SortType::RADIX_SORT, true};
    const auto places = bench.empty<uint32_t>(3);
    Sort<int32_t, true, kDown>(c, places, a, 3);
    EXPECT_EQ(values_of(c), (Numbers{7, 7, -2}));
    EXPECT_EQ(values_of(places), (Numbers{0, 2, 1}));
    Sort(c, d, a, b, bench.empty<uint8_t>(64), 3);
    EXPECT_EQ(values_of(d), (Numbers{5, 4, 6}));
    const auto reals = bench.of<half>(Numbers{1, NAN, -3});
    Sort(reals, reals, 3);
    EXPECT_EQ(values_of(reals, 2), (Numbers{-3, 1}));
  });
}

TEST(TensorsOn950, FillGlobalMemory) {
  const GlobalArray<float> out(5);
  on_cores(1, [&] { Fill(out.tensor(), 3, 2); });
  EXPECT_EQ(out.values(), (Numbers{2, 2, 2, 0, 0}));
}

// The cube core wakes its second vector core, and only after that one's answer the first.
TEST(FlagsOn950, LinkTheCubeCoreWithOneVectorCore) {
  Numbers order;
  on_cores(1, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    if (g_coreType == AIC) {
      for (const int id : {16 + 3, 3}) {
        CrossCoreSetFlag<4, PIPE_FIX>(id);
        CrossCoreWaitFlag<4>(id + 1);
        order.push_back(-1);
      }
    } else {
      CrossCoreWaitFlag<4>(3);
      order.push_back(GetSubBlockIdx());
      CrossCoreSetFlag<4, PIPE_MTE3>(4);
    }
  });
  EXPECT_EQ(order, (Numbers{1, -1, 0, -1}));
}

// On A2, this type gets a warning.
TEST(TensorsOn950, AddBytesAtomically) {
  const GlobalArray<int8_t> sums(counting(32, -16));
  on_bench([&](Bench& bench) {
    set_atomic_s8();
    copy_ubuf_to_gm(sums.data(), bench.memory<int8_t>(Numbers(32, 3)), 0, 1, 1, 0, 0);
    set_atomic_none();
  });
  EXPECT_EQ(sums.values(), counting(32, -13));
}

}  // namespace
}  // namespace foothill::test
