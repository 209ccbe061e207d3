// Holds both exponentials to the bound in kernels/exp-inl.h, through the kernels that are made of
// them.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <vector>

#include "kernels/softmax.h"
#include "support/simd_target.h"

namespace foothill::test {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// With no shift or scale and a sum of 1, softmax is exp(x), and its logarithm's gradient is
// -exp(x).
void check_exponential(const LineKernels& kernels, int input, float sign, float highest) {
  constexpr int kPoints = 1 << 20;
  constexpr float kLowest = -120;
  std::vector<float> x{-kInfinity, -3e38F, -177, -0.0F, 1e-40F, std::nanf("")};
  if (highest > 64) x.insert(x.end(), {kInfinity, 3e38F});
  for (int i = 0; i <= kPoints; ++i) x.push_back(kLowest + (highest - kLowest) * i / kPoints);
  const std::vector<float> zeros(x.size());
  std::vector<float> results(x.size());

  LineTile tile{
      .out = reinterpret_cast<std::byte*>(results.data()), .rows = 1, .columns = std::ssize(x)};
  tile.in.fill(reinterpret_cast<const std::byte*>(zeros.data()));
  tile.in[input] = reinterpret_cast<const std::byte*>(x.data());
  std::vector<float> guard(kLineGroup, kernels.guard == LineGuard::kMaximum ? 0 : 1);
  std::vector<float> sum(kLineGroup, 1);
  std::vector<float> spare(kLineGroup);
  kernels.map(tile, {guard.data(), sum.data(), spare.data()});

  for (size_t i = 0; i < x.size(); ++i) {
    const double exact = std::exp(static_cast<double>(x[i]));
    const auto nearest = static_cast<float>(exact);
    const double unit = std::nextafter(nearest, kInfinity) - nearest;
    const float actual = sign * results[i];
    const bool right = std::isnan(exact)     ? std::isnan(actual)
                       : std::isinf(nearest) ? actual == kInfinity
                                             : std::abs(actual - exact) <= 1.5 * unit;
    if (!right) FAIL() << "exp(" << x[i] << ") is " << actual << " instead of " << exact;
  }
}

TEST(Exponential, OfSmallNumbers) { check_exponential(softmax_kernels(ACL_FLOAT), 0, 1, 64); }

TEST(Exponential, OfAnyNumber) {
  check_exponential(log_softmax_backward_kernels(ACL_FLOAT), 1, -1, 100);
}

}  // namespace
}  // namespace foothill::test
