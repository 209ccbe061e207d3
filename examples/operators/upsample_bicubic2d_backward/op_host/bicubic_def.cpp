// The two operator types. Neither has inference, as it is the output's shape that sets the size.
#include "register/op_def_registry.h"

namespace ops {
namespace {

// The front end widens 16-bit gradients, so both kernels take only float.
void Define(OpDef& op) {
  op.Input("grad_output").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
  op.Output("grad_input").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
  op.Attr("align_corners").AttrType(REQUIRED).Bool();
  // How far apart in grad_input the neighbours of grad_output were sampled.
  op.Attr("step_h").AttrType(REQUIRED).Float();
  op.Attr("step_w").AttrType(REQUIRED).Float();
  op.AICore().AddConfig("ascend910b");
  op.AICore().AddConfig("ascend910_93");
}

}  // namespace

// Its tensors are [N, C, H, W].
class UpsampleBicubic2dGrad : public OpDef {
 public:
  explicit UpsampleBicubic2dGrad(const char* name) : OpDef(name) { Define(*this); }
};

// Its tensors are [H, W, N, C].
class ResizeGradD : public OpDef {
 public:
  explicit ResizeGradD(const char* name) : OpDef(name) { Define(*this); }
};

OP_ADD(UpsampleBicubic2dGrad);
OP_ADD(ResizeGradD);

}  // namespace ops
