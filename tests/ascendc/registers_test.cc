#include <bit>

#include "support/kernel_checks.h"

namespace foothill::test {
namespace {

using namespace AscendC;

TEST(Registers, SelectUsesTheMaskThatCompareLeft) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<float>(counting(128));
    const auto b = locals.filled<float>(128, 9.5);
    const auto c = locals.empty<float>(128);
    const auto bits = locals.empty<uint64_t>(2);
    Compare(a, b, CMPMODE::LT, 64, {});
    Select<float, SELMODE::VSEL_CMPMASK_SPR>(c, a, b, 2, {});
    EXPECT_EQ(values_of(c), numbers(128, [](int i) { return i % 64 < 10 ? i : 9.5; }));
    GetCmpMask(bits);
    EXPECT_EQ(values_of(bits), (Numbers{1023, 0}));

    SetCmpMask(locals.of<uint64_t>(Numbers{6, 0}));
    Select<float, SELMODE::VSEL_CMPMASK_SPR>(c, a, b, 1, {});
    EXPECT_EQ(values_of(c, 4), (Numbers{9.5, 1, 2, 9.5}));
  });
}

TEST(Registers, TheMaskRegisterMayHoldAScalarOrAnAddress) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<float>(counting(128));
    const auto c = locals.empty<float>(128);
    const auto bits = locals.empty<uint8_t>(16);
    Compares(bits, a, 70, CMPMODE::GE, 128);
    SetCmpMask(locals.filled<float>(4, -3));
    Select(c, bits, a, 2, {});
    EXPECT_EQ(values_of(c), numbers(128, [](int i) { return i >= 70 ? i : -3; }));

    SetCmpMask(locals.of<uint64_t>(
        std::vector<uint64_t>{reinterpret_cast<uint64_t>(bits.GetPhyAddr()), 0}));
    Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(c, locals.filled<float>(128, 5), a, 2, {});
    EXPECT_EQ(values_of(c), numbers(128, [](int i) { return i >= 70 ? 5 : i; }));
  });
}

TEST(Registers, ReductionsLeaveTheirResults) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<float>(numbers(128, [](int i) { return i == 70 ? 500 : i; }));
    const auto c = locals.empty<float>(128);
    ReduceSum(c, a, c, 10);
    EXPECT_EQ(GetAccVal<float>(), 45);
    float value = 0;
    float index = 0;
    WholeReduceMax(c, a, 64, 2, 1, 1, 8);
    GetReduceMaxMinCount(value, index);
    EXPECT_EQ(value, 500);
    EXPECT_EQ(std::bit_cast<uint32_t>(index), 70U);
    ReduceMin(c, a[8], c, 20);
    GetReduceRepeatMaxMinSpr(value);
    EXPECT_EQ(value, 8);
    EXPECT_EQ(GetReduceRepeatSumSpr<float>(), 45);
    uint64_t kept = 0;
    GatherMask(c, a, 3, false, 0, {1, 2, 8, 8}, kept);
    EXPECT_EQ(GetGatherMaskRemainCount(), 32U);
    // Its repeats are not held to 255.
    GatherMask(locals.empty<float>(300), a, 7, true, 1, {1, 300, 0, 0}, kept);
    EXPECT_EQ(GetGatherMaskRemainCount(), 300U);
  });
}

}  // namespace
}  // namespace foothill::test
