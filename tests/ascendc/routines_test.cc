// The routines with a tiling struct, each with the tiling that its host function makes.
#include <cmath>
#include <numeric>

#include "support/kernel_session.h"
#include "tiling/tiling_api.h"

namespace optiling {

// The author's own may have the name of a routine's.
BEGIN_TILING_DATA_DEF(DeepNormTiling)
TILING_DATA_FIELD_DEF(uint32_t, cores);
TILING_DATA_FIELD_DEF_STRUCT(UnPadTiling, unpad);
END_TILING_DATA_DEF

}  // namespace optiling

namespace foothill::test {
namespace {

using namespace AscendC;

constexpr int kHeight = 6;
constexpr int kPitch = 32;
constexpr int kCounted = 27;
constexpr int kCells = kHeight * kPitch;
constexpr uint32_t kScratch = 4096;
constexpr double kEpsilon = 0.25;

// Eighths from -4 to 4, which every type holds exactly.
Numbers samples(int count, int seed = 0) {
  return numbers(count, [&](int i) { return ((i * i * 7 + i * 13 + seed * 29) % 67 - 33) / 8.0; });
}

// `columns` elements from each row of `pitch`.
Numbers columns_of(const Numbers& matrix, int pitch, int columns, int first = 0) {
  return numbers(matrix.size() / pitch * columns,
                 [&](int i) { return matrix[i / columns * pitch + first + i % columns]; });
}

Numbers counted(const Numbers& matrix) { return columns_of(matrix, kPitch, kCounted); }

Numbers row_sums(const Numbers& matrix, int columns) {
  return numbers(matrix.size() / columns, [&](int row) {
    return std::accumulate(&matrix[row * columns], &matrix[row * columns] + columns, 0.0);
  });
}

Numbers repeated(const Numbers& values, int times) {
  return numbers(values.size() * times, [&](int i) { return values[i / times]; });
}

// Within `roundings` times T's rounding error.
template <class T = float>
void expect_rounded(const Numbers& actual, const Numbers& expected, int roundings = 1) {
  ASSERT_EQ(actual.size(), expected.size());
  const double unit = roundings * (sizeof(T) == 2 ? 0x1p-11 : 0x1p-24);
  for (size_t i = 0; i < actual.size(); ++i)
    ASSERT_NEAR(actual[i], expected[i], unit * std::max(std::abs(expected[i]), 0x1p-14)) << i;
}

// Runs `body` on one core, and returns the tensors' values that it returns.
template <class Body>
std::vector<Numbers> results_of(const Body& body) {
  std::vector<Numbers> results;
  on_cores(1, [&] {
    Locals locals;
    results = body(locals);
  });
  return results;
}

template <class... Tensors>
std::vector<Numbers> all(const Tensors&... tensors) {
  return {values_of(tensors)...};
}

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

// Element i is in the set set_of(i), and has the parameters of parameter_of(i).
struct PlainNorm {
  template <class SetOf, class ParameterOf>
  PlainNorm(const Numbers& x, int sets, const SetOf& set_of, const ParameterOf& parameter_of)
      : means(sets), variances(sets) {
    const int count = x.size();
    const Numbers gamma = samples(count, 1), beta = samples(count, 2);
    for (int i = 0; i < count; ++i) {
      means[set_of(i)] += x[i];
      variances[set_of(i)] += x[i] * x[i];
    }
    const int members = count / sets;
    for (int set = 0; set < sets; ++set) {
      means[set] /= members;
      variances[set] = variances[set] / members - means[set] * means[set];
    }
    scales = numbers(sets, [&](int set) { return std::pow(variances[set] + kEpsilon, -0.5); });
    plain = numbers(count, [&](int i) { return (x[i] - means[set_of(i)]) * scales[set_of(i)]; });
    y = numbers(count,
                [&](int i) { return plain[i] * gamma[parameter_of(i)] + beta[parameter_of(i)]; });
  }
  explicit PlainNorm(const Numbers& rows)
      : PlainNorm(
            rows, kHeight, [](int i) { return i / kCounted; }, [](int i) { return i % kCounted; }) {
  }

  Numbers means, variances, scales, plain, y;
};

template <class T>
struct NormOperands {
  NormOperands(Locals& locals, int sets)
      : x(locals.of<T>(samples(kCells))),
        gamma(locals.of<T>(samples(kPitch, 1))),
        beta(locals.of<T>(samples(kPitch, 2))),
        y(locals.empty<T>(kCells)),
        mean(locals.empty<T>(sets)),
        variance(locals.empty<T>(sets)),
        tmp(locals.empty<uint8_t>(kScratch)) {}

  LocalTensor<T> x, gamma, beta, y, mean, variance;
  LocalTensor<uint8_t> tmp;
};

// norm(operands) must leave y, the means and the variances of `plain`.
template <class T, class Norm>
void check_norm(const PlainNorm& plain, const Norm& norm) {
  const auto out = results_of([&](Locals& locals) {
    const NormOperands<T> t(locals, plain.means.size());
    norm(t);
    return all(t.y, t.mean, t.variance);
  });
  expect_rounded<T>(plain.y.size() < kCells ? counted(out.at(0)) : out.at(0), plain.y);
  expect_rounded<T>(out[1], plain.means);
  expect_rounded<T>(out[2], plain.variances);
}

const ge::Shape kStoredShape({2, 3, kPitch});
const ge::Shape kOriginalShape({2, 3, kCounted});
const ge::Shape kBothShapes({2, 3, kPitch, kCounted});

TEST(Norms, LayerNormAndDeepNormWorkOnRows) {
  const Numbers x = counted(samples(kCells));
  LayerNormTiling layer;
  GetLayerNormNDTilingInfo(kBothShapes, kScratch, 2, false, layer);
  check_norm<half>(PlainNorm(x), [&](const auto& t) {
    LayerNorm(t.y, t.mean, t.variance, t.x, t.gamma, t.beta, t.tmp, kEpsilon, layer);
  });
  DeepNormTiling deep;
  ASSERT_TRUE(GetDeepNormTilingInfo(kStoredShape, kOriginalShape, kScratch, 4, false, false, deep));
  check_norm<float>(PlainNorm(numbers(x.size(), [&](int i) { return 3 * x[i] + std::abs(x[i]); })),
                    [&](const auto& t) {
                      Abs(t.y, t.x, kCells);
                      DeepNorm(t.y, t.mean, t.variance, t.x, t.y, t.beta, t.gamma, 3, kEpsilon,
                               deep);
                    });
}

TEST(Norms, BatchNormWorksDownTheFirstAxis) {
  BatchNormTiling tiling;
  const ge::Shape shape({8, 3, 8});
  ASSERT_TRUE(GetBatchNormNDTilingInfo(shape, shape, kScratch, 4, false, tiling));
  check_norm<float>(
      PlainNorm(
          samples(kCells), 24, [](int i) { return i % 24; }, [](int i) { return i / 24; }),
      [&](const auto& t) {
        BatchNorm(t.y, t.mean, t.variance, t.x, t.gamma, t.beta, kEpsilon, tiling);
      });
}

TEST(Norms, GroupNormHasParametersForEachChannel) {
  GroupNormTiling tiling;
  GetGroupNormNDTilingInfo(ge::Shape({2, 6, 2, 8}), kScratch, 4, false, 3, tiling);
  check_norm<float>(
      PlainNorm(
          samples(kCells), 6, [](int i) { return i / 32; }, [](int i) { return i / 16 % 6; }),
      [&](const auto& t) {
        GroupNorm(t.y, t.mean, t.variance, t.x, t.gamma, t.beta, t.tmp, kEpsilon, tiling);
      });
}

constexpr LayerNormConfig kBare = {true, true, true};
constexpr NormalizeConfig kFixedRows = {ReducePattern::AR, kHeight};

TEST(Norms, FormsThatGiveTheInverseRoot) {
  LayerNormSeparateTiling tiling;
  GetLayerNormNDTilingInfo(ge::Shape({kHeight, kCounted}), kScratch, 4, false, true, tiling);
  const PlainNorm plain(counted(samples(kCells)));
  const auto out = results_of([&](Locals& locals) {
    const NormOperands<float> t(locals, kHeight);
    const LayerNormPara shape = {kHeight, kCounted, kPitch};
    const auto bare = locals.empty<float>(kCells), given = locals.empty<float>(kCells);
    const auto rstd = locals.empty<float>(kHeight);
    const LocalTensor<float> none;
    LayerNorm(t.y, t.mean, t.variance, t.x, t.gamma, t.beta, kEpsilon, t.tmp, shape, tiling);
    LayerNorm<float, float, false, kBare>(bare, none, none, t.x, none, none, kEpsilon, shape,
                                          tiling);
    Normalize<float, float, false, kFixedRows>(given, rstd, locals.filled<float>(kHeight, 1),
                                               locals.filled<float>(kHeight, 3.75), t.x, t.gamma,
                                               t.beta, kEpsilon, {1, kCounted, kPitch});
    return all(t.y, t.mean, t.variance, bare, given, rstd);
  });
  expect_rounded(counted(out.at(0)), plain.y);
  expect_rounded(out[1], plain.means);
  expect_rounded(out[2], plain.scales);
  expect_rounded(counted(out[3]), plain.plain);
  const Numbers x = samples(kCells), gamma = samples(kPitch, 1), beta = samples(kPitch, 2);
  EXPECT_EQ(counted(out[4]), counted(numbers(kCells, [&](int i) {
              return (x[i] - 1) / 2 * gamma[i % kPitch] + beta[i % kPitch];
            })));
  EXPECT_EQ(out[5], Numbers(kHeight, 0.5));
}

TEST(Norms, RmsNormDoesNotCentre) {
  RmsNormTiling tiling;
  ASSERT_TRUE(GetRmsNormTilingInfo(kStoredShape, kOriginalShape, kScratch, 2, tiling));
  const auto out = results_of([&](Locals& locals) {
    const NormOperands<half> t(locals, 1);
    RmsNorm(t.x, t.x, t.gamma, t.tmp, kEpsilon, tiling);
    return all(t.x);
  });
  const Numbers x = counted(samples(kCells)), gamma = samples(kPitch, 1);
  const Numbers squares = row_sums(numbers(x.size(), [&](int i) { return x[i] * x[i]; }), kCounted);
  expect_rounded<half>(counted(out.at(0)), numbers(x.size(), [&](int i) {
                         return x[i] * gamma[i % kCounted] /
                                std::sqrt(squares[i / kCounted] / kCounted + kEpsilon);
                       }));
}

TEST(Norms, GradientsAgreeWithDifferences) {
  LayerNormGradTiling tiling;
  LayerNormGradBetaTiling beta_tiling;
  GetLayerNormGradNDTilingInfo(kBothShapes, kScratch, 4, false, tiling);
  GetLayerNormGradBetaNDTilingInfo(kBothShapes, kScratch, 4, false, beta_tiling);
  const Numbers x = counted(samples(kCells)), dy = counted(samples(kCells, 3));
  const PlainNorm plain(x);
  const auto out = results_of([&](Locals& locals) {
    const NormOperands<float> t(locals, 1);
    const auto grad = locals.of<float>(samples(kCells, 3)),
               normalised = locals.empty<float>(kCells);
    LayerNormGrad(t.y, normalised, grad, t.x, locals.of<float>(plain.variances),
                  locals.of<float>(plain.means), t.gamma, t.tmp, kEpsilon, tiling);
    LayerNormGradBeta(t.gamma, t.beta, normalised, grad, beta_tiling);
    return all(t.y, t.gamma, t.beta);
  });
  const auto loss = [&](int i, double step) {
    Numbers moved = x;
    moved[i] += step;
    return std::inner_product(dy.begin(), dy.end(), PlainNorm(moved).y.cbegin(), 0.0);
  };
  // Terms of up to 16 carry the rounding of the float moments.
  constexpr double kBound = 16 * 8 * 0x1p-24;
  const Numbers dx = counted(out.at(0));
  Numbers of_gamma(kCounted), of_beta(kCounted);
  for (int i = 0; i < std::ssize(x); ++i) {
    ASSERT_NEAR(dx[i], (loss(i, 1e-4) - loss(i, -1e-4)) / 2e-4, kBound) << i;
    of_gamma[i % kCounted] += dy[i] * plain.plain[i];
    of_beta[i % kCounted] += dy[i];
  }
  for (int i = 0; i < kCounted; ++i) ASSERT_NEAR(out[1][i], of_gamma[i], kBound) << i;
  EXPECT_EQ(counted(out[2]), of_beta);
}

template <class T, bool kHasIndices, TopKMode kMode>
void check_top_k(bool takes_largest) {
  constexpr int kTaken = 5;
  constexpr bool kIsSmall = kMode == TopKMode::TOPK_NSMALL;
  constexpr int kValuePitch = kIsSmall ? kTaken : 32 / sizeof(T);
  constexpr int kIndexPitch = kIsSmall ? kTaken : 8;
  TopkTiling tiling;
  ASSERT_TRUE(TopKTilingFunc(*platform_ascendc::PlatformAscendCManager::GetInstance(), kPitch,
                             kHeight, kTaken, sizeof(T), kHasIndices, kMode, takes_largest,
                             tiling));
  const auto out = results_of([&](Locals& locals) {
    const auto values = locals.empty<T>(kHeight * kValuePitch);
    const auto indices = locals.empty<int32_t>(kHeight * kIndexPitch);
    TopK<T, kHasIndices, true, false, kMode>(values, indices, locals.of<T>(samples(kCells)),
                                             locals.of<int32_t>(counting(kCells, 100)),
                                             locals.filled<bool>(kHeight, 0), kTaken, tiling,
                                             {kHeight, kPitch, kCounted}, takes_largest);
    return all(values, indices);
  });
  Numbers values, indices;
  for (int row = 0; row < kHeight; ++row) {
    Numbers left = columns_of(samples(kCells), kCells, kCounted, row * kPitch);
    for (int i = 0; i < kTaken; ++i) {
      const auto best = takes_largest ? std::max_element(left.begin(), left.end())
                                      : std::min_element(left.begin(), left.end());
      values.push_back(std::exchange(*best, takes_largest ? -99 : 99));
      indices.push_back(best - left.begin() +
                        (kHasIndices ? 100 + (kIsSmall ? row * kPitch : 0) : 0));
    }
  }
  EXPECT_EQ(columns_of(out.at(0), kValuePitch, kTaken), values);
  EXPECT_EQ(columns_of(out[1], kIndexPitch, kTaken), indices);
}

TEST(RowRoutines, TopKInBothModes) {
  check_top_k<half, false, TopKMode::TOPK_NORMAL>(true);
  check_top_k<float, true, TopKMode::TOPK_NORMAL>(false);
  check_top_k<float, true, TopKMode::TOPK_NSMALL>(true);
}

TEST(RowRoutines, PadAndUnPad) {
  UnPadTiling unpad;
  PadTiling widen, fill;
  const ge::Shape wide({kHeight, kPitch}), narrow({kHeight, kCounted});
  UnPadTilingFunc(wide, kScratch, 2, unpad);
  PadTilingFunc(narrow, narrow, kScratch, 2, widen);
  PadTilingFunc(wide, narrow, kScratch, 2, fill);
  const auto out = results_of([&](Locals& locals) {
    const auto x = locals.of<half>(counting(kCells));
    const auto packed = locals.empty<half>(kHeight * kCounted), moved = locals.empty<half>(kCells);
    UnPad(packed, x, {0, kPitch - kCounted}, unpad);
    Pad(moved, packed, {2, 3, -7}, locals.empty<uint8_t>(kScratch), widen);
    Pad(x, x, {0, 5, -1}, fill);
    return all(packed, moved, x);
  });
  EXPECT_EQ(out.at(0), counted(counting(kCells)));
  EXPECT_EQ(out[1],
            numbers(kCells, [](int i) { return i % kPitch < 2 || i % kPitch > 28 ? -7 : i - 2; }));
  EXPECT_EQ(out[2], numbers(kCells, [](int i) { return i % kPitch < kCounted ? i : -1; }));
}

TEST(RowRoutines, AMaskOfBytesSelects) {
  const Numbers mask = numbers(3 * 32, [](int i) { return i % 3 * (i % 50); });
  const auto out = results_of([&](Locals& locals) {
    const auto x = locals.of<float>(counting(3 * 16, 1));
    const auto flags = locals.of<uint8_t>(mask), tmp = locals.empty<uint8_t>(32);
    LocalTensor<float> y[2];
    for (LocalTensor<float>& each : y) each = locals.empty<float>(3 * 16);
    SelectWithBytesMask(y[0], x, -1, flags, tmp, {3, 16, 32});
    Select(y[1], -1, x, flags, tmp, SelectWithBytesMaskShapeInfo{3, 16, 32});
    return all(y[0], y[1]);
  });
  const Numbers set = columns_of(mask, 32, 16);
  EXPECT_EQ(out.at(0), numbers(48, [&](int i) { return set[i] != 0 ? -1 : i + 1; }));
  EXPECT_EQ(out[1], numbers(48, [&](int i) { return set[i] != 0 ? i + 1 : -1; }));
}

// counting(...) with these sizes, and its axes put in this order.
Numbers permuted(const std::vector<int>& sizes, const std::vector<int>& order) {
  return numbers(std::accumulate(sizes.begin(), sizes.end(), 1, std::multiplies()), [&](int i) {
    int place = 0;
    for (auto axis = order.rbegin(); axis != order.rend(); i /= sizes[*axis++]) {
      place += i % sizes[*axis] *
               std::accumulate(sizes.begin() + *axis + 1, sizes.end(), 1, std::multiplies());
    }
    return place;
  });
}

Numbers confused(TransposeType type, const std::vector<int64_t>& sizes) {
  const ge::Shape shape(sizes);
  ConfusionTransposeTiling tiling;
  GetConfusionTransposeTilingInfo(shape, kScratch, 2, static_cast<uint32_t>(type), tiling);
  return results_of([&](Locals& locals) {
           const auto y = locals.empty<int16_t>(shape.GetShapeSize());
           ConfusionTranspose(y, locals.of<int16_t>(counting(y.GetSize())), type, tiling);
           return all(y);
         })
      .at(0);
}

TEST(RowRoutines, ConfusionTransposePermutesTheAxesOfFractals) {
  using enum TransposeType;
  // The source's axes are B, N, the strips of a head, S, and the columns of a strip.
  const std::vector<int64_t> shape = {2, 3, 32, 32};
  const std::vector axes = {2, 3, 2, 32, 16};
  EXPECT_EQ(confused(TRANSPOSE_NZ2ND_0213, shape), permuted(axes, {0, 3, 1, 2, 4}));
  EXPECT_EQ(confused(TRANSPOSE_NZ2ND_012_WITHOUT_N, shape), permuted(axes, {0, 3, 1, 2, 4}));
  EXPECT_EQ(confused(TRANSPOSE_NZ2ND_012_WITH_N, shape), permuted(axes, {0, 1, 3, 2, 4}));
  EXPECT_EQ(confused(TRANSPOSE_NZ2NZ_012_WITH_N, shape), counting(6144));
  EXPECT_EQ(confused(TRANSPOSE_NZ2NZ_012_WITHOUT_N, shape), counting(6144));
  EXPECT_EQ(confused(TRANSPOSE_NZ2NZ_0213, {1, 32, 16, 32}),
            permuted({32, 2, 16, 16}, {2, 1, 0, 3}));
  EXPECT_EQ(confused(TRANSPOSE_ND2ND_ONLY, {16, 48}), permuted({16, 48}, {1, 0}));
}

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
}  // namespace foothill::test
