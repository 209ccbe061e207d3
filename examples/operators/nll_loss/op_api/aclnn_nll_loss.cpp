// Each input -> Contiguous -> NllLoss -> ViewCopy -> each output. An empty self only fills them.
#include "aclnn_nll_loss.h"

#include <cmath>

#include "aclnn_kernels/common/op_error_check.h"
#include "aclnn_kernels/contiguous.h"
#include "level0/fill.h"
#include "opdev/format_utils.h"
#include "opdev/make_op_executor.h"
#include "opdev/op_dfx.h"
#include "opdev/op_log.h"

using namespace op;

namespace {

constexpr int64_t kNone = 0;
constexpr int64_t kMean = 1;
constexpr int64_t kSum = 2;
constexpr const char* kReductionNames[] = {"none", "mean", "sum"};

const std::initializer_list<DataType> kReals = {DataType::DT_FLOAT, DataType::DT_FLOAT16,
                                                DataType::DT_BF16};
const std::initializer_list<DataType> kIndices = {DataType::DT_INT32, DataType::DT_INT64};

struct Arguments {
  const aclTensor* self;
  const aclTensor* target;
  const aclTensor* weight;  // Null means ones.
  int64_t reduction;
  int64_t ignoreIndex;
  const aclTensor* out;
  const aclTensor* totalWeightOut;
};

aclnnStatus CheckArguments(const Arguments& arguments) {
  const auto [self, target, weight, reduction, ignoreIndex, out, totalWeightOut] = arguments;
  constexpr aclnnStatus kInvalid = ACLNN_ERR_PARAM_INVALID;
  OP_CHECK_NULL(self, return ACLNN_ERR_PARAM_NULLPTR);
  OP_CHECK_NULL(target, return ACLNN_ERR_PARAM_NULLPTR);
  OP_CHECK_NULL(out, return ACLNN_ERR_PARAM_NULLPTR);
  OP_CHECK_NULL(totalWeightOut, return ACLNN_ERR_PARAM_NULLPTR);

  OP_CHECK_DTYPE_NOT_SUPPORT(self, kReals, return kInvalid);
  OP_CHECK_DTYPE_NOT_SUPPORT(target, kIndices, return kInvalid);
  OP_CHECK_DTYPE_NOT_SAME(out, self, return kInvalid);
  OP_CHECK_DTYPE_NOT_SAME(totalWeightOut, self, return kInvalid);
  for (const aclTensor* tensor : {self, target, weight, out, totalWeightOut}) {
    CHECK_COND(tensor == nullptr || !IsPrivateFormat(tensor->GetViewFormat()), kInvalid,
               "no tensor may have a tiled format");
  }
  CHECK_COND(reduction >= kNone && reduction <= kSum, kInvalid, "reduction must be 0, 1 or 2");

  OP_CHECK_MIN_DIM(self, 1, return kInvalid);
  OP_CHECK_MAX_DIM(self, 2, return kInvalid);
  const bool isBatch = self->GetViewShape().GetDimNum() == 2;
  const Shape rows = isBatch ? Shape({self->GetViewShape().GetDim(0)}) : Shape();
  const Shape classes({self->GetViewShape().GetDim(isBatch ? 1 : 0)});
  OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(target, rows, return kInvalid);
  if (weight != nullptr) {
    OP_CHECK_DTYPE_NOT_SAME(weight, self, return kInvalid);
    OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(weight, classes, return kInvalid);
  }
  if (reduction == kNone && isBatch) {
    OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(out, rows, return kInvalid);
  } else {
    CHECK_COND(out->Numel() == 1, kInvalid, "out must have one element");
  }
  OP_CHECK_MAX_DIM(totalWeightOut, 1, return kInvalid);
  CHECK_COND(totalWeightOut->Numel() == 1, kInvalid, "totalWeightOut must have one element");
  return ACLNN_SUCCESS;
}

bool FillWith(float value, const aclTensor* out, aclOpExecutor* executor) {
  if (out->IsEmpty()) return true;
  const int64_t length = out->Numel();
  const aclTensor* filled = l0op::Fill(executor->ConvertToTensor(&length, 1, DataType::DT_INT64),
                                       executor->ConvertToTensor(&value, 1, out->GetDataType()),
                                       executor->AllocIntArray(&length, 1), executor);
  return filled != nullptr && l0op::ViewCopy(filled, out, executor) != nullptr;
}

aclnnStatus BuildEmptyGraph(const Arguments& arguments, aclOpExecutor* executor) {
  const float loss = arguments.reduction == kMean ? NAN : 0;
  CHECK_RET(FillWith(loss, arguments.out, executor), ACLNN_ERR_INNER_NULLPTR);
  CHECK_RET(FillWith(0, arguments.totalWeightOut, executor), ACLNN_ERR_INNER_NULLPTR);
  return ACLNN_SUCCESS;
}

}  // namespace

namespace l0op {

OP_TYPE_REGISTER(NllLoss);

static aclnnStatus BuildGraph(const Arguments& arguments, aclOpExecutor* executor) {
  const aclTensor* x = Contiguous(arguments.self, executor);
  const aclTensor* target = Contiguous(arguments.target, executor);
  CHECK_RET(x != nullptr && target != nullptr, ACLNN_ERR_INNER_NULLPTR);
  const aclTensor* weight = nullptr;
  if (arguments.weight != nullptr) {
    weight = Contiguous(arguments.weight, executor);
    CHECK_RET(weight != nullptr, ACLNN_ERR_INNER_NULLPTR);
  }

  const aclTensor* y = executor->AllocTensor(Shape({arguments.out->Numel()}), x->GetDataType());
  const aclTensor* totalWeight = executor->AllocTensor(Shape({1}), x->GetDataType());
  CHECK_RET(y != nullptr && totalWeight != nullptr, ACLNN_ERR_INNER_NULLPTR);
  const aclnnStatus status = ADD_TO_LAUNCHER_LIST_AICORE(
      NllLoss, OP_INPUT(x, target, weight), OP_OUTPUT(y, totalWeight),
      OP_ATTR(kReductionNames[arguments.reduction], arguments.ignoreIndex));
  CHECK_RET(status == ACLNN_SUCCESS, status);

  CHECK_RET(ViewCopy(y, arguments.out, executor) != nullptr, ACLNN_ERR_INNER_NULLPTR);
  CHECK_RET(ViewCopy(totalWeight, arguments.totalWeightOut, executor) != nullptr,
            ACLNN_ERR_INNER_NULLPTR);
  return ACLNN_SUCCESS;
}

}  // namespace l0op

aclnnStatus aclnnNLLLossGetWorkspaceSize(const aclTensor* self, const aclTensor* target,
                                         const aclTensor* weight, int64_t reduction,
                                         int64_t ignoreIndex, aclTensor* out,
                                         aclTensor* totalWeightOut, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  OP_CHECK_COMM_INPUT(workspaceSize, executor);
  L2_DFX_PHASE_1(aclnnNLLLoss, DFX_IN(self, target, weight, reduction, ignoreIndex),
                 DFX_OUT(out, totalWeightOut));
  const Arguments arguments{self, target, weight, reduction, ignoreIndex, out, totalWeightOut};
  aclnnStatus status = CheckArguments(arguments);
  CHECK_RET(status == ACLNN_SUCCESS, status);

  auto graph = CREATE_EXECUTOR();
  CHECK_RET(graph.get() != nullptr, ACLNN_ERR_INNER_CREATE_EXECUTOR);
  status = self->IsEmpty() ? BuildEmptyGraph(arguments, graph.get())
                           : l0op::BuildGraph(arguments, graph.get());
  CHECK_RET(status == ACLNN_SUCCESS, status);
  *workspaceSize = graph->GetWorkspaceSize();
  graph.ReleaseTo(executor);
  return ACLNN_SUCCESS;
}

aclnnStatus aclnnNLLLoss(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                         aclrtStream stream) {
  L2_DFX_PHASE_2(aclnnNLLLoss);
  return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}
