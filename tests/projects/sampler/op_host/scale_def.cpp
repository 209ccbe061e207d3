// Scale is a kernel template. AddOne updates a tensor in place.
#include "register/op_def_registry.h"

namespace ops {

class Scale : public OpDef {
 public:
  explicit Scale(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Output("y").DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Attr("factor").AttrType(OPTIONAL).Float(2);
    AICore().AddConfig("ascend910b").AddConfig("ascend910_93");
  }
};
OP_ADD(Scale);

class AddOne : public OpDef {
 public:
  explicit AddOne(const char* name) : OpDef(name) {
    Input("self").DataTypeList({ge::DT_FLOAT, ge::DT_INT32}).AutoContiguous();
    Output("self").Follow("self").AutoContiguous();
    OpAICoreConfig config;
    config.DynamicShapeSupportFlag(true)
        .ExtendCfgInfo("opFile.value", "increment")
        .ExtendCfgInfo("opInterface.value", "increment_all");
    AICore().SetTiling([](gert::TilingContext* context) {
      context->GetRawTilingData()->Append(context->GetInputTensor(0)->GetShapeSize());
      return context->SetBlockDim(1);
    });
    AICore().AddConfig("ascend910b", config);
  }
};
OP_ADD(AddOne);

}  // namespace ops
