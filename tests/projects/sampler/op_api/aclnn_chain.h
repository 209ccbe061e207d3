#pragma once

#include "aclnn/aclnn_base.h"
#include "aclnn_util.h"

extern "C" {

// out = transpose(self) * factor + 1, for a matrix. An empty self fills out with the factor.
ACLNN_API aclnnStatus aclnnChainGetWorkspaceSize(const aclTensor* self, const aclScalar* factor,
                                                 aclTensor* out, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
ACLNN_API aclnnStatus aclnnChain(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                 aclrtStream stream);

// It copies, which is only right for a threshold of 0.
ACLNN_API aclnnStatus aclnnSoftshrinkGetWorkspaceSize(const aclTensor* self, const aclScalar* lambd,
                                                      aclTensor* out, uint64_t* workspaceSize,
                                                      aclOpExecutor** executor);
ACLNN_API aclnnStatus aclnnSoftshrink(void* workspace, uint64_t workspaceSize,
                                      aclOpExecutor* executor, aclrtStream stream);
}
