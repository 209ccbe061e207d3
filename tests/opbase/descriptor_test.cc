#include <type_traits>

#include "support/session.h"

namespace foothill::test {
namespace {

using Descriptors = Session;
using Ints = std::vector<int64_t>;

// Clients use these as template arguments.
static_assert(std::is_same_v<decltype(&aclDestroyTensor), int (*)(const aclTensor*)>);
static_assert(std::is_same_v<decltype(&aclDestroyTensorList), int (*)(const aclTensorList*)>);

Ints read(aclnnStatus (*getter)(const aclTensor*, int64_t**, uint64_t*), const aclTensor* tensor) {
  int64_t* values = nullptr;
  uint64_t count = 0;
  EXPECT_OK(getter(tensor, &values, &count));
  Ints copy(values, values + count);
  delete[] values;
  return copy;
}

TEST_F(Descriptors, ATensorKeepsACopyOfItsArguments) {
  Ints numbers = {2, 3, 1, 2, 6};
  const aclTensor* made = aclCreateTensor(numbers.data(), 2, ACL_BF16, &numbers[2], 5,
                                          ACL_FORMAT_NC, &numbers[4], 1, &numbers);
  numbers.assign(5, -1);
  EXPECT_EQ(read(aclGetViewShape, made), (Ints{2, 3}));
  EXPECT_EQ(read(aclGetViewStrides, made), (Ints{1, 2}));
  EXPECT_EQ(read(aclGetStorageShape, made), Ints{6});
  int64_t offset = 0;
  aclFormat format{};
  aclDataType dtype{};
  void* address = nullptr;
  EXPECT_OK(aclGetViewOffset(made, &offset));
  EXPECT_OK(aclGetFormat(made, &format));
  EXPECT_OK(aclGetDataType(made, &dtype));
  EXPECT_OK(aclGetRawTensorAddr(made, &address));
  EXPECT_EQ(std::tuple(offset, format, dtype, address),
            std::tuple(5, ACL_FORMAT_NC, ACL_BF16, &numbers));
  EXPECT_OK(aclDestroyTensor(made));
  EXPECT_TRUE(
      refused(aclDestroyTensor(made), ACLNN_ERR_PARAM_INVALID, {"aclDestroyTensor", "destroyed"}));
  EXPECT_TRUE(refused(aclGetFormat(made, &format), ACLNN_ERR_PARAM_INVALID));
  EXPECT_TRUE(refused(aclGetFormat(nullptr, &format), ACLNN_ERR_PARAM_NULLPTR));
  EXPECT_OK(aclDestroyTensor(nullptr));
}

TEST_F(Descriptors, NullStridesMeanContiguous) {
  EXPECT_EQ(read(aclGetViewStrides, tensor(nullptr, {2, 3, 4})), (Ints{12, 4, 1}));
  EXPECT_EQ(read(aclGetViewShape, tensor(nullptr, {})), Ints{});
  EXPECT_EQ(read(aclGetViewShape, tensor(nullptr, Ints(9, 1))), Ints(9, 1));
}

TEST_F(Descriptors, CreationFailsWithAReason) {
  const auto fails = [](const void* made, const char* words) {
    return refused(made == nullptr ? 1 : 0, 1, {words});
  };
  int64_t negative = -1;
  EXPECT_TRUE(
      fails(aclCreateTensor(nullptr, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr),
            "viewDims is null"));
  EXPECT_TRUE(fails(
      aclCreateTensor(&negative, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr),
      "[-1]"));
  EXPECT_TRUE(fails(aclCreateScalar(nullptr, ACL_FLOAT), "value is null"));
  EXPECT_TRUE(fails(aclCreateScalar(&negative, ACL_STRING), "STRING"));
  EXPECT_TRUE(fails(aclCreateIntArray(nullptr, 1), "value is null"));
  EXPECT_TRUE(fails(aclCreateIntArray(&negative, UINT64_MAX), "at most"));
  const auto* foreign = reinterpret_cast<const aclTensor*>(&negative);
  EXPECT_TRUE(fails(aclCreateTensorList(&foreign, 1), "no aclTensor"));
}

TEST_F(Descriptors, ArraysKnowTheirSizes) {
  const float floats[] = {1, 2};
  const bool bools[] = {true, false, true};
  const aclIntArray* no_ints = aclCreateIntArray(nullptr, 0);
  const aclFloatArray* two_floats = aclCreateFloatArray(floats, 2);
  const aclBoolArray* three_bools = aclCreateBoolArray(bools, 3);
  uint64_t sizes[3] = {9, 9, 9};
  EXPECT_OK(aclGetIntArraySize(no_ints, &sizes[0]));
  EXPECT_OK(aclGetFloatArraySize(two_floats, &sizes[1]));
  EXPECT_OK(aclGetBoolArraySize(three_bools, &sizes[2]));
  EXPECT_EQ(Ints(sizes, sizes + 3), (Ints{0, 2, 3}));
  EXPECT_OK(aclDestroyIntArray(no_ints));
  EXPECT_OK(aclDestroyFloatArray(two_floats));
  EXPECT_OK(aclDestroyBoolArray(three_bools));
}

TEST_F(Descriptors, AListOwnsItsMembers) {
  const aclTensor* tensors[] = {
      aclCreateTensor(nullptr, 0, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr),
      nullptr};
  const aclTensorList* tensor_list = aclCreateTensorList(tensors, 2);
  uint64_t size = 0;
  EXPECT_OK(aclGetTensorListSize(tensor_list, &size));
  EXPECT_EQ(size, 2);
  EXPECT_OK(aclDestroyTensorList(tensor_list));
  EXPECT_TRUE(refused(aclDestroyTensor(tensors[0]), ACLNN_ERR_PARAM_INVALID));

  const aclScalar* scalars[] = {aclCreateScalar(&size, ACL_UINT64),
                                aclCreateScalar(&size, ACL_UINT64)};
  const aclScalarList* scalar_list = aclCreateScalarList(scalars, 2);
  EXPECT_OK(aclGetScalarListSize(scalar_list, &size));
  EXPECT_OK(aclDestroyScalar(scalars[0]));
  EXPECT_TRUE(
      refused(aclDestroyScalarList(scalar_list), ACLNN_ERR_PARAM_INVALID, {"the list owns"}));
  EXPECT_TRUE(refused(aclDestroyScalar(scalars[1]), ACLNN_ERR_PARAM_INVALID));
}

}  // namespace
}  // namespace foothill::test
