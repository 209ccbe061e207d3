#pragma once

#include "aclnn/aclnn_base.h"
#include "aclnn_util.h"

extern "C" {

// Runs the kernel once for each of `count` modes.
ACLNN_API aclnnStatus aclnnRowsGetWorkspaceSize(const aclTensor* x, const aclTensor* index,
                                                const int64_t* modes, int count, aclTensor* y,
                                                aclTensor* spare, uint64_t* workspaceSize,
                                                aclOpExecutor** executor);
ACLNN_API aclnnStatus aclnnRows(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream);
}
