// An output whose shape depends on data, as a client sees it. Nonzero is the example.
#include "aclnnop/aclnn_nonzero.h"
#include "support/session.h"

namespace foothill::test {
namespace {

using Numbers = std::vector<int64_t>;

Numbers ask(aclnnStatus (*getter)(const aclTensor*, int64_t**, uint64_t*),
            const aclTensor* tensor) {
  int64_t* values = nullptr;
  uint64_t count = 0;
  EXPECT_OK(getter(tensor, &values, &count));
  Numbers numbers(values, values + count);
  delete[] values;
  return numbers;
}

Numbers shape_of(const aclTensor* tensor) { return ask(aclGetViewShape, tensor); }

// The parameter says whether checking mode is on. Memory is only reached through copies, as that
// mode demands.
class ResultShape : public Session, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    Session::SetUp();
    if (GetParam()) restart_with({{"FOOTHILL_CHECK", "1"}});
    testing::internal::CaptureStderr();
    ASSERT_OK(aclrtMalloc(&input, kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
    ASSERT_OK(aclrtMalloc(&output, kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
  }

  void TearDown() override {
    EXPECT_OK(aclrtFree(input));
    EXPECT_OK(aclrtFree(output));
    if (workspace_ != nullptr) {
      EXPECT_OK(aclrtFree(workspace_));
    }
    Session::TearDown();
    const std::string printed = testing::internal::GetCapturedStderr();
    EXPECT_EQ(printed.find("foothill: error"), std::string::npos) << printed;
  }

  void upload(const Floats& values) const {
    const size_t bytes = values.size() * sizeof(float);
    ASSERT_OK(aclrtMemcpy(input, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  }

  Numbers download(size_t count) const {
    Numbers values(count);
    const size_t bytes = count * sizeof(int64_t);
    EXPECT_OK(aclrtMemcpy(values.data(), bytes, output, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    return values;
  }

  aclOpExecutor* plan(const aclTensor* self, aclTensor* out) {
    aclOpExecutor* executor = nullptr;
    EXPECT_OK(aclnnNonzeroGetWorkspaceSize(self, out, &workspace_size_, &executor));
    if (workspace_size_ > 0 && workspace_ == nullptr) {
      EXPECT_OK(aclrtMalloc(&workspace_, workspace_size_, ACL_MEM_MALLOC_HUGE_FIRST));
    }
    return executor;
  }

  void launch(aclOpExecutor* executor) {
    EXPECT_OK(aclnnNonzero(workspace_, workspace_size_, executor, stream));
  }

  void run(aclOpExecutor* executor) {
    launch(executor);
    EXPECT_OK(aclrtSynchronizeStream(stream));
  }

  void* input = nullptr;
  void* output = nullptr;

 private:
  static constexpr size_t kBytes = 256;

  void* workspace_ = nullptr;
  uint64_t workspace_size_ = 0;
};

TEST_P(ResultShape, IsThatOfTheOutputOnceTheTaskHasRun) {
  upload({0, 5, 0, -1, 0, 2});
  aclTensor* out = tensor(output, {6, 2}, ACL_INT64);
  {
    const Gate gate(stream);
    launch(plan(tensor(input, {2, 3}), out));
    EXPECT_EQ(shape_of(out), (Numbers{6, 2}));
  }
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(shape_of(out), (Numbers{3, 2}));
  EXPECT_EQ(ask(aclGetViewStrides, out), (Numbers{2, 1}));
  EXPECT_EQ(download(6), (Numbers{0, 1, 1, 0, 1, 2}));
}

TEST_P(ResultShape, ShrinksAndGrowsWithEachLaunchOfARepeatableExecutor) {
  aclTensor* out = tensor(output, {4, 1}, ACL_INT64);
  aclOpExecutor* executor = plan(tensor(input, {4}), out);
  ASSERT_OK(aclSetAclOpExecutorRepeatable(executor));
  upload({0, 0, 0, 0});
  run(executor);
  EXPECT_EQ(shape_of(out), (Numbers{0, 1}));

  upload({1, 0, 1, 1});
  ASSERT_OK(aclSetOutputTensorAddr(executor, 0, out, output));
  run(executor);
  EXPECT_EQ(shape_of(out), (Numbers{3, 1}));
  EXPECT_EQ(download(3), (Numbers{0, 2, 3}));

  upload({0, 1, 0, 0});
  aclTensor* other = tensor(output, {4, 1}, ACL_INT64);
  ASSERT_OK(aclSetOutputTensorAddr(executor, 0, other, output));
  run(executor);
  EXPECT_EQ(shape_of(other), (Numbers{1, 1}));
  EXPECT_EQ(shape_of(out), (Numbers{3, 1}));
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
}

TEST_P(ResultShape, OfRank0HasNoColumns) {
  for (const int64_t value : {0, 1}) {
    upload({static_cast<float>(value)});
    aclTensor* out = tensor(output, {1, 0}, ACL_INT64);
    run(plan(tensor(input, {}), out));
    EXPECT_EQ(shape_of(out), (Numbers{value, 0}));
  }
}

TEST_P(ResultShape, OfAnEmptyInputHasNoRows) {
  aclTensor* out = tensor(nullptr, {0, 3}, ACL_INT64);
  run(plan(tensor(nullptr, {2, 0, 3}), out));
  EXPECT_EQ(shape_of(out), (Numbers{0, 3}));
}

TEST_P(ResultShape, GoesToNoOtherDescriptorIfItsOwnIsDestroyedFirst) {
  upload({0, 7, 0, 7});
  const Numbers room{4, 1};
  aclTensor* out = aclCreateTensor(room.data(), room.size(), ACL_INT64, nullptr, 0, ACL_FORMAT_ND,
                                   nullptr, 0, output);
  const aclTensor* successor = nullptr;
  {
    const Gate gate(stream);
    launch(plan(tensor(input, {4}), out));
    EXPECT_OK(aclDestroyTensor(out));
    successor = tensor(output, room, ACL_INT64);
  }
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(download(2), (Numbers{1, 3}));
  EXPECT_EQ(shape_of(successor), room);
}

INSTANTIATE_TEST_SUITE_P(CheckingOffAndOn, ResultShape, testing::Bool());

}  // namespace
}  // namespace foothill::test
