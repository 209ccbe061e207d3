#include <algorithm>
#include <cmath>

#include "../op_kernel/hard_shrink_grad_tiling_data.h"
#include "../op_kernel/hard_shrink_grad_tiling_key.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {
namespace {

using Ops::Base::CeilDiv;

// With more elements than this, one tile is copied while another is computed.
constexpr int64_t kDoubleBufferThreshold = 1024;

constexpr int64_t kSelectReserve = 8192;  // Select needs this much of the Unified Buffer left free.
constexpr int64_t kBlockBytes = 32;       // The mask's buffer is rounded up to this.

// The longest tile whose buffers fit.
int64_t LongestTile(int64_t ubBytes, ge::DataType dtype, int64_t buffers) {
  const int64_t queued = 3 * buffers * ge::GetSizeByDataType(dtype);
  // The thresholds, the zeros and the magnitudes. The widening kernel adds the wide gradients.
  const int64_t floats = dtype == ge::DT_FLOAT ? 3 : 4;
  const int64_t bitsPerElement = 8 * (queued + 4 * floats) + 1;  // The last is the mask's.
  const int64_t room = 8 * (ubBytes - kSelectReserve - kBlockBytes) / bitsPerElement;
  return Ops::Base::FloorAlign(room, kCompareLanes);
}

ge::graphStatus Tiling(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  OP_CHECK_IF(shape != context->GetInputShape(1)->GetStorageShape(),
              OP_LOGE(context, "grad_output and self must have one shape"),
              return ge::GRAPH_FAILED);
  OP_CHECK_IF(shape != context->GetOutputShape(0)->GetStorageShape(),
              OP_LOGE(context, "the output must have the shape of self"), return ge::GRAPH_FAILED);
  const float lambd = *context->GetAttrs()->GetFloat(0);
  OP_CHECK_IF(std::isnan(lambd), OP_LOGE(context, "lambd is NaN"), return ge::GRAPH_FAILED);

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  const int64_t cores = platform.GetCoreNumAiv();
  uint64_t ubBytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);

  const ge::DataType dtype = context->GetInputDesc(0)->GetDataType();
  const int64_t total = shape.GetShapeSize();
  const uint32_t bufferMode = total > kDoubleBufferThreshold ? 1 : 0;

  auto* tiling = context->GetTilingData<HardShrinkGradTilingData>();
  tiling->totalLength = total;
  tiling->coreLength = std::max<int64_t>(CeilDiv(total, cores), 1);
  tiling->tileLength = std::min(Ops::Base::CeilAlign(tiling->coreLength, kCompareLanes),
                                LongestTile(ubBytes, dtype, bufferMode + 1));
  tiling->lambd = lambd;

  // An empty tensor still gets one core, which finds nothing to do.
  context->SetBlockDim(std::max<int64_t>(CeilDiv(total, tiling->coreLength), 1));
  ASCENDC_TPL_SEL_PARAM(context, static_cast<uint32_t>(dtype), bufferMode);
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(HardShrinkGrad).Tiling(Tiling);

}  // namespace optiling
