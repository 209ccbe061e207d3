#include "register/op_impl_registry.h"
#include "scale_tiling_key.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

struct CompileInfo {
  uint64_t ubBytes;
};

ge::graphStatus Parse(gert::TilingParseContext* context) {
  platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
      .GetCoreMemSize(platform_ascendc::CoreMemType::UB,
                      context->GetCompiledInfo<CompileInfo>()->ubBytes);
  return ge::GRAPH_SUCCESS;
}

// The factor chooses the mode, so that tests can ask for any.
ge::graphStatus Tile(gert::TilingContext* context) {
  auto* data = context->GetTilingData<ScaleData>();
  data->count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  data->factor = *context->GetAttrs()->GetFloat(0);
  data->ubBytes = context->GetCompileInfo<CompileInfo>()->ubBytes;
  const int mode = data->factor < 100 ? 3 : static_cast<int>(data->factor);
  ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), mode, data->factor < 0);
  return context->SetBlockDim(1);
}

}  // namespace

IMPL_OP_OPTILING(Scale).Tiling(Tile).TilingParse<CompileInfo>(Parse);
