#include "../op_kernel/cast_tiling_data.h"
#include "register/op_def_registry.h"

namespace {

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
  return context->SetOutputDataType(0, static_cast<ge::DataType>(*context->GetAttrs()->GetInt(0)));
}

}  // namespace

namespace ops {

class Cast : public OpDef {
 public:
  explicit Cast(const char* name) : OpDef(name) {
    std::vector<ge::DataType> sources;
    std::vector<ge::DataType> targets;
    for (const int32_t from : casting::kTypes) {
      for (const int32_t to : casting::kTypes) {
        if (from == to) continue;
        sources.push_back(static_cast<ge::DataType>(from));
        targets.push_back(static_cast<ge::DataType>(to));
      }
    }
    const std::vector<ge::Format> formats(sources.size(), ge::FORMAT_ND);
    Input("x").ParamType(REQUIRED).DataType(sources).Format(formats);
    Output("y").ParamType(REQUIRED).DataType(targets).Format(formats);
    Attr("dst_type").AttrType(REQUIRED).Int();

    SetInferShape(::InferShape).SetInferDataType(::InferDataType);
    AICore().AddConfig("ascend910b");
  }
};

OP_ADD(Cast);

}  // namespace ops
