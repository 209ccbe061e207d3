#include "../op_kernel/rows_tiling.h"
#include "register/op_def_registry.h"

namespace ops {

static ge::graphStatus TileRows(gert::TilingContext* context) {
  context->GetTilingData<RowsData>()->mode = static_cast<Mode>(*context->GetAttrs()->GetInt(0));
  return context->SetBlockDim(1);
}

class Rows : public OpDef {
 public:
  explicit Rows(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
    Input("index").ParamType(OPTIONAL).DataType({ge::DT_INT32});
    Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
    Output("spare").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
    Attr("mode").Int();
    AICore().SetTiling(TileRows);
    AICore().AddConfig("ascend910b");
  }
};

OP_ADD(Rows);

}  // namespace ops
