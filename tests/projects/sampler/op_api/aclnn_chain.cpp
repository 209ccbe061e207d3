#include "aclnn_chain.h"

#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/common/op_error_check.h"
#include "aclnn_kernels/contiguous.h"
#include "aclnn_kernels/reshape.h"
#include "aclnn_kernels/transpose.h"
#include "level0/fill.h"
#include "opdev/make_op_executor.h"
#include "opdev/op_dfx.h"
#include "opdev/platform.h"

using namespace op;

namespace l0op {

OP_TYPE_REGISTER(Scale);
OP_TYPE_REGISTER(AddOne);

static const aclTensor* ScaleAndAddOne(const aclTensor* x, float factor, aclOpExecutor* executor) {
  L0_DFX(ScaleAndAddOne, x, factor);
  aclTensor* y = executor->AllocTensor(x->GetDataType());
  INFER_SHAPE(Scale, OP_INPUT(x), OP_OUTPUT(y), OP_ATTR(factor));
  // As in many front ends, the statuses are not looked at.
  ADD_TO_LAUNCHER_LIST_AICORE(Scale, OP_INPUT(x), OP_OUTPUT(y), OP_ATTR(factor));
  ADD_TO_LAUNCHER_LIST_AICORE(AddOne, OP_INPUT(y), OP_OUTPUT(y));
  return y;
}

}  // namespace l0op

static const std::initializer_list<DataType> kDtypes = {DataType::DT_FLOAT, DataType::DT_FLOAT16};

static bool CheckNotNull(const aclTensor* self, const aclScalar* factor, const aclTensor* out) {
  OP_CHECK_NULL(self, return false);
  OP_CHECK_NULL(factor, return false);
  OP_CHECK_NULL(out, return false);
  return true;
}

static bool CheckValues(const aclTensor* self) {
  OP_CHECK_DTYPE_NOT_SUPPORT(self, kDtypes, return false);
  OP_CHECK_MAX_DIM(self, MAX_SUPPORT_DIMS_NUMS, return false);
  const SocVersion soc = GetCurrentPlatformInfo().GetSocVersion();
  return soc >= SocVersion::ASCEND910B && soc <= SocVersion::ASCEND910E && !IsRegBase() &&
         GetCurrentPlatformInfo().GetCurNpuArch() == NpuArch::DAV_2201 &&
         !IsPrivateFormat(self->GetStorageFormat());
}

static const aclTensor* Compute(const aclTensor* self, const aclScalar* factor,
                                const aclTensor* out, aclOpExecutor* executor) {
  if (self->IsEmpty()) {
    const ShapeVector sizes = ToShapeVector(out->GetViewShape());
    const aclIntArray* shape = executor->AllocIntArray(sizes.data(), sizes.size());
    return l0op::Fill(executor->ConvertToTensor(shape, DataType::DT_INT64),
                      executor->ConvertToTensor(factor, out->GetDataType()), shape, executor);
  }
  const int64_t axes[] = {1, 0};
  const aclTensor* x = l0op::Contiguous(self, executor);
  CHECK_RET(x != nullptr, nullptr);
  x = l0op::Transpose(x, executor->AllocIntArray(axes, 2), executor);
  CHECK_RET(x != nullptr, nullptr);
  // Its name must not make the operator Record an inner one.
  const Shape record = x->GetViewShape();
  x = l0op::Cast(l0op::Reshape(x, {-1}, executor), DataType::DT_FLOAT, executor);
  x = l0op::ScaleAndAddOne(x, factor->ToFloat(), executor);
  return l0op::Reshape(l0op::Cast(x, out->GetDataType(), executor), record, executor);
}

aclnnStatus aclnnChainGetWorkspaceSize(const aclTensor* self, const aclScalar* factor,
                                       aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  OP_CHECK_COMM_INPUT(workspaceSize, executor);
  L2_DFX_PHASE_1(aclnnChain, DFX_IN(self, factor), DFX_OUT(out));
  auto uniqueExecutor = CREATE_EXECUTOR();
  CHECK_RET(uniqueExecutor.get() != nullptr, ACLNN_ERR_INNER_CREATE_EXECUTOR);
  CHECK_RET(CheckNotNull(self, factor, out), ACLNN_ERR_PARAM_NULLPTR);
  CHECK_RET(CheckValues(self), ACLNN_ERR_PARAM_INVALID);

  const aclTensor* result = Compute(self, factor, out, uniqueExecutor.get());
  CHECK_RET(result != nullptr, ACLNN_ERR_INNER_NULLPTR);
  CHECK_RET(l0op::ViewCopy(result, out, uniqueExecutor.get()) != nullptr, ACLNN_ERR_INNER_NULLPTR);
  *workspaceSize = uniqueExecutor->GetWorkspaceSize();
  uniqueExecutor.ReleaseTo(executor);
  return ACLNN_SUCCESS;
}

aclnnStatus aclnnChain(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                       aclrtStream stream) {
  L2_DFX_PHASE_2(aclnnChain);
  return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}

// This one declares no parameters.
aclnnStatus aclnnSoftshrinkGetWorkspaceSize(const aclTensor* self, const aclScalar* /*lambd*/,
                                            aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  OP_CHECK_SHAPE_NOT_EQUAL(self, out, return ACLNN_ERR_PARAM_INVALID);
  auto uniqueExecutor = CREATE_EXECUTOR();
  l0op::ViewCopy(self, out, uniqueExecutor.get());
  *workspaceSize = uniqueExecutor->GetWorkspaceSize();
  uniqueExecutor.ReleaseTo(executor);
  return ACLNN_SUCCESS;
}

aclnnStatus aclnnSoftshrink(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                            aclrtStream stream) {
  return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}
