// In a call on lists, each input is read as it was before the call.
#include <numeric>

#include "aclnnop/aclnn_foreach_mul_list.h"
#include "support/session.h"

namespace foothill::test {
namespace {

class Lists : public Session {
 protected:
  // `count` tensors of one element each.
  static aclTensorList* list_at(float* first, int64_t count) {
    std::vector<const aclTensor*> members(count);
    for (const aclTensor*& member : members) {
      member =
          aclCreateTensor(nullptr, 0, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, first++);
    }
    return aclCreateTensorList(members.data(), members.size());
  }

  void multiply(float* left, float* right, float* out, int64_t count) {
    const std::array lists{list_at(left, count), list_at(right, count), list_at(out, count)};
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    ASSERT_OK(aclnnForeachMulListGetWorkspaceSize(lists[0], lists[1], lists[2], &size, &executor));
    ASSERT_OK(aclnnForeachMulList(nullptr, size, executor, stream));
    ASSERT_OK(aclrtSynchronizeStream(stream));
    for (const aclTensorList* list : lists) EXPECT_OK(aclDestroyTensorList(list));
  }
};

TEST_F(Lists, MayBeTheirOwnOutputs) {
  const auto values = on_device({2.0F, 3.0F, 4.0F});
  multiply(values.data(), values.data(), values.data(), 3);
  EXPECT_EQ(copy_of(values), (Floats{4, 9, 16}));
}

TEST_F(Lists, MayHaveAnOutputOnALaterInput) {
  constexpr int64_t kCount = 1000;
  Floats counted(kCount + 1);
  std::iota(counted.begin(), counted.end(), 0.0F);
  const auto values = on_device(counted);
  multiply(values.data(), values.data(), values.data() + 1, kCount);
  for (int64_t i = 0; i < kCount; ++i) ASSERT_EQ(values[i + 1], counted[i] * counted[i]) << i;
}

}  // namespace
}  // namespace foothill::test
