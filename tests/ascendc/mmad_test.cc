// Mmad against plain loops.
#include "support/cube_steps.h"

namespace foothill::test::cube {
namespace {

TEST(Mmad, TakesEachTypeAndRaggedSizes) {
  for (const Problem& problem : {Problem{32, 48, 64}, Problem{19, 37, 45}, Problem{2, 1, 1}}) {
    EXPECT_EQ(product_of<half>(problem), problem.product());
    EXPECT_EQ(product_of<bfloat16_t>(problem), problem.product());
    EXPECT_EQ(product_of<float>(problem), problem.product());
    EXPECT_EQ(product_of<int8_t>(problem), problem.product());
  }
}

TEST(Mmad, TakesFourBitIntegers) {
  const Problem problem = {20, 18, 128};
  const auto packed = [](const Numbers& values) {
    return numbers(values.size() / 2, [&](int i) {
      return static_cast<int>(values[2 * i + 1]) * 16 + (static_cast<int>(values[2 * i]) & 0xF);
    });
  };
  const GlobalArray<int8_t> a(packed(problem.a));
  const GlobalArray<int8_t> b(packed(transposed(problem.b, 128, 18)));
  EXPECT_EQ(product_from<int32_t>(problem,
                                  [&](CubeSteps& steps) {
                                    return std::pair(
                                        steps.left(a, 20, 64).ReinterpretCast<int4b_t>(),
                                        steps.right(b, 18, 64).ReinterpretCast<int4b_t>());
                                  }),
            problem.product());
}

TEST(Mmad, ReadsASingleRowAsAPlainVector) {
  const Problem problem = {1, 20, 256};
  const GlobalArray<half> a(problem.a);
  const GlobalArray<half> b(transposed(problem.b, 256, 20));
  EXPECT_EQ(product_from<float>(problem,
                                [&](CubeSteps& steps) {
                                  const auto row = steps.buffer<half, TPosition::A2>(256);
                                  LoadData(row, a.tensor(),
                                           LoadData2DParams(0, 1, 1, 0, 0, false, 0));
                                  return std::pair(row, steps.right(b, 20, 256));
                                }),
            problem.product());
}

TEST(Mmad, AddsToABiasAndToEarlierSums) {
  const Problem problem = {18, 32, 16};
  const GlobalArray<half> a(problem.a);
  const GlobalArray<half> b(transposed(problem.b, 16, 32));
  const GlobalArray<half> narrow(counting(32, 100));
  const GlobalArray<float> wide(counting(32, 100));
  for (const bool widens : {false, true}) {
    const GlobalArray<float> c(18 * 32);
    on_cube([&](CubeSteps& steps) {
      const auto narrow_l1 = steps.nz(narrow, 1, 32, 1);
      const auto wide_l1 = steps.nz(wide, 1, 32, 1);
      const auto table = steps.buffer<float, TPosition::C2>(32);
      widens ? DataCopy(table, narrow_l1, {1, 1, 0, 0}) : DataCopy(table, wide_l1, 32);
      const auto left = steps.left(a, 18, 16);
      const auto right = steps.right(b, 32, 16);
      const auto sums = steps.buffer<float, TPosition::CO1>(32 * 32);
      widens ? Mmad(sums, left, right, table, {18, 32, 16, 0, false, false})
             : Mmad(sums, left, right, {18, 32, 16, 0, true, false});
      Mmad(sums, left, right, {18, 32, 16, true, 0, false, false, false});
      CubeSteps::store(c, sums, problem);
    });
    EXPECT_EQ(c.values(),
              changed(problem.product(), [](double sum, int i) { return 2 * sum + 100 + i % 32; }));
  }
}

TEST(Mmad, RoundsFloatsInHf32Mode) {
  const Problem problem = {2, 1, 1, {1 + 0x1p-12, 1 + 0x1p-11 + 0x1p-13}, {1}};
  const GlobalArray<float> a(problem.a);
  const GlobalArray<float> b(problem.b);
  const auto product = [&](bool is_on, bool ties_away) {
    return product_from<float>(problem, [&](CubeSteps& steps) {
      SetHF32Mode(is_on);
      SetHF32TransMode(ties_away);
      return std::pair(steps.left(a, 2, 1), steps.right(b, 1, 1));
    });
  };
  EXPECT_EQ(product(false, true), problem.a);
  EXPECT_EQ(product(true, false), (Numbers{1, 1 + 0x1p-11}));
  EXPECT_EQ(product(true, true), (Numbers{1 + 0x1p-11, 1 + 0x1p-11}));
}

}  // namespace
}  // namespace foothill::test::cube
