#pragma once

#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_hard_shrink_grad.h"
#include "aclnnop/aclnn_nll_loss.h"
#include "aclnnop/aclnn_upsample_bicubic_2d_backward.h"
#include "support/session.h"
#include "support/simd_target.h"

namespace foothill::test {

// Each function plans, launches and synchronises one operator.
class OperatorSession : public Session {
 protected:
  template <class PlanFunction, class Launch, class... Args>
  void run(PlanFunction plan, Launch launch, Args... args) {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    ASSERT_OK(plan(args..., &size, &executor));
    ASSERT_OK(launch(nullptr, size, executor, stream));
    ASSERT_OK(aclrtSynchronizeStream(stream));
  }

  void softshrink(const aclTensor* self, float lambda, aclTensor* out) {
    const aclScalar* lambd = aclCreateScalar(&lambda, ACL_FLOAT);
    run(aclnnSoftshrinkGetWorkspaceSize, aclnnSoftshrink, self, lambd, out);
    aclDestroyScalar(lambd);
  }

  void hard_shrink_grad(const aclTensor* grad, const aclTensor* self, double lambda,
                        aclTensor* out) {
    run(aclnnHardShrinkGradGetWorkspaceSize, aclnnHardShrinkGrad, grad, self, lambda, out);
  }

  void cast(const aclTensor* self, aclDataType dtype, aclTensor* out) {
    run(aclnnCastGetWorkspaceSize, aclnnCast, self, dtype, out);
  }

  void nll_loss(const aclTensor* self, const aclTensor* target, int64_t reduction, aclTensor* out,
                aclTensor* total_weight) {
    run(aclnnNLLLossGetWorkspaceSize, aclnnNLLLoss, self, target, nullptr, reduction, -100, out,
        total_weight);
  }

  void bicubic_backward(const aclTensor* grad, const std::vector<int64_t>& sides,
                        const std::vector<int64_t>& input_size, bool align_corners,
                        aclTensor* out) {
    const aclIntArray* output_array = aclCreateIntArray(sides.data(), sides.size());
    const aclIntArray* input_array = aclCreateIntArray(input_size.data(), input_size.size());
    run(aclnnUpsampleBicubic2dBackwardGetWorkspaceSize, aclnnUpsampleBicubic2dBackward, grad,
        output_array, input_array, align_corners, 0.0, 0.0, out);
    aclDestroyIntArray(output_array);
    aclDestroyIntArray(input_array);
  }
};

}  // namespace foothill::test
