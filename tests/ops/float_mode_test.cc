#include <bit>
#include <cfenv>

#include "support/operator_session.h"

namespace foothill::test {
namespace {

using FloatMode = OperatorSession;

TEST_F(FloatMode, TheCallersModeChangesNoResultAndIsKept) {
  restart_with({{"FOOTHILL_THREADS", "3"}});
  constexpr int64_t kCount = 300'000;
  const auto ties = on_device(std::vector<int32_t>(kCount, 16'777'217));
  const auto subnormals = on_device(std::vector<uint32_t>(kCount, 3));
  const auto rounded = on_device(Floats(kCount));
  const auto least = std::bit_cast<float>(1U);
  std::fenv_t usual{};
  std::fegetenv(&usual);
  std::fenv_t odd = usual;
#ifdef __x86_64__
  odd.__mxcsr |= 0x8040;  // Flushes subnormals to zero.
#else
  odd.__fpcr |= 1U << 24;
#endif
  std::fesetenv(&odd);
  std::fesetround(FE_UPWARD);

  cast(tensor(ties.data(), {kCount}, ACL_INT32), ACL_FLOAT, tensor(rounded));
  softshrink(tensor(subnormals.data(), {kCount}), least, tensor(subnormals.data(), {kCount}));
  const volatile int32_t tie = ties[0];
  const volatile auto callers_result = static_cast<float>(tie);
  std::fesetenv(&usual);

  EXPECT_EQ(callers_result, 16'777'218.0F);
  EXPECT_EQ(std::ranges::count(rounded, 16'777'216.0F), kCount);
  EXPECT_EQ(std::ranges::count(subnormals, 2U), kCount);
}

}  // namespace
}  // namespace foothill::test
