#include <algorithm>

#include "../op_kernel/cast_tiling_data.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {
namespace {

using namespace casting;
using Ops::Base::CeilDiv;

constexpr int64_t kBlockBytes = 32;
constexpr int64_t kLeastPerCore = 1024;  // A core with fewer elements is not worth starting.

ge::graphStatus Tiling(gert::TilingContext* context) {
  const ge::DataType from = context->GetInputDesc(0)->GetDataType();
  const ge::DataType to = context->GetOutputDesc(0)->GetDataType();
  OP_CHECK_IF(*context->GetAttrs()->GetInt(0) != to,
              OP_LOGE(context, "dst_type must be the dtype of y"), return ge::GRAPH_FAILED);
  const int32_t key = ClassOf(from, to);
  OP_CHECK_IF(key == 0, OP_LOGE(context, "no kernel converts dtype %d to %d", from, to),
              return ge::GRAPH_FAILED);

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ubBytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
  const int64_t fromBytes = ge::GetSizeByDataType(from);
  const int64_t toBytes = ge::GetSizeByDataType(to);
  const int64_t bytesPerElement =
      kBuffers * (fromBytes + toBytes) + 2 * kNarrowBuffers[key] + 4 * kWideBuffers[key];

  // This many elements are whole blocks of both types, and of any type on the way between them.
  const int64_t block = kBlockBytes / std::min(fromBytes, toBytes);
  const int64_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  const int64_t blocks = CeilDiv(total, block);
  const int64_t cores = std::clamp<int64_t>(total / kLeastPerCore, 1, platform.GetCoreNumAiv());

  auto* tiling = context->GetTilingData<CastTilingData>();
  tiling->totalLength = total;
  tiling->bigCores = blocks % cores;
  tiling->smallCoreLength = blocks / cores * block;
  tiling->bigCoreLength = tiling->smallCoreLength + block;
  const int64_t room = static_cast<int64_t>(ubBytes) / bytesPerElement;
  tiling->tileLength = std::min(tiling->bigCoreLength, Ops::Base::FloorAlign(room, block));

  context->SetBlockDim(cores);
  context->SetTilingKey(key);
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(Cast).Tiling(Tiling);

}  // namespace optiling
