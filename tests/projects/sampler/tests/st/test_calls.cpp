#include <gtest/gtest.h>

#include "aclnnInner_add_one.h"
#include "aclnnInner_scale.h"
#include "aclnnop/aclnn_chain.h"
#include "aclnnop/level2/aclnn_record.h"
#include "op_api_ut_common/op_api_ut.h"

namespace {

using Sizes = std::vector<int64_t>;
using Floats = std::vector<float>;

// Foothill's device memory is the host's to read and write.
template <class T = float>
struct Tensor {
  Tensor(const std::vector<T>& values, const Sizes& dims, aclDataType dtype = ACL_FLOAT,
         const Sizes& strides = {}, int64_t offset = 0)
      : count(values.size()) {
    aclrtMalloc(reinterpret_cast<void**>(&data), std::max<size_t>(count, 1) * sizeof(T),
                ACL_MEM_MALLOC_HUGE_FIRST);
    std::copy(values.begin(), values.end(), data);
    handle =
        aclCreateTensor(dims.data(), dims.size(), dtype, strides.empty() ? nullptr : strides.data(),
                        offset, ACL_FORMAT_ND, nullptr, 0, data);
  }
  operator aclTensor*() const { return handle; }
  std::vector<T> values() const { return {data, data + count}; }

  size_t count;
  T* data = nullptr;
  aclTensor* handle;
};

testing::AssertionResult Says(std::initializer_list<const char*> parts) {
  const std::string message = aclGetRecentErrMsg();
  for (const char* part : parts) {
    if (message.find(part) == std::string::npos) return testing::AssertionFailure() << message;
  }
  return testing::AssertionSuccess();
}

aclScalar* Scalar(double value) { return aclCreateScalar(&value, ACL_DOUBLE); }

class Calls : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    aclInit(nullptr);
    aclrtSetDevice(0);
  }

  int Launch(decltype(aclnnRecord)* function) {
    void* workspace = nullptr;
    if (size > 0) aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
    int status = function(workspace, size, executor, nullptr);
    if (status == 0) status = aclrtSynchronizeStream(nullptr);
    if (size > 0) aclrtFree(workspace);
    return status;
  }

  template <class T>
  int PlanRecord(const Tensor<T>& x, const aclTensor* extra, const aclTensor* log, const char* mode,
                 const aclIntArray* axes = nullptr) {
    const aclDataType dtype = std::is_same_v<T, float> ? ACL_FLOAT : ACL_INT32;
    const aclTensor* parts[] = {Tensor<T>({1}, {1}, dtype), Tensor<T>({2, 3, 4}, {3}, dtype)};
    const int64_t sizes[] = {22, 8};
    const float weights[] = {1, 6};
    const bool mask[] = {false, false, true};
    list = aclCreateTensorList(parts, 2);
    return aclnnRecordGetWorkspaceSize(
        x, extra, list, aclCreateIntArray(sizes, 2), -9, 0.25, true, const_cast<char*>(mode), axes,
        aclCreateFloatArray(weights, 2), aclCreateBoolArray(mask, 3), log, &size, &executor);
  }

  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  aclTensorList* list = nullptr;
};

TEST_F(Calls, EveryKindOfArgumentReachesTheKernel) {
  const Tensor<> log(Floats(22), {22});
  const Tensor<> strided({10, 11, 12, 13, 14}, {2}, ACL_FLOAT, {3}, 1);
  ASSERT_EQ(PlanRecord(strided, nullptr, log, nullptr), 0) << aclGetRecentErrMsg();
  EXPECT_EQ(size, 512U + (16 << 20) + 64);
  ASSERT_EQ(Launch(aclnnRecord), 0);
  EXPECT_EQ(log.values(),
            (Floats{-9, 0.25, 1, 'm', 4, 6, 1, 8, 40, 0, 50, 4, 3, 1, 14, 8, -5, 2, 4, 0, 7, 7}));

  const int64_t axes[] = {0, 12};
  const Tensor<int32_t> x({5, 6, 7}, {2}, ACL_INT32, {1}, 1);
  aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, 1);
  ASSERT_EQ(
      PlanRecord(x, Tensor<int32_t>({33}, {}, ACL_INT32), log, "sum", aclCreateIntArray(axes, 2)),
      0);
  aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, 0);
  const Tensor<int32_t> moved({0, 0, 44}, {3}, ACL_INT32);
  ASSERT_EQ(aclSetDynamicTensorAddr(executor, 2, 1, list, moved.data), 0);
  ASSERT_EQ(Launch(aclnnRecord), 0);
  EXPECT_EQ(log.values(),
            (Floats{-9, 0.25, 1, 's', 12, 6, 1, 8, 40, 1, 50, 5, 3, -1, 7, 8, 33, 2, 44, 0, 7, 7}));
}

TEST_F(Calls, AFailingHostFunctionIsNamedWithItsCause) {
  const Tensor<> x({1, 2}, {2});
  const Tensor<> log(Floats(22), {22});
  EXPECT_EQ(PlanRecord(x, nullptr, log, "refuse"), 561002);
  EXPECT_TRUE(Says({"aclnnRecordGetWorkspaceSize: ", "TileRecord (",
                    "op_host/record.cpp:", "the mode is refuse"}));
  EXPECT_EQ(PlanRecord(x, nullptr, log, "huge"), 561002);
  EXPECT_TRUE(Says({"op_host/record.cpp:", "too large", "40000 bytes", "32768"}));
  EXPECT_EQ(PlanRecord(x, nullptr, log, "cramped"), 561002);
  EXPECT_TRUE(Says({"RecordData is too large", "room for 8"}));
  EXPECT_EQ(PlanRecord(x, nullptr, log, "idle"), 561002);
  EXPECT_TRUE(Says({"did not call SetBlockDim"}));
}

// test_sampler.py looks for the warnings.
TEST_F(Calls, InferenceDoesNotStopACallThatHasItsOutputs) {
  const Tensor<> x({1, 2}, {2});
  for (const auto& [dims, mode] :
       {std::pair(Sizes{22}, "shapeless"), {Sizes{2, 11}, "mean"}, {Sizes{11, 2}, "mean"}}) {
    const Tensor<> log(Floats(22), dims);
    ASSERT_EQ(PlanRecord(x, nullptr, log, mode), 0) << aclGetRecentErrMsg();
    ASSERT_EQ(Launch(aclnnRecord), 0);
    EXPECT_EQ(log.values()[0], -9);
  }
}

TEST_F(Calls, AGeneratedFunctionRefusesWhatTheOpDefDoesNot) {
  const Tensor<> x({1, 2}, {2});
  const Tensor<> log(Floats(22), {22});
  EXPECT_EQ(PlanRecord(x, nullptr, nullptr, "mean"), 161001);
  EXPECT_TRUE(Says({"log is null"}));
  EXPECT_EQ(PlanRecord(x, Tensor<>({0}, {}, ACL_INT8), log, "mean"), 161002);
  EXPECT_TRUE(Says({"extra has dtype INT8, but it must be FLOAT or INT32"}));
  EXPECT_EQ(PlanRecord(x, Tensor<>({0}, {}, ACL_INT32), log, "mean"), 161002);
  EXPECT_TRUE(Says({"extra INT32", "no such combination"}));
  EXPECT_EQ(PlanRecord(Tensor<>({1, 2}, {3}), nullptr, log, "mean"), 161002);
  EXPECT_TRUE(Says({"x spans bytes [0, 12)"}));

  ASSERT_EQ(PlanRecord(x, nullptr, log, "mean"), 0);
  EXPECT_EQ(aclnnRecord(nullptr, size, executor, nullptr), 161001);
  EXPECT_EQ(aclnnRecord(log.data, size - 1, executor, nullptr), 161002);
  EXPECT_TRUE(Says({"asked for 16777280 bytes"}));
  EXPECT_EQ(aclnnRecord(log.data, size, executor, nullptr), 161002);
  EXPECT_TRUE(Says({"workspace spans"}));
  EXPECT_EQ(Launch(aclnnInnerScale), 161002);
  EXPECT_EQ(log.values(), Floats(22));
  EXPECT_EQ(Launch(aclnnRecord), 0);
  EXPECT_EQ(Launch(aclnnRecord), 161002);
}

TEST_F(Calls, ALinkedPackageOfAnotherVersionIsRefused) {
  static foothill::detail::Module old{foothill::detail::kAbiVersion - 1};
  EXPECT_EQ(foothill::detail::plan_operator(old, "aclnnOld", "Old", {}, &size, &executor), 561003);
  EXPECT_TRUE(Says({"rebuild it"}));
}

TEST_F(Calls, ATilingKeyChoosesTemplateArguments) {
  const Tensor<> x({1, -2}, {2});
  const Tensor<> y({0, 0}, {2});
  for (const float factor : {1.5F, -4.0F, 100.0F}) {
    ASSERT_EQ(aclnnInnerScaleGetWorkspaceSize(x, factor, y, &size, &executor), 0);
    ASSERT_EQ(Launch(aclnnInnerScale), 0);
    EXPECT_EQ(y.values(), (Floats{factor, -2 * factor}));
  }
  const Tensor<uint16_t> half({0x3C00}, {1}, ACL_FLOAT16);
  ASSERT_EQ(aclnnInnerScaleGetWorkspaceSize(half, -2, half, &size, &executor), 0);
  ASSERT_EQ(Launch(aclnnInnerScale), 0);
  EXPECT_EQ(half.values()[0], 0xC000);

  EXPECT_EQ(aclnnInnerScaleGetWorkspaceSize(half, 100, half, &size, &executor), 561003);
  EXPECT_TRUE(Says({"tiling key is 769", "ASCENDC_TPL_SEL"}));
  EXPECT_EQ(aclnnInnerScaleGetWorkspaceSize(x, 150, y, &size, &executor), 561002);
  EXPECT_TRUE(Says({"MODE is 150", "[2, 3, 4, 100, 200]"}));
}

TEST_F(Calls, StridedTensorsAreCopiedInAndOut) {
  const Tensor<> x({1, 2, 3, 4}, {2}, ACL_FLOAT, {2});
  ASSERT_EQ(aclnnInnerAddOneGetWorkspaceSize(x, &size, &executor), 0);
  ASSERT_EQ(Launch(aclnnInnerAddOne), 0);
  EXPECT_EQ(x.values(), (Floats{2, 2, 4, 4}));
  const Tensor<> y({0, 0}, {2}, ACL_FLOAT, {-1}, 1);
  ASSERT_EQ(aclnnInnerScaleGetWorkspaceSize(x, 3, y, &size, &executor), 0);
  ASSERT_EQ(Launch(aclnnInnerScale), 0);
  EXPECT_EQ(y.values(), (Floats{12, 6}));

  EXPECT_EQ(aclnnInnerAddOneGetWorkspaceSize(Tensor<>({1}, {1}, ACL_INT32), &size, &executor),
            561003);
  EXPECT_TRUE(Says({"self INT32", "--dtypes"}));
}

TEST_F(Calls, AFrontEndsGraphRunsAgainAtNewAddresses) {
  // [[1, 2, 3], [4, 5, 6]] in float16, with a gap after each row.
  const Tensor<uint16_t> self({0x3C00, 0x4000, 0x4200, 0, 0x4400, 0x4500, 0x4600}, {2, 3},
                              ACL_FLOAT16, {4, 1});
  const Tensor<int32_t> out(std::vector(8, -1), {3, 2}, ACL_INT32, {3, 1});
  ASSERT_EQ(aclnnChainGetWorkspaceSize(self, Scalar(10), out, &size, &executor), 0);
  EXPECT_EQ(size, 5U * 512);  // Contiguous, Transpose, Cast, the kernels' result and Cast.
  ASSERT_EQ(aclSetAclOpExecutorRepeatable(executor), 0);
  ASSERT_EQ(Launch(aclnnChain), 0);
  EXPECT_EQ(out.values(), (std::vector{11, 41, -1, 21, 51, -1, 31, 61}));

  const Tensor<uint16_t> zeros(std::vector<uint16_t>(7), {2, 3}, ACL_FLOAT16, {4, 1});
  const Tensor<int32_t> other(std::vector(8, -2), {3, 2}, ACL_INT32, {3, 1});
  ASSERT_EQ(aclSetInputTensorAddr(executor, 0, zeros, zeros.data), 0);
  ASSERT_EQ(aclSetOutputTensorAddr(executor, 0, other, other.data), 0);
  EXPECT_EQ(aclSetTensorAddr(executor, 2, other, other.data), 161002);
  ASSERT_EQ(Launch(aclnnChain), 0);
  EXPECT_EQ(other.values(), (std::vector{1, 1, -2, 1, 1, -2, 1, 1}));
  EXPECT_EQ(out.values()[0], 11);
  EXPECT_EQ(aclDestroyAclOpExecutor(executor), 0);

  ASSERT_EQ(aclnnChainGetWorkspaceSize(Tensor<>({}, {0, 3}), Scalar(8.5), out, &size, &executor),
            0);
  ASSERT_EQ(Launch(aclnnChain), 0);
  EXPECT_EQ(out.values(), (std::vector{8, 8, -1, 8, 8, -1, 8, 8}));
}

TEST_F(Calls, AFrontEndsRefusalsLeaveTheirReasons) {
  const Tensor<> out({0, 0}, {2, 1});
  const auto plan = [&](const aclTensor* self, double factor = 1) {
    return aclnnChainGetWorkspaceSize(self, Scalar(factor), out, &size, &executor);
  };
  EXPECT_EQ(plan(nullptr), 161001);
  EXPECT_TRUE(Says({"aclnnChainGetWorkspaceSize: ", "aclnn_chain.cpp:", "self is null"}));
  EXPECT_EQ(plan(Tensor<>({1}, {1, 1}, ACL_INT8)), 161002);
  EXPECT_TRUE(Says({"self has dtype DT_INT8, but it must be one of [DT_FLOAT, DT_FLOAT16]"}));
  EXPECT_EQ(plan(Tensor<>({1}, Sizes(9, 1))), 161002);
  EXPECT_TRUE(Says({"self has rank 9, but it must be at most 8"}));
  EXPECT_EQ(plan(Tensor<>({1}, {1})), 561103);
  EXPECT_TRUE(Says({"l0op::Transpose: permutation is [1, 0]"}));
  EXPECT_EQ(plan(Tensor<>({1, 2, 3}, {1, 3})), 561103);
  EXPECT_TRUE(Says({"l0op::ViewCopy: x has shape [3, 1]"}));

  const Tensor<> stale({1, 2}, {1, 2});
  aclDestroyTensor(stale);
  EXPECT_EQ(plan(stale), 161002);
  EXPECT_TRUE(Says({"stale handle"}));

  // The front end ignores that its launch failed.
  ASSERT_EQ(plan(Tensor<>({1, 2}, {1, 2}), 200), 0);
  EXPECT_EQ(Launch(aclnnChain), 561003);
  EXPECT_TRUE(Says({"aclnn_chain.cpp:", "launching Scale", "tiling key"}));
  EXPECT_EQ(out.values(), (Floats{0, 0}));
}

TEST_F(Calls, OpApiUtComparesWithTheBuiltinOperator) {
  const auto x = TensorDesc({5, 6, 7}, ACL_FLOAT16, ACL_FORMAT_ND).ValueRange(-2, 2);
  const auto test = [&](float lambd, const TensorDesc& out) {
    return OP_API_UT(aclnnSoftshrink, INPUT(x, ScalarDesc(lambd)), OUTPUT(out));
  };
  EXPECT_EQ(test(0, x).TestGetWorkspaceSize(&size), ACL_SUCCESS);
  EXPECT_EQ(test(0, TensorDesc({5})).TestGetWorkspaceSize(&size), ACLNN_ERR_PARAM_INVALID);
  EXPECT_TRUE(Says({"self has shape [5, 6, 7] and out has [5]"}));
  test(0, x).TestPrecision();
  test(0.5, TensorDesc(x).Precision(0, 0.51)).TestPrecision();
  EXPECT_THROW(test(0.5, TensorDesc(x).Precision(0, 0.4)).TestPrecision(), std::runtime_error);
  EXPECT_THROW(OP_API_UT(aclnnChain, INPUT(x, ScalarDesc(1)), OUTPUT(x)).TestPrecision(),
               std::runtime_error);
}

}  // namespace
