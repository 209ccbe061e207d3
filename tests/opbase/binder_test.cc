// Kinds of parameter, through an entry of the test's own.
#include "opbase/binder.h"

#include "opbase/phases.h"
#include "support/session.h"

namespace foothill::test {
namespace {

constexpr Parameter kParameters[] = {
    {"mask", "const aclBoolArray*", ParameterKind::kBoolArray},
    {"scales", "const aclFloatArray*", ParameterKind::kFloatArray, Access::kRead, true},
    {"factors",
     "const aclScalarList*",
     ParameterKind::kScalarList,
     Access::kRead,
     false,
     {ACL_DOUBLE}},
    {"seed", "uint64_t", ParameterKind::kValue},
};

struct Seen {
  BoolArray mask;
  std::optional<FloatArray> scales;
  std::vector<double> factors;
  uint64_t seed = 0;
} seen;

Work remember(Binder& given) {
  seen = {*given.get<BoolArray>(0), std::nullopt, {}, given.number<uint64_t>(3)};
  if (const auto* scales = given.get<FloatArray>(1)) seen.scales = *scales;
  for (const Scalar& factor : *given.get<ScalarList>(2)) {
    std::memcpy(&seen.factors.emplace_back(), factor.bytes.data(), sizeof(double));
  }
  return {};
}

constexpr OperatorSpec kSpec = {"aclnnRemember", {}, "", kParameters, {}, remember};

class Binding : public Session {
 protected:
  void TearDown() override {
    EXPECT_OK(aclDestroyBoolArray(mask));
    EXPECT_OK(aclDestroyFloatArray(scales));
    Session::TearDown();
  }

  static aclnnStatus plan(const void* first, const void* second, std::vector<aclScalar*> members) {
    const aclScalarList* factors = aclCreateScalarList(members.data(), members.size());
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    const aclnnStatus status =
        phase_one("aclnnRemember", kSpec, {first, second, factors, UINT64_MAX}, &size, &executor);
    if (status == ACLNN_SUCCESS) aclDestroyAclOpExecutor(executor);
    aclDestroyScalarList(factors);
    return status;
  }

  static aclScalar* scalar(double value, aclDataType dtype = ACL_DOUBLE) {
    return aclCreateScalar(&value, dtype);
  }

  const aclBoolArray* mask = aclCreateBoolArray(std::array{true, false, true}.data(), 3);
  const aclFloatArray* scales = aclCreateFloatArray(std::array{0.5F, -2.0F}.data(), 2);
};

TEST_F(Binding, ArraysAndListsReachThePlanFunction) {
  ASSERT_OK(plan(mask, scales, {scalar(1.5), scalar(-3)}));
  EXPECT_EQ(seen.mask, (BoolArray{true, false, true}));
  EXPECT_EQ(seen.scales, (FloatArray{0.5F, -2.0F}));
  EXPECT_EQ(seen.factors, (std::vector{1.5, -3.0}));
  EXPECT_EQ(seen.seed, UINT64_MAX);
  ASSERT_OK(plan(mask, nullptr, {}));
  EXPECT_FALSE(seen.scales);
  EXPECT_TRUE(seen.factors.empty());
}

TEST_F(Binding, EachIsChecked) {
  constexpr int kInvalid = ACLNN_ERR_PARAM_INVALID;
  EXPECT_TRUE(refused(plan(nullptr, scales, {}), ACLNN_ERR_PARAM_NULLPTR, {"mask is null"}));
  EXPECT_TRUE(refused(plan(scales, scales, {}), kInvalid, {"mask", "no aclBoolArray"}));
  EXPECT_TRUE(refused(plan(mask, mask, {}), kInvalid, {"scales", "no aclFloatArray"}));
  EXPECT_TRUE(refused(plan(mask, scales, {scalar(1), nullptr}), ACLNN_ERR_PARAM_NULLPTR,
                      {"factors[1] is null"}));
  EXPECT_TRUE(
      refused(plan(mask, scales, {scalar(1, ACL_INT8)}), kInvalid, {"factors has dtype INT8"}));
}

}  // namespace
}  // namespace foothill::test
