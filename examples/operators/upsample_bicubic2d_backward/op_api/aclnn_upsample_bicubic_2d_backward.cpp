// Chooses one of three graphs:
//
//   copy     Contiguous -> ViewCopy
//   fast     Contiguous -> Cast -> UpsampleBicubic2dGrad -> Cast -> ViewCopy
//   general  Contiguous -> Cast -> Transpose -> ResizeGradD -> Transpose -> Cast -> ViewCopy
#include "aclnn_upsample_bicubic_2d_backward.h"

#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/common/op_error_check.h"
#include "aclnn_kernels/contiguous.h"
#include "aclnn_kernels/transpose.h"
#include "opdev/make_op_executor.h"
#include "opdev/op_dfx.h"
#include "opdev/op_log.h"

using namespace op;

namespace {

OP_TYPE_REGISTER(UpsampleBicubic2dGrad);
OP_TYPE_REGISTER(ResizeGradD);

enum Axis { kN, kC, kH, kW };

const std::initializer_list<DataType> kDtypes = {DataType::DT_FLOAT, DataType::DT_FLOAT16,
                                                 DataType::DT_BF16};

struct Sampling {
  bool alignCorners;
  float stepH;
  float stepW;
};

aclnnStatus CheckArguments(const aclTensor* gradOut, const aclIntArray* outputSize,
                           const aclIntArray* inputSize, const aclTensor* gradInput) {
  constexpr aclnnStatus kInvalid = ACLNN_ERR_PARAM_INVALID;
  OP_CHECK_NULL(gradOut, return ACLNN_ERR_PARAM_NULLPTR);
  OP_CHECK_NULL(outputSize, return ACLNN_ERR_PARAM_NULLPTR);
  OP_CHECK_NULL(inputSize, return ACLNN_ERR_PARAM_NULLPTR);
  OP_CHECK_NULL(gradInput, return ACLNN_ERR_PARAM_NULLPTR);
  OP_CHECK_DTYPE_NOT_SUPPORT(gradOut, kDtypes, return kInvalid);
  OP_CHECK_DTYPE_NOT_SAME(gradInput, gradOut, return kInvalid);
  const Format format = gradOut->GetViewFormat();
  CHECK_COND((format == Format::FORMAT_ND || format == Format::FORMAT_NCHW) &&
                 format == gradInput->GetViewFormat(),
             kInvalid, "gradOut and gradInput must both be ND, or both NCHW");
  CHECK_COND(outputSize->Size() == 2 && inputSize->Size() == 4, kInvalid,
             "outputSize must have 2 entries, and inputSize 4");

  const aclIntArray& in = *inputSize;
  const aclIntArray& out = *outputSize;
  for (const int64_t size : {in[kN], in[kC], in[kH], in[kW], out[0], out[1]}) {
    CHECK_COND(size >= 1 && size <= INT32_MAX, kInvalid, "each size must be from 1 to 2^31 - 1");
  }
  CHECK_COND(in[kN] * in[kC] <= INT32_MAX / out[0], kInvalid,
             "N x C x outputSize[0] must be at most 2^31 - 1");
  const Shape source({in[kN], in[kC], out[0], out[1]});
  const Shape target({in[kN], in[kC], in[kH], in[kW]});
  OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(gradOut, source, return kInvalid);
  OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(gradInput, target, return kInvalid);
  return ACLNN_SUCCESS;
}

float StepOf(int64_t input, int64_t output, bool alignCorners, double scale) {
  if (alignCorners) return output > 1 ? static_cast<float>(input - 1) / (output - 1) : 0;
  return scale > 0 ? static_cast<float>(1 / scale) : static_cast<float>(input) / output;
}

// Matrix products are wasted on a very long row, or on a band that is nearly flat or upright.
bool SuitsMatrices(const Shape& source, const Shape& target) {
  const double width = target.GetDim(kW);
  const double rows = target.GetShapeSize() / width;
  const double ratioH = static_cast<double>(target.GetDim(kH)) / source.GetDim(kH);
  const double ratioW = width / source.GetDim(kW);
  return !(width > 130000 || ratioH > 50 || (ratioW > 50 && rows > width / 2) ||
           (ratioH < 0.02 && ratioW < 0.02 && rows > width * 10000));
}

// Each path takes and gives floats, or gives null.

const aclTensor* FastPath(const aclTensor* x, const Shape& shape, const Sampling& sampling,
                          aclOpExecutor* executor) {
  const aclTensor* y = executor->AllocTensor(shape, DataType::DT_FLOAT);
  CHECK_RET(y != nullptr, nullptr);
  const aclnnStatus status =
      ADD_TO_LAUNCHER_LIST_AICORE(UpsampleBicubic2dGrad, OP_INPUT(x), OP_OUTPUT(y),
                                  OP_ATTR(sampling.alignCorners, sampling.stepH, sampling.stepW));
  return status == ACLNN_SUCCESS ? y : nullptr;
}

const aclTensor* GeneralPath(const aclTensor* x, const Shape& shape, const Sampling& sampling,
                             aclOpExecutor* executor) {
  const int64_t axes[] = {kH, kW, kN, kC};  // It is its own inverse.
  const aclIntArray* permutation = executor->AllocIntArray(axes, 4);
  const aclTensor* transposed = l0op::Transpose(x, permutation, executor);
  const aclTensor* y = executor->AllocTensor(
      Shape({shape.GetDim(kH), shape.GetDim(kW), shape.GetDim(kN), shape.GetDim(kC)}),
      DataType::DT_FLOAT);
  CHECK_RET(transposed != nullptr && y != nullptr, nullptr);
  const aclnnStatus status =
      ADD_TO_LAUNCHER_LIST_AICORE(ResizeGradD, OP_INPUT(transposed), OP_OUTPUT(y),
                                  OP_ATTR(sampling.alignCorners, sampling.stepH, sampling.stepW));
  return status == ACLNN_SUCCESS ? l0op::Transpose(y, permutation, executor) : nullptr;
}

aclnnStatus BuildGraph(const aclTensor* gradOut, const Sampling& sampling,
                       const aclTensor* gradInput, aclOpExecutor* executor) {
  const Shape& source = gradOut->GetViewShape();
  const Shape& target = gradInput->GetViewShape();
  const aclTensor* result = l0op::Contiguous(gradOut, executor);
  CHECK_RET(result != nullptr, ACLNN_ERR_INNER_NULLPTR);
  if (source != target) {
    const aclTensor* x = l0op::Cast(result, DataType::DT_FLOAT, executor);
    CHECK_RET(x != nullptr, ACLNN_ERR_INNER_NULLPTR);
    const aclTensor* y = SuitsMatrices(source, target) ? FastPath(x, target, sampling, executor)
                                                       : GeneralPath(x, target, sampling, executor);
    CHECK_RET(y != nullptr, ACLNN_ERR_INNER_NULLPTR);
    result = l0op::Cast(y, gradInput->GetDataType(), executor);
    CHECK_RET(result != nullptr, ACLNN_ERR_INNER_NULLPTR);
  }
  CHECK_RET(l0op::ViewCopy(result, gradInput, executor) != nullptr, ACLNN_ERR_INNER_NULLPTR);
  return ACLNN_SUCCESS;
}

}  // namespace

aclnnStatus aclnnUpsampleBicubic2dBackwardGetWorkspaceSize(
    const aclTensor* gradOut, const aclIntArray* outputSize, const aclIntArray* inputSize,
    bool alignCorners, double scalesH, double scalesW, aclTensor* gradInput,
    uint64_t* workspaceSize, aclOpExecutor** executor) {
  OP_CHECK_COMM_INPUT(workspaceSize, executor);
  L2_DFX_PHASE_1(aclnnUpsampleBicubic2dBackward,
                 DFX_IN(gradOut, outputSize, inputSize, alignCorners, scalesH, scalesW),
                 DFX_OUT(gradInput));
  aclnnStatus status = CheckArguments(gradOut, outputSize, inputSize, gradInput);
  CHECK_RET(status == ACLNN_SUCCESS, status);

  const Sampling sampling{alignCorners,
                          StepOf((*inputSize)[kH], (*outputSize)[0], alignCorners, scalesH),
                          StepOf((*inputSize)[kW], (*outputSize)[1], alignCorners, scalesW)};
  auto graph = CREATE_EXECUTOR();
  CHECK_RET(graph.get() != nullptr, ACLNN_ERR_INNER_CREATE_EXECUTOR);
  status = BuildGraph(gradOut, sampling, gradInput, graph.get());
  CHECK_RET(status == ACLNN_SUCCESS, status);
  *workspaceSize = graph->GetWorkspaceSize();
  graph.ReleaseTo(executor);
  return ACLNN_SUCCESS;
}

aclnnStatus aclnnUpsampleBicubic2dBackward(void* workspace, uint64_t workspaceSize,
                                           aclOpExecutor* executor, aclrtStream stream) {
  L2_DFX_PHASE_2(aclnnUpsampleBicubic2dBackward);
  return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}
