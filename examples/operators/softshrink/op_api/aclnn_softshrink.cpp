// self -> Contiguous -> Softshrink -> Cast -> ViewCopy -> out
#include "aclnn_softshrink.h"

#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/common/op_error_check.h"
#include "aclnn_kernels/contiguous.h"
#include "opdev/format_utils.h"
#include "opdev/make_op_executor.h"
#include "opdev/op_dfx.h"
#include "opdev/op_log.h"

using namespace op;

namespace l0op {

OP_TYPE_REGISTER(Softshrink);

// Adds the kernel to the graph. Like the stock steps, it returns its result, or null.
static const aclTensor* Softshrink(const aclTensor* x, float lambd, aclOpExecutor* executor) {
  L0_DFX(Softshrink, x, lambd);
  const aclTensor* y = executor->AllocTensor(x->GetViewShape(), x->GetDataType());
  CHECK_RET(y != nullptr, nullptr);
  const aclnnStatus status =
      ADD_TO_LAUNCHER_LIST_AICORE(Softshrink, OP_INPUT(x), OP_OUTPUT(y), OP_ATTR(lambd));
  return status == ACLNN_SUCCESS ? y : nullptr;
}

}  // namespace l0op

namespace {

const std::initializer_list<DataType> kDtypes = {DataType::DT_FLOAT, DataType::DT_FLOAT16,
                                                 DataType::DT_BF16};

aclnnStatus CheckArguments(const aclTensor* self, const aclScalar* lambd, const aclTensor* out) {
  OP_CHECK_NULL(self, return ACLNN_ERR_PARAM_NULLPTR);
  OP_CHECK_NULL(lambd, return ACLNN_ERR_PARAM_NULLPTR);
  OP_CHECK_NULL(out, return ACLNN_ERR_PARAM_NULLPTR);
  OP_CHECK_DTYPE_NOT_SUPPORT(self, kDtypes, return ACLNN_ERR_PARAM_INVALID);
  OP_CHECK_DTYPE_NOT_MATCH(lambd, DataType::DT_FLOAT, return ACLNN_ERR_PARAM_INVALID);
  OP_CHECK_DTYPE_NOT_SUPPORT(out, kDtypes, return ACLNN_ERR_PARAM_INVALID);
  CHECK_COND(!IsPrivateFormat(self->GetViewFormat()) && !IsPrivateFormat(out->GetViewFormat()),
             ACLNN_ERR_PARAM_INVALID, "self and out must not have a tiled format");
  OP_CHECK_MAX_DIM(self, 8, return ACLNN_ERR_PARAM_INVALID);
  OP_CHECK_SHAPE_NOT_EQUAL(self, out, return ACLNN_ERR_PARAM_INVALID);
  CHECK_COND(lambd->ToFloat() >= 0, ACLNN_ERR_PARAM_INVALID, "lambd is %g, but must be at least 0",
             lambd->ToFloat());
  return ACLNN_SUCCESS;
}

aclnnStatus BuildGraph(const aclTensor* self, float lambd, const aclTensor* out,
                       aclOpExecutor* executor) {
  const aclTensor* x = l0op::Contiguous(self, executor);
  CHECK_RET(x != nullptr, ACLNN_ERR_INNER_NULLPTR);
  const aclTensor* y = l0op::Softshrink(x, lambd, executor);
  CHECK_RET(y != nullptr, ACLNN_ERR_INNER_NULLPTR);
  const aclTensor* converted = l0op::Cast(y, out->GetDataType(), executor);
  CHECK_RET(converted != nullptr, ACLNN_ERR_INNER_NULLPTR);
  CHECK_RET(l0op::ViewCopy(converted, out, executor) != nullptr, ACLNN_ERR_INNER_NULLPTR);
  return ACLNN_SUCCESS;
}

}  // namespace

aclnnStatus aclnnSoftshrinkGetWorkspaceSize(const aclTensor* self, const aclScalar* lambd,
                                            aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  OP_CHECK_COMM_INPUT(workspaceSize, executor);
  L2_DFX_PHASE_1(aclnnSoftshrink, DFX_IN(self, lambd), DFX_OUT(out));
  aclnnStatus status = CheckArguments(self, lambd, out);
  CHECK_RET(status == ACLNN_SUCCESS, status);

  auto graph = CREATE_EXECUTOR();
  CHECK_RET(graph.get() != nullptr, ACLNN_ERR_INNER_CREATE_EXECUTOR);
  if (!self->IsEmpty()) status = BuildGraph(self, lambd->ToFloat(), out, graph.get());
  CHECK_RET(status == ACLNN_SUCCESS, status);
  *workspaceSize = graph->GetWorkspaceSize();
  graph.ReleaseTo(executor);
  return ACLNN_SUCCESS;
}

aclnnStatus aclnnSoftshrink(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                            aclrtStream stream) {
  L2_DFX_PHASE_2(aclnnSoftshrink);
  return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}
