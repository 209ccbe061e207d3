#include <cstring>

#include "register/op_def_registry.h"

namespace {

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  const bool reduces = std::strcmp(context->GetAttrs()->GetStr(0), "none") != 0;
  *context->GetOutputShape(0) = reduces ? gert::Shape({1}) : *context->GetInputShape(1);
  *context->GetOutputShape(1) = gert::Shape({1});
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
  context->SetOutputDataType(0, context->GetInputDataType(0));
  return context->SetOutputDataType(1, context->GetInputDataType(0));
}

}  // namespace

namespace ops {

class NllLoss : public OpDef {
 public:
  explicit NllLoss(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> reals = {ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16,
                                             ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16};
    const std::vector<ge::DataType> indices = {ge::DT_INT32, ge::DT_INT32, ge::DT_INT32,
                                               ge::DT_INT64, ge::DT_INT64, ge::DT_INT64};
    const std::vector<ge::Format> formats(reals.size(), ge::FORMAT_ND);
    Input("x").ParamType(REQUIRED).DataType(reals).Format(formats);
    Input("target").ParamType(REQUIRED).DataType(indices).Format(formats);
    Input("weight").ParamType(OPTIONAL).DataType(reals).Format(formats);
    Output("y").ParamType(REQUIRED).DataType(reals).Format(formats);
    Output("total_weight").ParamType(REQUIRED).DataType(reals).Format(formats);
    Attr("reduction").AttrType(OPTIONAL).String("mean");
    Attr("ignore_index").AttrType(OPTIONAL).Int(-100);

    SetInferShape(::InferShape).SetInferDataType(::InferDataType);
    AICore().AddConfig("ascend910b");
    AICore().AddConfig("ascend910_93");
  }
};

OP_ADD(NllLoss);

}  // namespace ops
