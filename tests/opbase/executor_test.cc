#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_cat.h"
#include "aclnnop/aclnn_nll_loss.h"
#include "support/session.h"

namespace foothill::test {
namespace {

constexpr int kInvalid = ACLNN_ERR_PARAM_INVALID;

class Executors : public Session {
 protected:
  aclnnStatus launch(aclOpExecutor* executor) {
    return aclnnSoftshrink(nullptr, 0, executor, stream);
  }
};

TEST_F(Executors, AreSpentByTheirLaunch) {
  const auto values = on_device({5.0F});
  aclOpExecutor* executor = plan_shrink(tensor(values), tensor(values));
  EXPECT_OK(launch(executor));
  aclOpExecutor* successor = plan_shrink(tensor(values), tensor(values));
  EXPECT_TRUE(refused(launch(executor), kInvalid, {"aclnnSoftshrink", "executor", "spent"}));
  EXPECT_TRUE(refused(aclSetAclOpExecutorRepeatable(executor), kInvalid));
  EXPECT_TRUE(refused(aclDestroyAclOpExecutor(executor), kInvalid));
  EXPECT_EQ(values[0], 4);
  EXPECT_OK(aclDestroyAclOpExecutor(successor));
}

TEST_F(Executors, ARefusedLaunchCanBeTriedAgain) {
  const auto values = on_device({5.0F});
  aclOpExecutor* executor = plan_shrink(tensor(values), tensor(values));
  EXPECT_TRUE(refused(launch(nullptr), ACLNN_ERR_PARAM_NULLPTR, {"executor is null"}));
  EXPECT_TRUE(refused(aclnnCast(nullptr, 0, executor, stream), kInvalid,
                      {"aclnnSoftshrinkGetWorkspaceSize"}));
  EXPECT_TRUE(refused(aclnnSoftshrink(nullptr, 0, executor, &executor), kInvalid, {"no stream"}));
  EXPECT_TRUE(refused(aclnnSoftshrink(nullptr, 8, executor, stream), ACLNN_ERR_PARAM_NULLPTR,
                      {"workspace"}));
  std::thread([&] {
    EXPECT_TRUE(refused(aclnnSoftshrink(nullptr, 0, executor, nullptr), ACLNN_ERR_RUNTIME_ERROR,
                        {"no context"}));
  }).join();
  EXPECT_EQ(values[0], 5);
  // The phases may be on different threads, and a workspace may overlap live tensors.
  std::thread([&] { EXPECT_OK(aclnnSoftshrink(values.data(), 4, executor, stream)); }).join();
  EXPECT_EQ(values[0], 4);
}

TEST_F(Executors, ARefusedPlanWritesNeitherResult) {
  aclTensor* both = tensor(on_device({5.0F}));
  uint64_t size = 77;
  aclOpExecutor* executor = nullptr;
  EXPECT_TRUE(refused(aclnnCastGetWorkspaceSize(both, ACL_FLOAT, both, nullptr, &executor),
                      ACLNN_ERR_PARAM_NULLPTR, {"workspaceSize"}));
  EXPECT_TRUE(refused(aclnnCastGetWorkspaceSize(both, ACL_FLOAT, both, &size, nullptr),
                      ACLNN_ERR_PARAM_NULLPTR, {"executor"}));
  EXPECT_TRUE(refused(aclnnCastGetWorkspaceSize(both, ACL_INT8, both, &size, &executor), kInvalid));
  EXPECT_EQ(size, 77);
  EXPECT_EQ(executor, nullptr);
}

TEST_F(Executors, OutliveTheirDescriptors) {
  const auto values = on_device({5.0F});
  aclTensor* both =
      aclCreateTensor(nullptr, 0, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, values.data());
  aclOpExecutor* executor = plan_shrink(both, both);
  EXPECT_OK(aclDestroyTensor(both));
  EXPECT_OK(launch(executor));
  EXPECT_EQ(values[0], 4);
}

TEST_F(Executors, EachLaunchOfARepeatableOneTakesItsOwnAddresses) {
  const auto in = on_device({10.0F, 20.0F, 30.0F, 40.0F});
  const auto out = on_device(Floats(4));
  aclTensor* self = tensor(nullptr, {1});
  aclTensor* result = tensor(nullptr, {1});
  aclOpExecutor* executor = plan_shrink(self, result);
  EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));
  Gate gate(stream);
  EXPECT_OK(aclSetTensorAddr(executor, 0, self, in.data()));
  EXPECT_OK(AclSetTensorAddr(executor, 1, result, out.data()));
  EXPECT_OK(launch(executor));
  EXPECT_OK(aclSetInputTensorAddr(executor, 0, self, &in[1]));
  EXPECT_OK(aclSetOutputTensorAddr(executor, 0, result, &out[1]));
  EXPECT_OK(launch(executor));
  EXPECT_OK(aclSetRawTensorAddr(self, &in[2]));
  EXPECT_OK(aclSetRawTensorAddr(result, &out[2]));
  EXPECT_OK(launch(executor));
  EXPECT_OK(aclSetTensorAddr(executor, 0, tensor(nullptr, {1}), &in[3]));
  EXPECT_OK(aclSetRawTensorAddr(result, &out[3]));
  EXPECT_OK(launch(executor));
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
  EXPECT_TRUE(refused(launch(executor), kInvalid));
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(copy_of(out), (Floats{9, 19, 29, 39}));
}

TEST_F(Executors, BoundsAndOverlapAreSettledAtEveryLaunch) {
  const auto values = on_device({10.0F, 20.0F, 30.0F});
  aclTensor* out = tensor(on_device(Floats(2)));
  aclOpExecutor* executor = plan_shrink(tensor(values.first(2)), out);
  EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));
  EXPECT_OK(aclSetRawTensorAddr(out, &values[2]));
  EXPECT_TRUE(refused(launch(executor), kInvalid, {"out spans bytes [8, 16)", "12 bytes"}));
  EXPECT_OK(aclSetRawTensorAddr(out, &values[1]));
  EXPECT_OK(launch(executor));
  EXPECT_EQ(copy_of(values), (Floats{10, 9, 19}));
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
}

TEST_F(Executors, IndicesCountAbsentTensorsToo) {
  const auto results = on_device(Floats(2));
  aclTensor* loss = tensor(nullptr, {1});
  aclTensor* total = tensor(nullptr, {1});
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnNLLLossGetWorkspaceSize(tensor(on_device({-7.0F})),
                                         tensor(on_device<int32_t>({0}).data(), {}, ACL_INT32),
                                         nullptr, 2, -100, loss, total, &size, &executor));
  EXPECT_TRUE(refused(aclSetTensorAddr(executor, 2, loss, results.data()), kInvalid, {"weight"}));
  EXPECT_TRUE(refused(aclSetTensorAddr(executor, 5, loss, results.data()), kInvalid,
                      {"index is 5", "5 tensor"}));
  EXPECT_TRUE(
      refused(aclSetOutputTensorAddr(executor, 2, loss, results.data()), kInvalid, {"2 output"}));
  EXPECT_TRUE(refused(aclSetTensorAddr(executor, 3, tensor(nullptr, {2}), results.data()), kInvalid,
                      {"planned as FLOAT [1]"}));

  const aclTensor* member =
      aclCreateTensor(nullptr, 0, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr);
  aclTensorList* list = aclCreateTensorList(&member, 1);
  EXPECT_TRUE(refused(aclSetDynamicTensorAddr(executor, 0, 0, list, results.data()), kInvalid,
                      {"self", "list"}));
  EXPECT_TRUE(refused(aclSetDynamicTensorAddr(executor, 0, 1, list, results.data()), kInvalid,
                      {"indexInList is 1"}));
  EXPECT_OK(aclDestroyTensorList(list));

  EXPECT_OK(aclSetTensorAddr(executor, 3, loss, results.data()));
  EXPECT_OK(aclSetOutputTensorAddr(executor, 1, total, &results[1]));
  EXPECT_OK(aclnnNLLLoss(nullptr, 0, executor, stream));
  EXPECT_EQ(copy_of(results), (Floats{7, 1}));
}

TEST_F(Executors, AnEntryOfAListCanBeRebound) {
  const auto values = on_device({1.0F, 2.0F, 3.0F});
  const auto out = on_device({0.0F, 0.0F});
  const int64_t one = 1;
  const aclTensor* parts[2];
  for (const aclTensor*& part : parts) {
    part =
        aclCreateTensor(&one, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, values.data());
  }
  aclTensorList* list = aclCreateTensorList(parts, 2);
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnCatGetWorkspaceSize(list, 0, tensor(out), &size, &executor));
  EXPECT_OK(aclSetDynamicTensorAddr(executor, 0, 1, list, &values[2]));
  EXPECT_OK(aclnnCat(nullptr, 0, executor, nullptr));
  EXPECT_EQ(copy_of(out), (Floats{1, 3}));
  EXPECT_OK(aclDestroyTensorList(list));
}

}  // namespace
}  // namespace foothill::test
