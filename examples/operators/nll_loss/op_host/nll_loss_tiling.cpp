#include <algorithm>
#include <string>

#include "../op_kernel/nll_loss_tiling_data.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {
namespace {

using namespace Ops::Base;

constexpr int64_t kVectorThreshold = 128;  // With fewer rows, a core reads them one by one.

// Work is counted in bytes. A row costs its own and some more, and a core should have enough.
constexpr int64_t kRowOverhead = 64;
constexpr int64_t kLeastWorkPerCore = 16384;

// What a row needs in a tile, beside its scores: at most an int64_t target, a loss in the output's
// queue, six values of 4 bytes, one of 2, and a bit.
constexpr int64_t kScratchPerRow = 8 + 4 + 6 * 4 + 2 + 1;
// 8 KiB that Select needs left free, and the rounding of each buffer to whole blocks.
constexpr int64_t kReservedBytes = 8192 + 512;

ge::graphStatus Tiling(gert::TilingContext* context) {
  const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
  OP_CHECK_IF(x.GetDimNum() == 0 || x.GetShapeSize() == 0, OP_LOGE(context, "x has no rows"),
              return ge::GRAPH_FAILED);
  const int64_t classes = x.GetDim(x.GetDimNum() - 1);
  const int64_t rows = x.GetShapeSize() / classes;
  const int64_t rowBytes = classes * ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
  const std::string reduction = context->GetAttrs()->GetStr(0);
  OP_CHECK_IF(reduction != "none" && reduction != "mean" && reduction != "sum",
              OP_LOGE(context, "reduction must be none, mean or sum"), return ge::GRAPH_FAILED);

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ubBytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
  const int64_t room = static_cast<int64_t>(ubBytes) - kReservedBytes;
  const int64_t cores = std::min<int64_t>(
      platform.GetCoreNumAiv(), CeilDiv(rows * (rowBytes + kRowOverhead), kLeastWorkPerCore));

  auto* tiling = context->GetTilingData<NllLossTilingData>();
  tiling->rows = rows;
  tiling->classes = classes;
  tiling->coreRows = CeilDiv(rows, cores);
  tiling->ignoreIndex = *context->GetAttrs()->GetInt(1);
  tiling->reduction = reduction == "none" ? kNone : reduction == "mean" ? kMean : kSum;
  tiling->hasWeight = context->GetOptionalInputShape(2) != nullptr;

  // The vector path holds whole rows and one row of weights. It narrows targets to int32_t, which
  // saturates, so it cannot tell whether one is an ignoreIndex at or beyond that type's ends.
  const int64_t rowsThatFit = (room - rowBytes) / (rowBytes + kScratchPerRow);
  const bool usesVectors = tiling->coreRows >= kVectorThreshold && rowsThatFit >= kCompareLanes &&
                           tiling->ignoreIndex > INT32_MIN && tiling->ignoreIndex < INT32_MAX;
  tiling->tileRows = usesVectors ? std::min(FloorAlign(rowsThatFit, kCompareLanes),
                                            CeilAlign(tiling->coreRows, kCompareLanes))
                                 : kVectorThreshold;
  context->SetTilingKey(usesVectors ? NLL_LOSS_VECTOR : NLL_LOSS_SCALAR);

  const int64_t usedCores = CeilDiv(rows, tiling->coreRows);
  context->SetBlockDim(usedCores);
  context->SetScheduleMode(1);  // The cores wait for each other, so they must start together.
  // After the system's part come two sums for each core.
  context->GetWorkspaceSizes(1)[0] =
      platform.GetLibApiWorkSpaceSize() + 2 * usedCores * sizeof(float);
  return ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(NllLoss).Tiling(Tiling);

}  // namespace optiling
