// Record takes every kind of argument, and its kernel writes down what reached it.
#include <cstring>

#include "log/log.h"
#include "record_tiling.h"
#include "register/op_def_registry.h"

namespace optiling {

struct Huge {
  char bytes[40000];
};

static ge::graphStatus TileRecord(gert::TilingContext* context) {
  const gert::RuntimeAttrs* attributes = context->GetAttrs();
  const std::string mode = attributes->GetStr(3);
  OP_CHECK_IF(mode == "refuse", OP_LOGE(context->GetNodeName(), "the mode is %s", mode.c_str()),
              return ge::GRAPH_FAILED);
  if (mode == "huge") context->GetTilingData<Huge>()->bytes[39999] = 1;
  if (mode == "idle") return ge::GRAPH_SUCCESS;

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  matmul_tiling::MatmulApiTiling matmul(platform);
  matmul.SetShape(30, 50, 70);
  RecordData data;
  if (matmul.GetTiling(data.cube) == -1) return ge::GRAPH_FAILED;

  data.set_flag(*attributes->GetBool(2));
  data.set_count(*attributes->GetAttrPointer<int32_t>(0));
  data.set_ratio(*attributes->GetFloat(1));
  data.set_letter(mode[0]);
  const auto* mask = attributes->GetAttrPointer<gert::ContinuousVector>(6);
  const int16_t lasts[] = {
      static_cast<int16_t>(attributes->GetListInt(4)->GetData()[1]),
      static_cast<int16_t>(attributes->GetListFloat(5)->GetData()[1]),
      static_cast<int16_t>(static_cast<const bool*>(mask->GetData())[mask->GetSize() - 1]),
      static_cast<int16_t>(context->GetRequiredInputTensor(3)->GetData<int32_t>()[1])};
  data.set_lasts(lasts);
  data.chip.set_cores(platform.GetCoreNumAiv());
  data.chip.set_deterministic(context->GetDeterministic());
  data.set_inputs(context->GetComputeNodeInputNum());
  data.set_lastRows(context->GetDynamicInputShape(2, 1)->GetStorageShape().GetDim(0));
  data.SaveToBuffer(context->GetRawTilingData()->GetData(),
                    mode == "cramped" ? 8 : context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(data.GetDataSize());

  context->SetBlockDim(1);
  context->SetTilingKey(context->GetOptionalInputShape(1) != nullptr ? 10000001 : 2);
  context->SetNeedAtomic(true);
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + 64;
  return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferRecord(gert::InferShapeContext* context) {
  if (std::strcmp(context->GetAttrs()->GetStr(3), "shapeless") == 0) return ge::GRAPH_FAILED;
  context->GetOutputShape(0)->AppendDim(context->GetRequiredInputTensor(3)->GetData<int32_t>()[0]);
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

class Record : public OpDef {
 public:
  explicit Record(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT, ge::DT_INT32}).AutoContiguous();
    Input("extra").ParamType(OPTIONAL).Follow("x");
    Input("parts").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_INT32});
    Input("sizes").DataType({ge::DT_INT32, ge::DT_INT32}).ValueDepend(REQUIRED);
    Output("log").DataType({ge::DT_FLOAT, ge::DT_FLOAT}).InitValue(7);
    Attr("count").Int();
    Attr("ratio").Float();
    Attr("flag").Bool();
    Attr("mode").AttrType(OPTIONAL).String("mean");
    Attr("axes").AttrType(OPTIONAL).ListInt({3, 4});
    Attr("default").ListFloat();
    Attr("mask").ListBool();
    SetInferShape(optiling::InferRecord);
    AICore().SetTiling(optiling::TileRecord).AddConfig("ascend910b").AddConfig("ascend950");
  }
};

OP_ADD(Record);

}  // namespace ops
