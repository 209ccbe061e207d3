#include "register/op_impl_registry.h"

namespace ops {
namespace {

ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
  return context->SetOutputDataType(0, context->GetInputDataType(0));
}

}  // namespace

IMPL_OP(Softshrink).InferDataType(InferDataType);

}  // namespace ops
