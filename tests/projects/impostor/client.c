/* Prints what the bicubic gradient makes of a 5, or else its status. HEADER declares it. With an
 * argument it calls aclnnCast. */
#include <stdio.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_nll_loss.h"
#include HEADER

int main(int argc, char** argv) {
  const int64_t ones[] = {1, 1, 1, 1};
  float values[] = {5, 0};
  aclTensor* x = aclCreateTensor(ones, 4, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, ones, 4, &values[0]);
  aclTensor* y = aclCreateTensor(ones, 4, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, ones, 4, &values[1]);
  uint64_t size = 0;
  aclOpExecutor* executor = NULL;
  int status = aclInit(NULL) + aclrtSetDevice(0);
  (void)aclnnNLLLossGetWorkspaceSize;
  if (argc > 1) {
    status += aclnnCastGetWorkspaceSize(x, ACL_FLOAT, y, &size, &executor);
    if (status == 0) status = aclnnCast(NULL, size, executor, NULL);
  } else {
    status += aclnnUpsampleBicubic2dBackwardGetWorkspaceSize(
        x, aclCreateIntArray(ones, 2), aclCreateIntArray(ones, 4), false, 0, 0, y, &size, &executor);
    if (status == 0) status = aclnnUpsampleBicubic2dBackward(NULL, size, executor, NULL);
  }
  if (status == 0) status = aclrtSynchronizeStream(NULL);
  if (status == 0) {
    printf("%g\n", values[1]);
  } else {
    printf("%d %s\n", status, aclGetRecentErrMsg());
  }
  return 0;
}
