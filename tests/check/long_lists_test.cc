// Tasks with a thousand operands, all of them columns of one matrix.
#include "runtime/context.h"
#include "support/report_counts.h"
#include "support/session.h"

namespace foothill::test {
namespace {

constexpr int64_t kRows = 4;
constexpr int64_t kColumns = 2000;

using Columns = std::vector<int64_t>;

Columns every_other(int64_t first) {
  Columns columns;
  for (int64_t column = first; column < kColumns; column += 2) columns.push_back(column);
  return columns;
}

class LongLists : public Session {
 protected:
  void SetUp() override {
    Session::SetUp();
    restart_with({{"FOOTHILL_CHECK", "1"}, {"FOOTHILL_SUPPRESS", FOOTHILL_SUPPRESS_ALL}});
    ASSERT_OK(aclrtMalloc(&matrix_, kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
    ASSERT_OK(aclrtMemset(matrix_, kBytes, 0, kBytes));
    before_ = reports_so_far();
  }

  void TearDown() override {
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT_OK(aclrtFree(matrix_));
    Session::TearDown();
  }

  // The checks see only a task's operands, so its work does nothing.
  void launch(aclrtStream on, Access access, const Columns& columns) {
    auto plan = std::make_shared<Plan>(Plan{"Columns", {}, {.run = [](const Task& /*task*/) {}}});
    for (const int64_t column : columns) {
      const View view{ACL_FLOAT, ACL_FORMAT_ND, 1, {kRows}, {kColumns}, column};
      const auto slot = static_cast<int>(plan->operands.size());
      plan->operands.emplace_back(view, "column", access, slot, *view.extent());
    }
    stream_of(on)->launch(Task(plan, [&](int /*slot*/) { return matrix_; }));
  }

  Counts new_reports() {
    Counts added;
    for (const auto& [kind, count] : reports_so_far()) {
      if (count != before_[kind]) added[kind] = count - before_[kind];
    }
    return added;
  }

 private:
  static constexpr size_t kBytes = kRows * kColumns * sizeof(float);

  void* matrix_ = nullptr;
  Counts before_;
};

TEST_F(LongLists, ColumnsThatLieApartAreNoFinding) {
  launch(stream, Access::kWrite, every_other(0));
  launch(new_stream(), Access::kUpdate, every_other(1));
  EXPECT_EQ(new_reports(), Counts());
}

TEST_F(LongLists, TwoStreamsMayReadTheSameColumns) {
  launch(stream, Access::kRead, every_other(0));
  launch(new_stream(), Access::kRead, every_other(0));
  EXPECT_EQ(new_reports(), Counts());
}

TEST_F(LongLists, OneRepeatedOutputIsFound) {
  Columns columns = every_other(0);
  columns[900] = columns[17];
  launch(stream, Access::kWrite, columns);
  EXPECT_EQ(new_reports(), (Counts{{"output-overlap", 1}}));
}

TEST_F(LongLists, EachRaceIsFoundWhereverItIsInTheList) {
  launch(stream, Access::kWrite, every_other(0));
  Columns columns = every_other(1);
  columns[3] = 0;
  columns[500] = 1200;
  columns[999] = kColumns - 2;
  launch(new_stream(), Access::kRead, columns);
  EXPECT_EQ(new_reports(), (Counts{{"stream-race", 3}}));
}

}  // namespace
}  // namespace foothill::test
