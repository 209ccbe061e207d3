// The tiling that both architectures use. A build takes the file in one archNN/, by its chip.
#ifndef SOFTSHRINK_TILING_H_
#define SOFTSHRINK_TILING_H_

#include <algorithm>

#include "../op_kernel/softshrink_tiling_data.h"
#include "../op_kernel/softshrink_tiling_key.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {

// `kInRegisters` says that the kernel needs no buffers but its queues.
template <bool kInRegisters>
ge::graphStatus TileSoftshrink(gert::TilingContext* context) {
  using namespace Ops::Base;
  constexpr int64_t kLeastPerCore = 1024;  // A core with less work is not worth starting.
  constexpr int64_t kBlockBytes = 32;      // The mask's buffer is rounded up to this.
  constexpr int64_t kSelectBytes = 8192;   // Select on tensors needs this much left free.

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  const int64_t cores = platform.GetCoreNumAiv();
  uint64_t ubBytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);

  // An element is in two queues, and on the 910B also in the kernel's floats and in the mask.
  const ge::DataType dtype = context->GetInputDesc(0)->GetDataType();
  const int64_t floats = dtype == ge::DT_FLOAT ? 3 : 4;
  const int64_t queueBytes = 2 * kBuffers * ge::GetSizeByDataType(dtype);
  const int64_t room = kInRegisters ? ubBytes / queueBytes
                                    : 8 * (ubBytes - kSelectBytes - kBlockBytes) /
                                          (8 * (queueBytes + 4 * floats) + 1);

  const int64_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  auto* tiling = context->GetTilingData<SoftshrinkTilingData>();
  tiling->totalLength = total;
  tiling->coreLength = CeilAlign(std::max(CeilDiv(total, cores), kLeastPerCore), kCompareLanes);
  tiling->tileLength = std::min(tiling->coreLength, FloorAlign(room, kCompareLanes));
  tiling->lambd = *context->GetAttrs()->GetFloat(0);

  const uint32_t mode = dtype == ge::DT_FLOAT     ? SOFTSHRINK_FLOAT
                        : dtype == ge::DT_FLOAT16 ? SOFTSHRINK_HALF
                                                  : SOFTSHRINK_BFLOAT16;
  context->SetTilingKey(GET_TPL_TILING_KEY(mode));
  context->SetBlockDim(std::max<int64_t>(CeilDiv(total, tiling->coreLength), 1));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

#endif
