// The norms, each with the tiling that its host function makes.
#include "support/routine_checks.h"

namespace foothill::test::routines {
namespace {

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

}  // namespace
}  // namespace foothill::test::routines
