#include <set>

#include "aclnn/aclnn_base.h"
#include "aclnnop/aclnn_flip.h"
#include "opbase/executor.h"
#include "support/session.h"

extern "C" {
bool CanUsePTACache(const char* name);
void InitPTACacheThreadLocal();
void AddTensorAddrToCachedList(void* address);
void SetPTAHashKey(uint64_t key);
aclOpExecutor* PTAGetExecCache(uint64_t key, uint64_t* workspace_size);
void UnInitPTACacheThreadLocal();
}

namespace foothill::test {
namespace {

// The cache outlives a test, so each has keys of its own.
class CachedPlans : public Session {
 protected:
  static aclOpExecutor* ask(const char* name, uint64_t key, const std::vector<void*>& addresses) {
    if (!CanUsePTACache(name)) return nullptr;
    InitPTACacheThreadLocal();
    for (void* address : addresses) AddTensorAddrToCachedList(address);
    SetPTAHashKey(key);
    uint64_t bytes = 1;
    aclOpExecutor* executor = PTAGetExecCache(key, &bytes);
    EXPECT_EQ(bytes, 0);
    return executor;
  }

  // Makes a call as torch_npu does, and returns whether it was a hit.
  bool shrink(uint64_t key, std::span<float> in, std::span<float> out,
              std::vector<void*> addresses = {}) {
    if (addresses.empty()) addresses = {in.data(), out.data()};
    aclOpExecutor* executor = ask("aclnnSoftshrink", key, addresses);
    if (executor != nullptr) {
      EXPECT_OK(aclnnSoftshrink(nullptr, 0, executor, stream));
    } else {
      launch_shrink(in, out, stream);
    }
    UnInitPTACacheThreadLocal();
    EXPECT_OK(aclrtSynchronizeStream(stream));
    return executor != nullptr;
  }
};

TEST_F(CachedPlans, OnlyTheSameCallSharesAPlan) {
  const auto values = on_device({3.0F, -5.0F, 7.0F, 9.0F});
  const auto plan_of = [](aclOpExecutor* executor) {
    std::shared_ptr<const Plan> plan = executor_handles().get(executor, "executor")->shared_plan;
    EXPECT_OK(aclDestroyAclOpExecutor(executor));
    return plan;
  };
  const auto shrink_of = [&](aclTensor* self, float by = 1) {
    const aclScalar* lambd = aclCreateScalar(&by, ACL_FLOAT);
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    EXPECT_OK(aclnnSoftshrinkGetWorkspaceSize(self, lambd, self, &bytes, &executor));
    EXPECT_OK(aclDestroyScalar(lambd));
    return plan_of(executor);
  };
  const auto flip_of = [&](int64_t axis) {
    aclIntArray* axes = aclCreateIntArray(&axis, 1);
    aclTensor* square = tensor(values.data(), {2, 2});
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    EXPECT_OK(aclnnFlipGetWorkspaceSize(square, axes, square, &bytes, &executor));
    EXPECT_OK(aclDestroyIntArray(axes));
    return plan_of(executor);
  };
  const auto first = shrink_of(tensor(values.data(), {2}));
  EXPECT_EQ(shrink_of(tensor(&values[2], {2})), first);
  EXPECT_EQ(flip_of(0), flip_of(0));
  const std::set different{first,
                           shrink_of(tensor(values.data(), {2}), 2),
                           shrink_of(tensor(values.data(), {3})),
                           shrink_of(tensor(values.data(), {2, 1})),
                           shrink_of(tensor(values.data(), {2}, ACL_FLOAT16)),
                           shrink_of(tensor(values.data(), {2}, ACL_FLOAT, {2})),
                           flip_of(0),
                           flip_of(1),
                           std::shared_ptr<const Plan>()};
  EXPECT_EQ(different.size(), 9);

  uint64_t bytes = 0;
  aclOpExecutor* executor = nullptr;
  float one = 1;
  const aclScalar* lambd = aclCreateScalar(&one, ACL_FLOAT);
  aclTensor* too_far = tensor(&values[3], {2});
  EXPECT_TRUE(refused(aclnnSoftshrinkGetWorkspaceSize(too_far, lambd, too_far, &bytes, &executor),
                      ACLNN_ERR_PARAM_INVALID, {"must stay within"}));
  EXPECT_OK(aclDestroyScalar(lambd));
  EXPECT_OK(aclnnFinalize());
  EXPECT_NE(shrink_of(tensor(values.data(), {2})), first);
}

TEST_F(CachedPlans, AHitRunsOnTheNewAddressesAndIsSpent) {
  const auto first = on_device({3.0F, -5.0F});
  const auto second = on_device({7.0F, 9.0F});
  const auto out = on_device({0.0F, 0.0F});
  EXPECT_FALSE(shrink(1, first, first));
  EXPECT_TRUE(shrink(1, second, out));
  EXPECT_EQ(std::vector(first.begin(), first.end()), (std::vector{2.0F, -4.0F}));
  EXPECT_EQ(std::vector(out.begin(), out.end()), (std::vector{6.0F, 8.0F}));

  aclOpExecutor* executor = ask("aclnnSoftshrink", 1, {out.data(), out.data()});
  EXPECT_OK(aclnnSoftshrink(nullptr, 0, executor, stream));
  EXPECT_NE(aclnnSoftshrink(nullptr, 0, executor, stream), 0);
  EXPECT_EQ(ask("aclnnHardshrink", 1, {out.data(), out.data()}), nullptr);
  EXPECT_EQ(ask("aclnnSoftshrink", 1, {out.data()}), nullptr);
}

TEST_F(CachedPlans, AHitStillHasItsBoundsChecked) {
  const auto values = on_device({3.0F, -5.0F});
  shrink(2, values, values);
  aclOpExecutor* executor = ask("aclnnSoftshrink", 2, {values.data(), &values[1]});
  ASSERT_NE(executor, nullptr);
  EXPECT_TRUE(refused(aclnnSoftshrink(nullptr, 0, executor, stream), ACLNN_ERR_PARAM_INVALID,
                      {"must stay within"}));
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
}

TEST_F(CachedPlans, ACallThatItsKeyMayNotDescribeIsPlannedAgain) {
  const auto in = on_device({3.0F});
  const auto out = on_device({0.0F});
  const int64_t axis = 0;
  aclIntArray* axes = aclCreateIntArray(&axis, 1);
  for (int time = 0; time < 2; ++time) {
    EXPECT_FALSE(shrink(0, in, out));
    EXPECT_FALSE(shrink(3, in, out, {out.data(), in.data()}));
    EXPECT_FALSE(shrink(4, in, out, std::vector<void*>(40, in.data())));
    EXPECT_EQ(ask("aclnnFlip", 5, {in.data(), out.data()}), nullptr);
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    EXPECT_OK(aclnnFlipGetWorkspaceSize(tensor(in), axes, tensor(out), &bytes, &executor));
    EXPECT_OK(aclDestroyAclOpExecutor(executor));
  }
  EXPECT_OK(aclDestroyIntArray(axes));
}

// torch_npu raises at a refusal, and so never says that the call is over.
TEST_F(CachedPlans, TheKeyOfARefusedCallIsNotGivenToTheNext) {
  const auto values = on_device({3.0F});
  EXPECT_EQ(ask("aclnnSoftshrink", 7, {values.data(), values.data()}), nullptr);
  uint64_t bytes = 0;
  aclOpExecutor* executor = nullptr;
  aclTensor* both = tensor(values);
  EXPECT_NE(aclnnSoftshrinkGetWorkspaceSize(both, nullptr, both, &bytes, &executor), 0);
  launch_shrink(values, values, stream);
  EXPECT_EQ(ask("aclnnSoftshrink", 7, {values.data(), values.data()}), nullptr);
}

TEST_F(CachedPlans, NewSettingsForgetThemAndAChipTurnsThemOff) {
  const auto values = on_device({9.0F});
  shrink(6, values, values);
  restart_with({{"FOOTHILL_THREADS", "5"}});
  EXPECT_FALSE(shrink(6, values, values));
  EXPECT_TRUE(shrink(6, values, values));
  unsetenv("FOOTHILL_THREADS");
  restart_with({{"FOOTHILL_SOC", "Ascend910B3"}});
  EXPECT_FALSE(CanUsePTACache("aclnnSoftshrink"));
}

}  // namespace
}  // namespace foothill::test
