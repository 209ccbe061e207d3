#include "loops/variants.h"

#include <gtest/gtest.h>

#include "opbase/steps.h"
#include "runtime/task.h"

namespace foothill::test {
namespace {

TEST(InPlaceVariant, ReadsACopyIfItsWorkCannotRunInPlace) {
  std::array<int32_t, 4> values = {1, 2, 3, 4};
  const View view = contiguous_view(std::array{std::ssize(values)}, ACL_INT32);
  const Operand self{view, "selfRef", Access::kUpdate, 0, *view.extent()};
  const auto reverse = [&](const Operand& source) {
    return Work{.run = [from = source.slot, to = self.slot](const Task& task) {
      for (int i = 0; i < 4; ++i) {
        reinterpret_cast<int32_t*>(task.data(to))[i] =
            reinterpret_cast<int32_t*>(task.data(from))[3 - i];
      }
    }};
  };
  Task::run_step(std::make_shared<Plan>(Plan{"reverse", {self}, in_place(self, reverse)}),
                 [&](int /*slot*/) { return reinterpret_cast<std::byte*>(values.data()); });
  EXPECT_EQ(values, (std::array<int32_t, 4>{4, 3, 2, 1}));
}

}  // namespace
}  // namespace foothill::test
