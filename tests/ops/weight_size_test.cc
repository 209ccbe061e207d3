#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "support/session.h"

namespace foothill::test {
namespace {

int size_of(const std::vector<int64_t>& dims, aclDataType dtype, uint64_t* size) {
  const aclIntArray* shape = aclCreateIntArray(dims.data(), dims.size());
  const int status = aclnnCalculateMatmulWeightSizeV2(shape, dtype, size);
  aclDestroyIntArray(shape);
  return status;
}

TEST(WeightSize, IsThatOfWholeTiles) {
  uint64_t size = 0;
  EXPECT_OK(size_of({17, 33}, ACL_FLOAT16, &size));
  EXPECT_EQ(size, 32 * 48 * 2);
  EXPECT_OK(size_of({3, 16, 33}, ACL_INT8, &size));
  EXPECT_EQ(size, 3 * 16 * 64);
  EXPECT_TRUE(refused(size_of({4}, ACL_FLOAT, &size), ACLNN_ERR_PARAM_INVALID, {"shape is [4]"}));
  EXPECT_TRUE(
      refused(size_of({4, 4}, ACL_BOOL, &size), ACLNN_ERR_PARAM_INVALID, {"dtype is BOOL"}));
  EXPECT_TRUE(
      refused(size_of({INT64_MAX, 9}, ACL_FLOAT, &size), ACLNN_ERR_PARAM_INVALID, {"overflows"}));
  EXPECT_TRUE(
      refused(size_of({4, 4}, ACL_FLOAT, nullptr), ACLNN_ERR_PARAM_NULLPTR, {"size is null"}));
}

}  // namespace
}  // namespace foothill::test
