#include "aclnn_rows.h"

#include "opdev/make_op_executor.h"
#include "opdev/op_dfx.h"

namespace l0op {

OP_TYPE_REGISTER(Rows);

static aclnnStatus Rows(const aclTensor* x, const aclTensor* index, int64_t mode, aclTensor* y,
                        aclTensor* spare, aclOpExecutor* executor) {
  return ADD_TO_LAUNCHER_LIST_AICORE(Rows, OP_INPUT(x, index), OP_OUTPUT(y, spare), OP_ATTR(mode));
}

}  // namespace l0op

aclnnStatus aclnnRowsGetWorkspaceSize(const aclTensor* x, const aclTensor* index,
                                      const int64_t* modes, int count, aclTensor* y,
                                      aclTensor* spare, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  auto steps = CREATE_EXECUTOR();
  for (int i = 0; i < count; ++i) {
    if (const aclnnStatus status = l0op::Rows(x, index, modes[i], y, spare, steps.get()))
      return status;
  }
  *workspaceSize = steps->GetWorkspaceSize();
  steps.ReleaseTo(executor);
  return ACLNN_SUCCESS;
}

aclnnStatus aclnnRows(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                      aclrtStream stream) {
  return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}
