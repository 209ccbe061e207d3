#include "register/op_def_registry.h"

namespace ops {

class Softshrink : public OpDef {
 public:
  explicit Softshrink(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16};
    const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
    Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Attr("lambd").AttrType(OPTIONAL).Float(0.5F);

    OpAICoreConfig config;
    config.DynamicShapeSupportFlag(true).DynamicRankSupportFlag(true);
    AICore().AddConfig("ascend910b", config);
    AICore().AddConfig("ascend950", config);
  }
};

OP_ADD(Softshrink);

}  // namespace ops
