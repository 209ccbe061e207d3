#include <gtest/gtest.h>

#include "foothill/context_builder.h"
#include "opdev/common_types.h"
#include "record_tiling.h"
#include "scale_tiling_key.h"
#include "util/math_util.h"

using foothill::ContextBuilder;
using namespace matmul_tiling;

namespace {

ContextBuilder& Describe(ContextBuilder&& record) {
  return record.Input("x", {2}, ge::DT_FLOAT)
      .Input("parts", {1}, ge::DT_FLOAT)
      .Input("parts", {9, 2}, ge::DT_FLOAT)
      .Input("sizes", {2}, ge::DT_INT32)
      .Values<int32_t>({24, 8})
      .Attr("count", 5)
      .Attr("ratio", 2)
      .Attr("flag", true)
      .Attr("default", std::vector<float>{1, 6})
      .Attr("mask", std::vector<bool>{false, true});
}

TEST(Builder, TilesWithDefaultsAndAChosenChip) {
  const foothill::TilingResult result =
      Describe(ContextBuilder("Record")).Soc("Ascend910B1").Deterministic(true).RunTiling();
  ASSERT_EQ(result.status, ge::GRAPH_SUCCESS) << result.message;
  EXPECT_EQ(result.tiling_key, 2U);
  EXPECT_EQ(result.workspace_sizes, std::vector<size_t>{(16 << 20) + 64});
  const auto data = result.Data<optiling::RecordData>();
  EXPECT_EQ(data.get_ratio(), 2);
  EXPECT_EQ(data.get_letter(), 'm');
  EXPECT_EQ(std::vector(data.get_lasts(), data.get_lasts() + 4),
            (std::vector<int16_t>{4, 6, 1, 8}));
  EXPECT_EQ(data.get_lastRows(), 9);
  EXPECT_EQ(data.chip.get_cores(), 48);
  EXPECT_EQ(data.chip.get_deterministic(), 1U);
  EXPECT_THROW(result.Data<int>(), std::runtime_error);
}

TEST(Builder, InfersAndReportsFailures) {
  const foothill::InferenceResult result = Describe(ContextBuilder("Record")).RunInference();
  EXPECT_EQ(result.shapes[0], gert::Shape{24});
  EXPECT_EQ(result.dtypes[0], ge::DT_UNDEFINED);
  const auto refused = Describe(ContextBuilder("Record")).Attr("mode", "refuse").RunTiling();
  EXPECT_EQ(refused.status, ge::GRAPH_FAILED);
  EXPECT_NE(refused.message.find("the mode is refuse"), std::string::npos);
}

TEST(Builder, ThrowsForAMistakeInTheTest) {
  EXPECT_THROW(ContextBuilder("Nothing"), std::runtime_error);
  EXPECT_THROW(ContextBuilder("Scale").Input("z", {}, ge::DT_FLOAT), std::runtime_error);
  EXPECT_THROW(ContextBuilder("Scale").RunTiling(), std::runtime_error);
  EXPECT_THROW(Describe(ContextBuilder("Record")).Attr("count", 1.5).RunTiling(),
               std::runtime_error);
}

TEST(TemplateKeys, PackFromBitZero) {
  // The dtype's number has 8 bits, the place of the mode among 2, 3, 4, 100 and 200 has 4.
  static_assert(GET_TPL_TILING_KEY(ge::DT_FLOAT16, 100, true) == 1 + (3 << 8) + (1 << 12));
  const auto result = ContextBuilder("scale").Input("x", {3}, ge::DT_FLOAT16).RunTiling();
  EXPECT_EQ(result.tiling_key, 1U + (1 << 8));
  EXPECT_EQ(result.Data<ScaleData>().ubBytes, 192U * 1024 - 256);
  const auto small = ContextBuilder("Scale").Input("x", {3}, ge::DT_FLOAT).UbSize(99).RunTiling();
  EXPECT_EQ(small.Data<ScaleData>().ubBytes, 99U);
}

TEST(MatmulTiling, CoresCoverTheProductAndTilesFitTheCube) {
  for (const int cores : {1, 7, 20, 48}) {
    for (const int size : {1, 17, 1000, 5000}) {
      MultiCoreMatmulTiling api;
      api.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
      api.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
      api.SetDim(cores);
      api.SetOrgShape(size, 333, size + 1);
      api.SetShape(size, 333, size + 1);
      TCubeTiling t;
      ASSERT_EQ(api.GetTiling(t), 0);
      const int rows = (size + t.singleCoreM - 1) / t.singleCoreM;
      EXPECT_EQ(t.usedCoreNum, rows * ((333 + t.singleCoreN - 1) / t.singleCoreN));
      EXPECT_LE(t.usedCoreNum, cores);
      EXPECT_GE(t.usedCoreNum, size >= 1000 ? cores / 2 : 1);
      EXPECT_EQ(std::vector({t.M, t.N, t.Ka, t.singleCoreK}),
                std::vector({size, 333, size + 1, size + 1}));
      EXPECT_LE(std::max(t.baseM, t.baseN) * t.baseK * 4, 64 << 10);
      EXPECT_LE(t.baseM * t.baseN * 4, 128 << 10);
    }
  }
}

TEST(MatmulTiling, KeepsAFixedSplitOrFails) {
  MatmulApiTiling api;
  TCubeTiling tiling;
  EXPECT_EQ(api.GetTiling(tiling), -1);
  api.SetShape(512, 512, 512);
  api.SetFixSplit(256, 64);
  ASSERT_EQ(api.GetTiling(tiling), 0);
  EXPECT_EQ(std::pair(tiling.get_baseM(), tiling.get_baseN()), std::pair(256, 64));
  api.SetFixSplit(256, 256);
  EXPECT_EQ(api.GetTiling(tiling), -1);
}

TEST(Helpers, AgreeWithArithmeticAndPyTorch) {
  using namespace Ops::Base;
  static_assert(CeilDiv(7, 2) == 4 && CeilDiv(-7, 2) == -3 && FloorDiv(-7, 2) == -4);
  static_assert(CeilAlign(33U, 32) == 64 && FloorAlign(33, 32) == 32 && CeilDiv(5, 0) == 5);
  EXPECT_EQ(ge::GetSizeByDataType(ge::DT_BF16), 2);
  EXPECT_EQ(ge::GetSizeInBytes(3, ge::DT_INT4), 2);
  EXPECT_EQ(op::PromoteType(ge::DT_FLOAT16, ge::DT_BF16), ge::DT_FLOAT);
  EXPECT_EQ(op::PromoteType(ge::DT_UINT8, ge::DT_INT8), ge::DT_INT16);
  EXPECT_EQ(op::PromoteType(ge::DT_INT64, ge::DT_FLOAT16), ge::DT_FLOAT16);
  EXPECT_EQ(op::PromoteType(ge::DT_DOUBLE, ge::DT_COMPLEX64), ge::DT_COMPLEX128);
  gert::Shape shape;
  EXPECT_TRUE(op::BroadcastInferShape({4, 1, 0}, {3, 1}, shape));
  EXPECT_STREQ(op::ToString(shape).GetString(), "[4, 3, 0]");
  EXPECT_FALSE(op::BroadcastInferShape({2}, {3}, shape));
}

}  // namespace
