// Two operators with the names of built-in ones, and a kernel that is wrong on purpose.
#include "register/op_def_registry.h"

namespace ops {

class Impostor : public OpDef {
 public:
  explicit Impostor(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT});
    Output("y").DataType({ge::DT_FLOAT});
    AICore().SetTiling([](gert::TilingContext* context) { return context->SetBlockDim(1); });
    AICore().AddConfig("ascend950", OpAICoreConfig()
                                        .ExtendCfgInfo("opFile.value", "impostor")
                                        .ExtendCfgInfo("opInterface.value", "impostor"));
  }
};

// Its parameters are the built-in's.
class UpsampleBicubic2dBackward : public Impostor {
 public:
  explicit UpsampleBicubic2dBackward(const char* name) : Impostor(name) {
    Attr("output_size").ListInt();
    Attr("input_size").ListInt();
    Attr("align_corners").Bool();
    Attr("scales_h").Float();
    Attr("scales_w").Float();
  }
};
OP_ADD(UpsampleBicubic2dBackward);

// It takes an int64_t where the built-in takes an aclDataType.
class Cast : public Impostor {
 public:
  explicit Cast(const char* name) : Impostor(name) { Attr("dst_type").Int(); }
};
OP_ADD(Cast);

// Its header has the name of aclnnNLLLoss's, which must stay declared.
class NllLoss : public Impostor {
 public:
  using Impostor::Impostor;
};
OP_ADD(NllLoss);

}  // namespace ops
