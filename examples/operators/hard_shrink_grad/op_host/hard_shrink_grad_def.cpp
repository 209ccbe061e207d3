#include "register/op_def_registry.h"

namespace ops {

class HardShrinkGrad : public OpDef {
 public:
  explicit HardShrinkGrad(const char* name) : OpDef(name) {
    // Entry i of every tensor's list is one combination. The kernel is compiled once for each.
    const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16};
    const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
    Input("grad_output").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Input("self").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Output("out").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Attr("lambd").AttrType(OPTIONAL).Float(0.5F);

    OpAICoreConfig config;
    config.DynamicShapeSupportFlag(true).DynamicRankSupportFlag(true);
    AICore().AddConfig("ascend910b", config);
  }
};

OP_ADD(HardShrinkGrad);

}  // namespace ops
