#include "bicubic_tiling.h"

#include <algorithm>

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
namespace {

using platform_ascendc::PlatformAscendC;

constexpr uint64_t kBaseKey = 10000001;
constexpr uint64_t kDeterministicKey = 10000002;

constexpr int64_t kBlockSide = 64;      // Four of the cube's fractals of 16.
constexpr int64_t kLongestTile = 4096;  // The general kernel has four buffers of this many floats.

// `height` is the axis of H. W follows it, and the other two axes are N and C.
bool ReadShape(gert::TilingContext* context, size_t height, BicubicShape& shape) {
  const gert::Shape& source = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& target = context->GetOutputShape(0)->GetStorageShape();
  const size_t batch = 2 - height;
  OP_CHECK_IF(source.GetDimNum() != 4 || target.GetDimNum() != 4 || source.GetShapeSize() == 0 ||
                  target.GetShapeSize() == 0 || source.GetDim(batch) != target.GetDim(batch) ||
                  source.GetDim(batch + 1) != target.GetDim(batch + 1),
              OP_LOGE(context, "the gradients must have rank 4, some elements, and one N and C"),
              return false);
  shape.set_planes(source.GetDim(batch) * source.GetDim(batch + 1));
  shape.set_sourceHeight(source.GetDim(height));
  shape.set_sourceWidth(source.GetDim(height + 1));
  shape.set_targetHeight(target.GetDim(height));
  shape.set_targetWidth(target.GetDim(height + 1));
  shape.set_alignCorners(*context->GetAttrs()->GetBool(0));
  shape.set_stepH(*context->GetAttrs()->GetFloat(1));
  shape.set_stepW(*context->GetAttrs()->GetFloat(2));
  return true;
}

// For products of up to [m, kBlockSide] x [kBlockSide, n]. The kernel sets the row lengths.
bool TileProduct(const PlatformAscendC& platform, int64_t m, int64_t n, TCubeTiling& tiling) {
  using namespace matmul_tiling;
  MatmulApiTiling product(platform);
  product.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
  product.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
  product.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
  product.SetOrgShape(m, n, kBlockSide);
  product.SetShape(m, n, kBlockSide);
  return product.GetTiling(tiling) != -1;
}

template <typename Data>
void Save(gert::TilingContext* context, Data& data) {
  gert::TilingData* raw = context->GetRawTilingData();
  data.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(data.GetDataSize());
}

ge::graphStatus TileFast(gert::TilingContext* context) {
  const PlatformAscendC platform(context->GetPlatformInfo());
  UpsampleBicubic2dGradTilingData data;
  if (!ReadShape(context, 2, data.shape)) return ge::GRAPH_FAILED;
  const int64_t rows = data.shape.get_planes() * data.shape.get_sourceHeight();
  const int64_t width = data.shape.get_targetWidth();
  if (!TileProduct(platform, rows, kBlockSide, data.across) ||
      !TileProduct(platform, kBlockSide, width, data.down)) {
    return ge::GRAPH_FAILED;
  }
  data.set_blockSide(kBlockSide);
  Save(context, data);

  context->SetTilingKey(context->GetDeterministic() == 1 ? kDeterministicKey : kBaseKey);
  context->SetBlockDim(platform.GetCoreNumAic());
  context->SetScheduleMode(1);  // The cores wait for each other, so they must start together.
  const int64_t floats = platform.GetCoreNumAiv() * kBlockSide * kBlockSide + rows * width;
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + floats * sizeof(float);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus TileGeneral(gert::TilingContext* context) {
  const PlatformAscendC platform(context->GetPlatformInfo());
  ResizeGradDTilingData data;
  if (!ReadShape(context, 0, data.shape)) return ge::GRAPH_FAILED;
  data.set_tileLength(std::min(data.shape.get_planes(), kLongestTile));
  Save(context, data);

  const int64_t pixels = data.shape.get_targetHeight() * data.shape.get_targetWidth();
  context->SetBlockDim(std::min<int64_t>(pixels, platform.GetCoreNumAiv()));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(UpsampleBicubic2dGrad).Tiling(TileFast);
IMPL_OP_OPTILING(ResizeGradD).Tiling(TileGeneral);

}  // namespace optiling
