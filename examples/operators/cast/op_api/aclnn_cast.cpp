// self -> Contiguous -> Cast -> ViewCopy -> out
#include "aclnn_cast.h"

#include "../op_kernel/cast_tiling_data.h"
#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/common/op_error_check.h"
#include "aclnn_kernels/contiguous.h"
#include "opdev/data_type_utils.h"
#include "opdev/format_utils.h"
#include "opdev/make_op_executor.h"
#include "opdev/op_dfx.h"
#include "opdev/op_log.h"

using namespace op;

namespace {

OP_TYPE_REGISTER(Cast);

const std::initializer_list<DataType> kDtypes = {
    DataType::DT_FLOAT16, DataType::DT_FLOAT,     DataType::DT_BF16,      DataType::DT_DOUBLE,
    DataType::DT_INT8,    DataType::DT_UINT8,     DataType::DT_INT16,     DataType::DT_UINT16,
    DataType::DT_INT32,   DataType::DT_UINT32,    DataType::DT_INT64,     DataType::DT_UINT64,
    DataType::DT_BOOL,    DataType::DT_COMPLEX64, DataType::DT_COMPLEX128};

aclnnStatus CheckArguments(const aclTensor* self, aclDataType dtype, const aclTensor* out) {
  constexpr aclnnStatus kInvalid = ACLNN_ERR_PARAM_INVALID;
  OP_CHECK_NULL(self, return ACLNN_ERR_PARAM_NULLPTR);
  OP_CHECK_NULL(out, return ACLNN_ERR_PARAM_NULLPTR);
  OP_CHECK_DTYPE_NOT_SUPPORT(self, kDtypes, return kInvalid);
  OP_CHECK_DTYPE_NOT_SUPPORT(out, kDtypes, return kInvalid);
  OP_CHECK_DTYPE_NOT_MATCH(out, ToOpDataType(dtype), return kInvalid);
  CHECK_COND(
      self->GetViewFormat() == out->GetViewFormat() && !IsPrivateFormat(out->GetViewFormat()),
      kInvalid, "self and out must have one format, which is not tiled");
  OP_CHECK_MAX_DIM(self, 8, return kInvalid);
  OP_CHECK_SHAPE_NOT_EQUAL(self, out, return kInvalid);
  return ACLNN_SUCCESS;
}

aclnnStatus BuildGraph(const aclTensor* self, const aclTensor* out, aclOpExecutor* executor) {
  const aclTensor* x = l0op::Contiguous(self, executor);
  CHECK_RET(x != nullptr, ACLNN_ERR_INNER_NULLPTR);

  // The stock step takes the pairs that the kernel lacks. For equal types it does nothing.
  const DataType dtype = out->GetDataType();
  const bool hasKernel = casting::ClassOf(x->GetDataType(), dtype) != 0;
  const aclTensor* y =
      hasKernel ? executor->AllocTensor(x->GetViewShape(), dtype) : l0op::Cast(x, dtype, executor);
  CHECK_RET(y != nullptr, ACLNN_ERR_INNER_NULLPTR);
  if (hasKernel) {
    const aclnnStatus status = ADD_TO_LAUNCHER_LIST_AICORE(Cast, OP_INPUT(x), OP_OUTPUT(y),
                                                           OP_ATTR(static_cast<int64_t>(dtype)));
    CHECK_RET(status == ACLNN_SUCCESS, status);
  }
  CHECK_RET(l0op::ViewCopy(y, out, executor) != nullptr, ACLNN_ERR_INNER_NULLPTR);
  return ACLNN_SUCCESS;
}

}  // namespace

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor* self, aclDataType dtype, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  OP_CHECK_COMM_INPUT(workspaceSize, executor);
  L2_DFX_PHASE_1(aclnnCast, DFX_IN(self, dtype), DFX_OUT(out));
  aclnnStatus status = CheckArguments(self, dtype, out);
  CHECK_RET(status == ACLNN_SUCCESS, status);

  auto graph = CREATE_EXECUTOR();
  CHECK_RET(graph.get() != nullptr, ACLNN_ERR_INNER_CREATE_EXECUTOR);
  if (!self->IsEmpty()) status = BuildGraph(self, out, graph.get());
  CHECK_RET(status == ACLNN_SUCCESS, status);
  *workspaceSize = graph->GetWorkspaceSize();
  graph.ReleaseTo(executor);
  return ACLNN_SUCCESS;
}

aclnnStatus aclnnCast(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                      aclrtStream stream) {
  L2_DFX_PHASE_2(aclnnCast);
  return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}
