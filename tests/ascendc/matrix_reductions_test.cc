
#include "support/kernel_checks.h"

namespace foothill::test {
namespace {

using namespace AscendC;

using Pattern::Reduce::AR;
using Pattern::Reduce::RA;

TEST(MatrixReductions, AlongEitherAxis) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<float>(Numbers{1, 2, 3, 0, 0, 0, 0, 0, 4, 0, 8, 0, 0, 0, 0, 0});
    const auto c = locals.empty<float>(8);
    const auto tmp = locals.empty<uint8_t>(32);
    const uint32_t shape[] = {2, 3};
    ReduceMean<float, AR>(c, a, tmp, shape, true);
    EXPECT_EQ(values_of(c, 2), (Numbers{2, 4}));
    ReduceMean<float, RA, true>(c, a, shape, true);
    EXPECT_EQ(values_of(c, 3), (Numbers{2.5, 1, 5.5}));
    ReduceProd<float, RA>(c, a, shape, true);
    EXPECT_EQ(values_of(c, 3), (Numbers{4, 0, 24}));
    ReduceAll<float, AR>(c, a, shape, true);
    EXPECT_EQ(values_of(c, 2), (Numbers{1, 0}));
    ReduceAny<float, AR>(c, a, shape, false);
    EXPECT_EQ(values_of(c, 2), (Numbers{1, 0}));
    const auto flags = locals.of<uint8_t>(Numbers{0, 1, 0, 0, 0, 1});
    const auto any = locals.empty<uint8_t>(3);
    ReduceAny<uint8_t, RA>(any, flags, shape, false);
    EXPECT_EQ(values_of(any), (Numbers{0, 1, 1}));
  });
}

TEST(MatrixReductions, MeanAddsInTheTypeAskedFor) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<half>(numbers(32, [](int i) { return i < 16 ? 40000 : i; }));
    const auto c = locals.empty<half>(2);
    Mean<half, float>(c, a, {2, 16, 4});
    EXPECT_EQ(values_of(c), (Numbers{40000, 17.5}));
    Mean(c, a, locals.empty<uint8_t>(32), MeanParams{2, 16, 4});
    EXPECT_EQ(values_of(c), (Numbers{HUGE_VAL, 17.5}));
  });
}

TEST(MatrixReductions, SumsOfRepeatsAndOfXors) {
  with_locals([](Locals& locals) {
    const auto c = locals.filled<float>(6, -1);
    RepeatReduceSum(c, locals.of<float>(counting(48)), 3, 10, 0, 1, 2, 2);
    EXPECT_EQ(values_of(c), (Numbers{45, -1, 205, -1, 365, -1}));
    const auto sum = locals.empty<int16_t>(1);
    ReduceXorSum(sum, locals.of<int16_t>(Numbers{1, 6, -1, 9}),
                 locals.of<int16_t>(Numbers{3, 3, 0, 0}), 3);
    EXPECT_EQ(values_of(sum), (Numbers{2 + 5 - 1}));
  });
}

TEST(MatrixReductions, RunningSums) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<float>(counting(24));
    const auto c = locals.empty<float>(24);
    const auto last = locals.empty<float>(8);
    CumSum<float>(c, last, a, {3, 8});
    const auto along_row = [](int i) { return (i / 8 * 8 + i) * (i % 8 + 1) / 2; };
    EXPECT_EQ(values_of(c), numbers(24, along_row));
    EXPECT_EQ(values_of(last), numbers(8, [&](int i) { return along_row(16 + i); }));

    static constexpr CumSumConfig kDown = {false, true, false};
    CumSum<float, kDown>(a, {}, a, locals.empty<uint8_t>(32), {3, 8});
    EXPECT_EQ(values_of(a), numbers(24, [](int i) { return (i % 8 + i) * (i / 8 + 1) / 2; }));

    // In half, 2048 + 1 would stay 2048 for ever.
    const auto h = locals.of<half>(numbers(16, [](int i) { return i == 0 ? 2048 : 1; }));
    CumSum<half, kDown>(h, {}, h, {1, 16});
    CumSum<half>(h, locals.empty<half>(16), h, {1, 16});
    EXPECT_EQ(values_of(h)[14], 2062);
  });
}

}  // namespace
}  // namespace foothill::test
