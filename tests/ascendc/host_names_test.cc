// The host side's helpers that need no operator. tests/projects has those that do.
#include <gtest/gtest.h>

#include "aclnn_kernels/common/op_error_check.h"
#include "graph/tensor.h"
#include "register/op_def.h"
#include "tiling/platform/platform_ascendc.h"
#include "toolchain/slog.h"
#include "util/shape_util.h"

namespace {

static_assert(sizeof(matmul_tiling::half) == 2);

TEST(HostNames, AGraphShapeCountsItsElements) {
  ge::Shape shape({2, 3, 4});
  EXPECT_EQ(shape.GetShapeSize(), 24);
  EXPECT_EQ(shape.SetDim(1, ge::UNKNOWN_DIM), ge::GRAPH_SUCCESS);
  EXPECT_EQ(shape.GetShapeSize(), -1);
  EXPECT_EQ(shape.SetDim(3, 1), ge::GRAPH_FAILED);
  EXPECT_EQ(ge::TensorDesc(shape).GetShape().GetDims(), (std::vector<int64_t>{2, -1, 4}));
  EXPECT_EQ(ge::Shape({ge::UNKNOWN_DIM_NUM}).GetDimNum(), 0U);

  gert::Shape open = {5};
  EXPECT_FALSE(Ops::Base::IsUnknownShape(open));
  Ops::Base::SetUnknownShape(2, open);
  EXPECT_TRUE(Ops::Base::IsUnknownShape(open));
  EXPECT_EQ(Ops::Base::ToString(open), "[-1, -1]");
}

TEST(HostNames, QuantisedTypesHaveSizesAndNames) {
  EXPECT_EQ(ge::GetSizeByDataType(ge::DT_QINT16), 2);
  EXPECT_EQ(ge::GetSizeInBytes(5, ge::DT_INT2), 2);
  EXPECT_EQ(ge::GetSizeByDataType(ge::DT_VARIANT), -1);
  EXPECT_EQ(ge::TypeUtils::DataTypeToSerialString(ge::DT_QUINT8), "DT_QUINT8");
}

// The expected values are torch.can_cast's.
TEST(HostNames, AResultMayOnlyBeCastUpwards) {
  EXPECT_TRUE(op::CanCast(ge::DT_DOUBLE, ge::DT_FLOAT16));
  EXPECT_TRUE(op::CanCast(ge::DT_INT64, ge::DT_UINT32));
  EXPECT_TRUE(op::CanCast(ge::DT_BOOL, ge::DT_COMPLEX64));
  EXPECT_FALSE(op::CanCast(ge::DT_INT8, ge::DT_BOOL));
  EXPECT_FALSE(op::CanCast(ge::DT_COMPLEX64, ge::DT_DOUBLE));
  const auto passes = [](ge::DataType result) {
    OP_CHECK_RESULT_DTYPE_CAST_FAILED(result, ge::DT_INT32, return false);
    return true;
  };
  EXPECT_TRUE(passes(ge::DT_INT8));
  EXPECT_FALSE(passes(ge::DT_FLOAT));
  EXPECT_NE(std::strstr(aclGetRecentErrMsg(), "DT_FLOAT, which cannot be cast"), nullptr);
}

TEST(HostNames, TheSystemLogKeepsErrors) {
  EXPECT_EQ(CheckLogLevel(OP, DLOG_ERROR), 1);
  EXPECT_EQ(CheckLogLevel(OP, DLOG_NULL), 0);
  dlog_error(OP, "%d tiles", 3);
  dlog_warn(OP, "only a warning");
  EXPECT_TRUE(std::string_view(aclGetRecentErrMsg()).ends_with(": 3 tiles"));
}

TEST(HostNames, BoundedTextNeverOverruns) {
  char text[6] = "";
  EXPECT_EQ(strcpy_s(text, sizeof text, "abc"), EOK);
  EXPECT_EQ(strcat_s(text, sizeof text, "def"), ERANGE);
  EXPECT_STREQ(text, "abc");
  EXPECT_EQ(strncat_s(text, sizeof text, "def", 2), EOK);
  EXPECT_STREQ(text, "abcde");
  EXPECT_EQ(snprintf_s(text, sizeof text, 3, "%d", 1234), -1);
  EXPECT_STREQ(text, "123");
  EXPECT_EQ(sprintf_s(text, sizeof text, "%d", 12345), 5);
  EXPECT_EQ(sprintf_s(text, sizeof text, "%d", 123456), -1);
}

TEST(HostNames, TheChipIsDescribedInText) {
  fe::PlatFormInfos info{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  info.chip.name = "Ascend910_9391";
  info.chip.version = platform_ascendc::SocVersion::ASCEND910_93;
  info.chip.vector_cores = 48;
  std::string value;
  EXPECT_TRUE(info.GetPlatformResWithLock("version", "Short_SoC_version", value));
  EXPECT_EQ(value, "Ascend910_93");
  EXPECT_TRUE(info.GetPlatformRes("SoCInfo", "vector_core_cnt", value));
  EXPECT_FALSE(info.GetPlatformRes("SoCInfo", "colour", value));
  EXPECT_EQ(value, "48");
  EXPECT_EQ(info.GetCoreNumByType("VectorCore"), 48U);
}

}  // namespace
