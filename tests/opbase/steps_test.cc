#include "opbase/steps.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "runtime/task.h"

namespace foothill::test {
namespace {

constexpr int64_t kCount = 100;
constexpr int64_t kShape[] = {kCount};

float* floats_of(const Task& task, int slot) { return reinterpret_cast<float*>(task.data(slot)); }

// to = left + right
Work sum_of(const Operand& left, const Operand& right, const Operand& to) {
  return {.nanoseconds = 1, .run = [a = left.slot, b = right.slot, c = to.slot](const Task& task) {
            for (int64_t i = 0; i < kCount; ++i) {
              floats_of(task, c)[i] = floats_of(task, a)[i] + floats_of(task, b)[i];
            }
          }};
}

Work times_five(const Operand& from, const Operand& to) {
  Steps steps;
  const Operand twice = steps.temporary(kShape, ACL_FLOAT);
  steps.add(sum_of(from, from, twice));
  steps.add(sum_of(twice, twice, to));
  steps.add(sum_of(to, from, to));
  return steps.finish();
}

class Composing : public testing::Test {
 protected:
  void run(Work work, float* from, float* to) const {
    Task::run_step(std::make_shared<Plan>(Plan{"steps", {in, out}, std::move(work)}),
                   [&](int slot) { return reinterpret_cast<std::byte*>(slot == 0 ? from : to); });
  }

  const View view = contiguous_view(kShape, ACL_FLOAT);
  const Operand in{view, "in", Access::kRead, 0, *view.extent()};
  const Operand out{view, "out", Access::kWrite, 1, *view.extent()};
};

TEST_F(Composing, AStepMayHaveTemporariesOfItsOwn) {
  Steps steps;
  const Operand five = steps.temporary(kShape, ACL_FLOAT);
  const Operand twenty_five = steps.temporary(kShape, ACL_FLOAT);
  steps.add(times_five(in, five));
  steps.add(times_five(five, twenty_five));
  steps.add(sum_of(five, twenty_five, out));
  Work work = steps.finish();
  EXPECT_EQ(work.nanoseconds, 7);
  std::vector<float> from(kCount, 2);
  std::vector<float> to(kCount);
  run(std::move(work), from.data(), to.data());
  EXPECT_EQ(to, std::vector<float>(kCount, 60));
}

TEST_F(Composing, AnInputThatTheOutputLiesOnIsReadAsItWas) {
  std::vector<float> both(kCount, 2);
  run(times_five(in, out), both.data(), both.data());
  EXPECT_EQ(both, std::vector<float>(kCount, 10));
}

TEST_F(Composing, ReleasedMemoryIsUsedAgain) {
  Steps steps;
  Operand latest = steps.temporary(kShape, ACL_FLOAT);
  steps.add(sum_of(in, in, latest));
  for (int i = 0; i < 8; ++i) {
    const Operand next = steps.temporary(kShape, ACL_FLOAT);
    steps.add(times_five(latest, next));
    steps.release(std::exchange(latest, next));
  }
  steps.add(sum_of(latest, in, out));
  EXPECT_LT(steps.bytes(), 3 * kCount * sizeof(float));
  std::vector<float> from(kCount, 1);
  std::vector<float> to(kCount);
  run(steps.finish(), from.data(), to.data());
  EXPECT_EQ(to, std::vector<float>(kCount, 2 * 390625 + 1));
}

TEST_F(Composing, TemporariesTooLargeForAnyMemoryAreRefused) {
  Steps steps;
  EXPECT_THROW(steps.temporary(std::array{int64_t{1} << 40, int64_t{1} << 40}, ACL_FLOAT), Error);
  for (int i = 0; i < 9; ++i) steps.temporary(std::array{int64_t{1} << 54}, ACL_DOUBLE);
  EXPECT_THROW(steps.finish(), Error);
}

}  // namespace
}  // namespace foothill::test
