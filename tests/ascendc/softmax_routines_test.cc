// The softmax routines, each with the tiling that its host function makes.
#include "support/routine_checks.h"

namespace foothill::test::routines {
namespace {

struct PlainSoftmax {
  PlainSoftmax(const Numbers& x, int columns)
      : maxima(numbers(
            x.size() / columns,
            [&](int r) { return *std::max_element(&x[r * columns], &x[r * columns] + columns); })),
        powers(numbers(x.size(), [&](int i) { return std::exp(x[i] - maxima[i / columns]); })),
        sums(row_sums(powers, columns)),
        shares(numbers(x.size(), [&](int i) { return powers[i] / sums[i / columns]; })) {}

  Numbers maxima, powers, sums, shares;
};

constexpr SoftMaxShapeInfo kPadded = {kHeight, kPitch, kHeight, kCounted};

template <class T, class U>
void check_softmax() {
  constexpr int kLanes = 32 / sizeof(U);
  SoftMaxTiling tiling;
  SoftMaxTilingFunc(ge::Shape({2, 3, kPitch}), sizeof(T), kScratch, tiling);
  const auto out = results_of([&](Locals& locals) {
    const auto x = locals.of<T>(samples(kCells));
    const auto y = locals.empty<T>(kCells), again = locals.empty<T>(kCells);
    const auto whole = locals.empty<T>(kCells);
    const auto sum = locals.empty<U>(kHeight * kLanes), max = locals.empty<U>(kHeight * kLanes);
    SoftMax<T>(y, sum, max, x, locals.empty<uint8_t>(kScratch), tiling, kPadded);
    SimpleSoftMax(again, sum, max, x, tiling, kPadded);
    SoftMax(whole, x, tiling);
    const uint32_t stored[] = {kHeight, kPitch}, original[] = {kHeight, kCounted};
    LocalTensor<T> shaped = x;
    shaped.SetShapeInfo(ShapeInfo(2, stored, 2, original));
    SoftMax<T, true>(x, shaped, SoftMaxTiling());
    return all(y, sum, max, again, whole, x);
  });
  const PlainSoftmax plain(counted(samples(kCells)), kCounted);
  expect_rounded<T>(counted(out.at(0)), plain.shares);
  expect_rounded<U>(out[1], repeated(plain.sums, kLanes));
  EXPECT_EQ(out[2], repeated(plain.maxima, kLanes));
  expect_rounded<T>(counted(out[3]), plain.shares, 2);
  expect_rounded<T>(out[4], PlainSoftmax(samples(kCells), kPitch).shares);
  EXPECT_EQ(counted(out[5]), counted(out[0]));
}

template <class T>
void softmax_with_a_local_config(const LocalTensor<float>& x) {
  static constexpr SoftmaxConfig kConfig = {true, kHeight, kCounted};
  SoftMax<float, false, false, kConfig>(x, x, SoftMaxTiling(), {kHeight, kPitch, 1, 1});
}

TEST(Softmax, AConfigFixesWhatCounts) {
  const auto out = results_of([&](Locals& locals) {
    const auto x = locals.of<float>(samples(kCells));
    softmax_with_a_local_config<int>(x);
    return all(x);
  });
  expect_rounded(counted(out.at(0)), PlainSoftmax(counted(samples(kCells)), kCounted).shares);
}

TEST(Softmax, RowsWithPaddingInEachPairOfTypes) {
  check_softmax<float, float>();
  check_softmax<half, half>();
  check_softmax<half, float>();
}

constexpr SoftmaxConfig kPacked = {.mode = SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};

// Over the two halves of each row. `flash` takes whether it is the second.
template <class Flash>
void check_flash(int lanes, bool divides, const Flash& flash) {
  const Numbers x = samples(2 * kCells);
  const auto out = results_of([&](Locals& locals) {
    const auto first = locals.of<float>(columns_of(x, 2 * kPitch, kPitch));
    const auto second = locals.of<float>(columns_of(x, 2 * kPitch, kPitch, kPitch));
    const auto sum = locals.empty<float>(kHeight * lanes);
    const auto max = locals.empty<float>(kHeight * lanes);
    const auto correction = locals.empty<float>(kHeight * lanes);
    const SoftMaxTiling tiling = SoftMaxFlashV2TilingFunc({kHeight, kPitch}, 4, 4, kScratch);
    flash(std::false_type(), first, sum, max, correction, tiling);
    flash(std::true_type(), second, sum, max, correction, tiling);
    return all(first, second, sum, max, correction);
  });
  const PlainSoftmax plain(x, 2 * kPitch);
  const Numbers joined = numbers(2 * kCells, [&](int i) {
    const int row = i / (2 * kPitch), place = row * kPitch + i % kPitch;
    return i / kPitch % 2 == 0 ? out.at(0)[place] * out[4][row * lanes] : out.at(1)[place];
  });
  expect_rounded(joined, divides ? plain.shares : plain.powers, 4);
  expect_rounded(out[2], repeated(plain.sums, lanes), 2);
  EXPECT_EQ(out[3], repeated(plain.maxima, lanes));
}

TEST(Softmax, FlashFormsJoinToTheSoftmaxOfWholeRows) {
  check_flash(8, true, [](auto is_update, auto x, auto sum, auto max, auto factor, auto tiling) {
    SoftmaxFlash<float, true>(x, sum, max, x, factor, sum, max, tiling, is_update);
  });
  check_flash(8, false, [](auto is_update, auto x, auto sum, auto max, auto factor, auto tiling) {
    SoftmaxFlashV2<float, is_update>(x, sum, max, x, factor, sum, max, tiling);
  });
  check_flash(1, false, [](auto is_update, auto x, auto sum, auto max, auto factor, auto tiling) {
    SoftmaxFlashV2<float, is_update, true, false, false, kPacked>(x, sum, max, x, factor, sum, max,
                                                                  tiling);
  });
}

TEST(Softmax, TheLogarithmIsTheNaturalOneAndSaysSo) {
  LogSoftMaxTiling tiling;
  LogSoftMaxTilingFunc(ge::Shape({kHeight, kPitch}), 4, kScratch, tiling);
  Numbers logs;
  const auto body = [&] {
    Locals locals;
    const auto x = locals.of<float>(samples(kCells));
    LogSoftMax(x, locals.empty<float>(kHeight * 8), locals.empty<float>(kHeight * 8), x, tiling);
    logs = values_of(x);
  };
  testing::internal::CaptureStderr();
  ICPU_RUN_KF(body, 1);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("base 10"), std::string::npos);
  const PlainSoftmax plain(samples(kCells), kPitch);
  expect_rounded(logs, numbers(kCells, [&](int i) { return std::log(plain.shares[i]); }));
}

TEST(Softmax, TheGradientIsTheJacobiansProduct) {
  const Numbers y = counted(samples(kCells)), dy = counted(samples(kCells, 1));
  const auto out = results_of([&](Locals& locals) {
    const auto src = locals.of<float>(samples(kCells)), grad = locals.of<float>(samples(kCells, 1));
    const auto dx = locals.empty<float>(kCells);
    const auto front = locals.empty<float>(kHeight * 8), same = locals.empty<float>(kHeight * 8);
    SoftmaxGrad(dx, grad, src, {}, false, kPadded);
    SoftmaxGrad(front, grad, src, locals.empty<uint8_t>(32), {}, true, kPadded);
    SoftmaxGradFront(same, grad, src, {}, kPadded);
    return all(dx, front, same);
  });
  EXPECT_EQ(counted(out.at(0)), numbers(y.size(), [&](int i) {
              double sum = 0;
              for (int j = i - i % kCounted; j < i - i % kCounted + kCounted; ++j)
                sum += dy[j] * ((i == j ? y[i] : 0) - y[i] * y[j]);
              return sum;
            }));
  EXPECT_EQ(
      out[1],
      repeated(row_sums(numbers(y.size(), [&](int i) { return y[i] * dy[i]; }), kCounted), 8));
  EXPECT_EQ(out[2], out[1]);
}

TEST(Softmax, RowsWithAMaskedMaximumAreReplaced) {
  std::vector<bool> found;
  const auto out = results_of([&](Locals& locals) {
    const auto y = locals.filled<half>(3 * 16, 1);
    const SoftMaxShapeInfo shape = {3, 16, 3, 16};
    const auto max = locals.of<float>(repeated({5, -2, 1}, 8));
    found = {AdjustSoftMaxRes(y, max, 0xC0000000, 7, shape), AdjustSoftMaxRes(y, max, 0, 8, shape),
             AdjustSoftMaxRes<half, float, false, 1>(y, locals.of<float>(Numbers{1, 1, 0}), 0, 9,
                                                     shape)};
    return all(y);
  });
  EXPECT_EQ(out.at(0), repeated({1, 7, 9}, 16));
  EXPECT_EQ(found, std::vector({true, false, true}));
}

}  // namespace
}  // namespace foothill::test::routines
