// What the reduction loop offers beyond the operators that use it: several inputs and outputs.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "base/error.h"
#include "loops/reduce/reduction.h"
#include "support/direct_work.h"

namespace foothill::test {
namespace {

// The dot product of two inputs, and where the first has its first greatest element.
struct DotAndPeak {
  using In = std::tuple<float, double>;
  using Out = std::tuple<double, int64_t, float>;
  struct State {
    double dot;
    int64_t position;
    float peak;
  };

  State identity() const { return {0, 0, -INFINITY}; }
  State of(int64_t position, float a, double b) const { return {a * b, position, a}; }
  State merge(State earlier, State later) const {
    const State& best = later.peak > earlier.peak ? later : earlier;
    return {earlier.dot + later.dot, best.position, best.peak};
  }
  Out finish(State state, int64_t /*count*/) const {
    return {state.dot, state.position, state.peak};
  }
};

struct Results {
  std::vector<double> dots;
  std::vector<int32_t> positions;
  std::vector<float> peaks;

  bool operator==(const Results&) const = default;
};

// Two inputs of shape kDims, of which the second lies in memory with its axes reversed.
class ReductionLoop : public testing::TestWithParam<uint32_t> {
 protected:
  static constexpr std::array<int64_t, 3> kDims{70, 5, 300};
  static constexpr int64_t kCount = kDims[0] * kDims[1] * kDims[2];

  void draw() {
    std::mt19937 random(1);
    for (float& value : a) value = static_cast<float>(random() % 999) - 1000;
    for (int32_t& value : b) value = static_cast<int32_t>(random() % 199) - 99;
  }

  static bool is_reduced(int axis) { return (GetParam() >> axis & 1) != 0; }

  static std::vector<int64_t> kept_shape() {
    std::vector<int64_t> shape(3);
    for (int axis = 0; axis < 3; ++axis) shape[axis] = is_reduced(axis) ? 1 : kDims[axis];
    return shape;
  }

  static Results blank() {
    const std::vector<int64_t> shape = kept_shape();
    const size_t count = shape[0] * shape[1] * shape[2];
    return {std::vector<double>(count), std::vector<int32_t>(count),
            std::vector<float>(count, -INFINITY)};
  }

  Results reduced(int threads) {
    Results results = blank();
    DirectWork work;
    const Operand first = work.tensor("a", a, {kDims.begin(), kDims.end()});
    Operand second = work.tensor("b", b, {kDims.begin(), kDims.end()});
    second.strides = {1, kDims[0], kDims[0] * kDims[1]};
    const auto output = [&](auto& values) {
      return work.tensor("out", values, kept_shape(), Access::kWrite);
    };
    work.run(reduce(DotAndPeak(), {first, second}, GetParam(),
                    {output(results.dots), output(results.positions), output(results.peaks)}),
             threads);
    return results;
  }

  std::vector<float> a = std::vector<float>(kCount);
  std::vector<int32_t> b = std::vector<int32_t>(kCount);
};

TEST_P(ReductionLoop, AgreesWithPlainLoops) {
  draw();
  Results expected = blank();
  for (int64_t i = 0; i < kCount; ++i) {
    const std::array<int64_t, 3> at{i / kDims[2] / kDims[1], i / kDims[2] % kDims[1], i % kDims[2]};
    int64_t kept = 0;
    int64_t position = 0;
    for (int axis = 0; axis < 3; ++axis) {
      int64_t& number = is_reduced(axis) ? position : kept;
      number = number * kDims[axis] + at[axis];
    }
    expected.dots[kept] += double{a[i]} * b[at[0] + kDims[0] * (at[1] + kDims[1] * at[2])];
    if (a[i] > expected.peaks[kept]) expected.positions[kept] = static_cast<int32_t>(position);
    expected.peaks[kept] = std::max(expected.peaks[kept], a[i]);
  }
  EXPECT_TRUE(reduced(3) == expected);
}

TEST_P(ReductionLoop, RoundsAlikeOnAnyNumberOfThreads) {
  draw();
  for (int64_t i = 0; i < kCount; ++i) a[i] = std::ldexp(a[i], static_cast<int>(i % 61));
  const Results alone = reduced(1);
  EXPECT_TRUE(reduced(2) == alone);
  EXPECT_TRUE(reduced(7) == alone);
}

INSTANTIATE_TEST_SUITE_P(EverySetOfAxes, ReductionLoop, testing::Range(0U, 8U));

TEST(ReductionOutputs, MustHaveTheAxesThatAreLeft) {
  std::vector<float> values(6);
  DirectWork work;
  const Operand x = work.tensor("x", values, {2, 3});
  const Operand rows = work.tensor("rows", values, {2}, Access::kWrite);
  const Operand columns = work.tensor("columns", values, {3}, Access::kWrite);
  EXPECT_NO_THROW(reduce(DotAndPeak(), {x, x}, 0b10, {rows, rows, rows}));
  EXPECT_THROW(reduce(DotAndPeak(), {x, x}, 0b10, {rows, columns, rows}), Error);
}

}  // namespace
}  // namespace foothill::test
