#include <cmath>
#include <functional>
#include <numbers>

#include "support/kernel_session.h"

namespace foothill::test {
namespace {

using namespace AscendC;
using Floats = LocalTensor<float>;

// Runs call(dst, x, y, tmp) on tensors of x and y, and returns dst.
template <class T = float, class Call>
Numbers result_of(const Numbers& x, const Numbers& y, const Call& call) {
  Numbers found;
  on_cores(1, [&] {
    Locals locals;
    const auto dst = locals.filled<T>(x.size(), 99);
    call(dst, locals.of<T>(x), locals.of<T>(y), locals.empty<uint8_t>(256));
    found = values_of(dst);
  });
  return found;
}

void expect_near(const char* name, const Numbers& found, const Numbers& expected) {
  ASSERT_EQ(found.size(), expected.size()) << name;
  for (size_t i = 0; i < found.size(); ++i)
    EXPECT_FLOAT_EQ(found[i], expected[i]) << name << " at " << i;
}

const Numbers kSmall = {-0.875, -0.5, -0.125, 0, 0.0625, 0.25, 0.75, 0.9375};
const Numbers kWide = {-7.5, -2.5, -1.25, -0.5, 0.5, 1.5, 2.75, 9};
const Numbers kAboveOne = {1.125, 1.5, 2.5, 3, 7.75, 10, 100, 1000};

#define CHECK_ON(inputs, call, formula)                                           \
  expect_near(#call,                                                              \
              result_of(inputs, kAboveOne,                                        \
                        [](Floats c, Floats a, [[maybe_unused]] Floats b,         \
                           [[maybe_unused]] LocalTensor<uint8_t> tmp) { call; }), \
              numbers(8, [](int i) {                                              \
                const double x = (inputs)[i];                                     \
                [[maybe_unused]] const double y = kAboveOne[i];                   \
                return formula;                                                   \
              }))

double tanh_gelu(double x) {
  // 1 + tanh(z) is written so that it does not cancel.
  const double z = std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * std::pow(x, 3));
  return x / 2 * std::exp(z) / std::cosh(z);
}

TEST(Mathematics, ElementaryFunctions) {
  CHECK_ON(kWide, Tan(c, a), std::sin(x) / std::cos(x));
  CHECK_ON(kSmall, Asin(c, a, 8), std::atan2(x, std::sqrt(1 - x * x)));
  CHECK_ON(kSmall, Acos(c, a, tmp), std::atan2(std::sqrt(1 - x * x), x));
  CHECK_ON(kWide, Atan(c, a, tmp, 8), std::atan2(x, 1));
  CHECK_ON(kWide, (Sinh<float, true>(c, a, tmp, 8)), (std::exp(x) - std::exp(-x)) / 2);
  CHECK_ON(kWide, Cosh(c, a, 8), (std::exp(x) + std::exp(-x)) / 2);
  CHECK_ON(kWide, Asinh(c, a, 8), std::log(x + std::sqrt(x * x + 1)));
  CHECK_ON(kAboveOne, Acosh(c, a, 8), std::log(x + std::sqrt(x * x - 1)));
  CHECK_ON(kSmall, Atanh(c, a, 8), std::log((1 + x) / (1 - x)) / 2);
  CHECK_ON(kAboveOne, Log2(c, a, tmp, 8), std::log(x) / std::log(2));
  CHECK_ON(kAboveOne, Log10(c, a, 8), std::log(x) / std::log(10));
  CHECK_ON(kSmall, Erfc(c, a, 8), 1 - std::erf(x));
  CHECK_ON(kWide, Lgamma(c, a, 8), std::log(std::abs(std::tgamma(x))));
  CHECK_ON(kWide, Hypot(c, a, b), std::sqrt(x * x + y * y));
  CHECK_ON(kWide, (Exp<float, 15, false>(c, a, tmp, 8)), std::exp(x));
  CHECK_ON(kWide, (Exp<float, 10>(c, a, 8)), std::exp(x));
  CHECK_ON(kWide, (Exp<float, true>(c, a, 8)), std::exp(x));
  CHECK_ON(kWide, Axpy(c, a, 3, tmp, 8), 99 + 3 * x);
}

TEST(Mathematics, DigammaIsTheSlopeOfLgamma) {
  const auto slope = [](double x) {
    return static_cast<double>((std::lgamma(x + 1e-6L) - std::lgamma(x - 1e-6L)) / 2e-6L);
  };
  const auto digamma = [](Floats c, Floats a, Floats, LocalTensor<uint8_t>) { Digamma(c, a); };
  for (const Numbers& x : {kWide, kAboveOne})
    expect_near("Digamma", result_of(x, x, digamma),
                numbers(8, [&](int i) { return slope(x[i]); }));
  const Numbers poles = result_of({0, -3, HUGE_VAL}, {0}, digamma);
  EXPECT_EQ(poles.at(0), -HUGE_VAL);
  EXPECT_TRUE(std::isnan(poles.at(1)));
  EXPECT_EQ(poles.at(2), HUGE_VAL);
}

TEST(Mathematics, RoundingAndLimits) {
  CHECK_ON(kSmall, Sign(c, a, 8), x == 0 ? 0 : x / std::abs(x));
  CHECK_ON(kWide, Trunc(c, a, 8), static_cast<int>(x));
  CHECK_ON(kWide, Ceil(c, a), -std::floor(-x));
  CHECK_ON(kWide, Ceil(c, a, Ceil(15, 2)), -std::floor(-x));
  CHECK_ON(kWide, Rint(c, a, 8), x - std::remainder(x, 1));
  CHECK_ON(kWide, Frac(c, a, 8), x - static_cast<int>(x));
  CHECK_ON(kWide, Fmod(c, a, b, tmp, 8), x - static_cast<int>(x / y) * y);
  CHECK_ON(kWide, Clamp(c, a, -2, 2.5F, 8), std::clamp(x, -2.0, 2.5));
  CHECK_ON(kWide, (Muls(b, b, -1, 8), Clamp(c, a, b, 2, 8)), std::clamp(x, -y, 2.0));
}

TEST(Mathematics, Activations) {
  CHECK_ON(kWide, Silu(c, a, 8), x / (1 + std::exp(-x)));
  CHECK_ON(kWide, Swish(c, a, 8, 0.5F), x / (1 + std::exp(-x / 2)));
  CHECK_ON(kWide, (Gelu<float, true, false>(c, a, tmp, 8)), tanh_gelu(x));
  CHECK_ON(kWide, FasterGelu(c, a, 8),
           x / (1 + std::exp(-1.702 * std::abs(x))) * std::exp(0.851 * (x - std::abs(x))));
  CHECK_ON(kWide, GeGLU(c, b, a, 8), y * tanh_gelu(x));
  CHECK_ON(kWide, ReGlu(c, b, a, tmp, 8), x > 0 ? x * y : 0);

  // The parabola stays within 0.02 of the true function, and meets it far from 0.
  const Numbers found =
      result_of(kWide, kWide, [](Floats c, Floats a, Floats, auto) { FasterGeluV2(c, a, 8); });
  for (int i = 0; i < 8; ++i)
    EXPECT_NEAR(found.at(i), kWide[i] * std::erfc(-kWide[i] / std::sqrt(2)) / 2,
                std::abs(kWide[i]) > 7 ? 1e-9 : 0.02);
}

TEST(Mathematics, IntegersAreExact) {
  EXPECT_EQ(result_of<int32_t>({3, -2, 7, 5, -1, 1}, {19, 5, 0, -1, -3, -2},
                               [](auto c, auto a, auto b, auto) { Power(c, a, b); }),
            (Numbers{1162261467, -32, 1, 0, -1, 1}));
  EXPECT_EQ(result_of<int16_t>({0x0FF0, -1, 5}, {0x00FF, 1, 5},
                               [](auto c, auto a, auto b, auto) { Xor(c, a, b, 2); }),
            (Numbers{0x0F0F, -2, 99}));
  EXPECT_EQ(
      result_of<int16_t>({5, 6, -5, -6}, {0},
                         [](auto c, auto a, auto, auto) { ShiftRight(c, a, 2, 4, 1, {}, true); }),
      (Numbers{1, 2, -1, -1}));
}

TEST(Mathematics, HalfIsRoundedOnce) {
  EXPECT_EQ(
      result_of<half>({1, 30000}, {1, 40000}, [](auto c, auto a, auto b, auto) { Hypot(c, a, b); }),
      (Numbers{1448.0 / 1024, 49984}));
}

TEST(Mathematics, ApproximateCallsAreExactAndSaySo) {
  Numbers roots;
  Numbers inverses;
  Numbers from_built_ins;
  const auto kernel = [&] {
    Locals locals;
    const auto a = locals.of<float>(Numbers{0.25, 16});
    const auto c = locals.empty<float>(2);
    Rsqrt(c, a, 2);
    roots = values_of(c);
    Reciprocal(c, a, 2);
    inverses = values_of(c);
    set_vector_mask(0, 3);
    vrsqrt(c.GetPhyAddr(), a.GetPhyAddr(), 1, 1, 1, 8, 8);
    vrec(c.GetPhyAddr(), c.GetPhyAddr(), 1, 1, 1, 8, 8);
    from_built_ins = values_of(c);
  };
  testing::internal::CaptureStderr();
  ICPU_RUN_KF(kernel, 1);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("[approximation]"), std::string::npos);
  EXPECT_EQ(roots, (Numbers{2, 0.25}));
  EXPECT_EQ(inverses, (Numbers{4, 0.0625}));
  EXPECT_EQ(from_built_ins, (Numbers{0.5, 4}));
}

#undef CHECK_ON

}  // namespace
}  // namespace foothill::test

// An author's own, which the routines of these names must not disturb.
namespace own_routines {

using namespace AscendC;

template <class T>
int Sign(const LocalTensor<T>& /*dst*/, const LocalTensor<T>& /*src*/, uint32_t /*count*/) {
  return 1;
}
template <class T>
int Silu(const LocalTensor<T>& /*dst*/, const LocalTensor<T>& /*src*/) {
  return 2;
}
template <class T>
int operator+(const LocalTensor<T>& /*a*/, const LocalTensor<T>& /*b*/) {
  return 3;
}

TEST(Mathematics, AnAuthorsOwnFunctionWins) {
  const LocalTensor<float> a;
  EXPECT_EQ(Sign(a, a, 8), 1);
  EXPECT_EQ(Silu(a, a), 2);
  EXPECT_EQ(a + a, 3);
}

}  // namespace own_routines
