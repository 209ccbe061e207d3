// Runs each of the five operators through the public API, and prints its inputs and results.
//
//     foothill run examples/five_operators.cpp
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_hard_shrink_grad.h"
#include "aclnnop/aclnn_nll_loss.h"
#include "aclnnop/aclnn_softshrink.h"
#include "aclnnop/aclnn_upsample_bicubic_2d_backward.h"
#include "foothill/foothill.h"

namespace {

void check(int status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "error %d: %s\n", status, aclGetRecentErrMsg());
  std::exit(EXIT_FAILURE);
}

// A contiguous tensor in device memory, with its descriptor.
template <class T>
class Tensor {
 public:
  Tensor(aclDataType dtype, const std::vector<int64_t>& shape, std::vector<T> values = {})
      : host_(std::move(values)) {
    std::vector<int64_t> strides(shape.size());
    int64_t count = 1;
    for (size_t axis = shape.size(); axis-- > 0; count *= shape[axis]) strides[axis] = count;
    host_.resize(count);
    check(aclrtMalloc(&device_, bytes(), ACL_MEM_MALLOC_HUGE_FIRST));
    check(aclrtMemcpy(device_, bytes(), host_.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE));
    descriptor_ = aclCreateTensor(shape.data(), shape.size(), dtype, strides.data(), 0,
                                  ACL_FORMAT_ND, shape.data(), shape.size(), device_);
  }
  ~Tensor() {
    aclDestroyTensor(descriptor_);
    aclrtFree(device_);
  }
  Tensor(const Tensor&) = delete;
  Tensor& operator=(const Tensor&) = delete;

  aclTensor* get() const { return descriptor_; }

  void print(const char* name) {
    check(aclrtMemcpy(host_.data(), bytes(), device_, bytes(), ACL_MEMCPY_DEVICE_TO_HOST));
    std::printf("  %-12s", name);
    for (const T value : host_) std::printf(" %7g", static_cast<double>(value));
    std::printf("\n");
  }

 private:
  size_t bytes() const { return host_.size() * sizeof(T); }

  std::vector<T> host_;
  void* device_ = nullptr;
  aclTensor* descriptor_ = nullptr;
};

// Every operator is called this way: plan, give it the workspace that it asks for, launch, wait.
template <class Plan, class Launch, class... Arguments>
void run(aclrtStream stream, Plan plan, Launch launch, Arguments... arguments) {
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  check(plan(arguments..., &workspace_size, &executor));
  void* workspace = nullptr;
  if (workspace_size > 0) check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
  check(launch(workspace, workspace_size, executor, stream));
  check(aclrtSynchronizeStream(stream));
  if (workspace != nullptr) check(aclrtFree(workspace));
}

void hard_shrink_grad(aclrtStream stream) {
  Tensor<float> gradient(ACL_FLOAT, {6}, {1, 2, 3, 4, 5, 6});
  Tensor<float> self(ACL_FLOAT, {6}, {-2, -0.5F, -0.25F, 0, 0.75F, 3});
  Tensor<float> out(ACL_FLOAT, {6});
  run(stream, aclnnHardShrinkGradGetWorkspaceSize, aclnnHardShrinkGrad, gradient.get(), self.get(),
      0.5, out.get());
  std::puts("aclnnHardShrinkGrad, lambd 0.5");
  gradient.print("gradOutput");
  self.print("self");
  out.print("out");
}

void softshrink(aclrtStream stream) {
  Tensor<float> self(ACL_FLOAT, {6}, {-2, -0.5F, -0.25F, 0, 0.75F, 3});
  Tensor<float> out(ACL_FLOAT, {6});
  float threshold = 0.5F;
  const aclScalar* lambd = aclCreateScalar(&threshold, ACL_FLOAT);
  run(stream, aclnnSoftshrinkGetWorkspaceSize, aclnnSoftshrink, self.get(), lambd, out.get());
  check(aclDestroyScalar(lambd));
  std::puts("\naclnnSoftshrink, lambd 0.5");
  self.print("self");
  out.print("out");
}

void bicubic_backward(aclrtStream stream) {
  const std::vector<int64_t> resized = {2, 4};
  const std::vector<int64_t> original = {1, 1, 1, 2};
  Tensor<float> gradient(ACL_FLOAT, {1, 1, 2, 4}, {1, 2, 3, 4, 5, 6, 7, 8});
  Tensor<float> result(ACL_FLOAT, original);
  const aclIntArray* output_size = aclCreateIntArray(resized.data(), resized.size());
  const aclIntArray* input_size = aclCreateIntArray(original.data(), original.size());
  run(stream, aclnnUpsampleBicubic2dBackwardGetWorkspaceSize, aclnnUpsampleBicubic2dBackward,
      gradient.get(), output_size, input_size, /*alignCorners=*/false, 0.0, 0.0, result.get());
  check(aclDestroyIntArray(output_size));
  check(aclDestroyIntArray(input_size));
  std::puts("\naclnnUpsampleBicubic2dBackward, from 2 x 4 back to 1 x 2");
  gradient.print("gradOut");
  result.print("gradInput");
}

void nll_loss(aclrtStream stream) {
  constexpr int64_t kMean = 1;
  constexpr int64_t kIgnoreIndex = -100;
  Tensor<float> self(ACL_FLOAT, {2, 3}, {-0.5F, -1.5F, -2, -3, -2.5F, -0.25F});
  Tensor<int64_t> target(ACL_INT64, {2}, {1, 2});
  Tensor<float> weight(ACL_FLOAT, {3}, {1, 1, 3});
  Tensor<float> out(ACL_FLOAT, {1});
  Tensor<float> total_weight(ACL_FLOAT, {1});
  run(stream, aclnnNLLLossGetWorkspaceSize, aclnnNLLLoss, self.get(), target.get(), weight.get(),
      kMean, kIgnoreIndex, out.get(), total_weight.get());
  std::puts("\naclnnNLLLoss, mean of 2 rows of 3 classes");
  self.print("self");
  target.print("target");
  weight.print("weight");
  out.print("out");
  total_weight.print("totalWeight");
}

void cast(aclrtStream stream) {
  Tensor<float> self(ACL_FLOAT, {6}, {0.1F, -1.7F, 3.14159F, 100.3F, 257, 1000.5F});
  Tensor<aclFloat16> half(ACL_FLOAT16, {6});
  Tensor<float> back(ACL_FLOAT, {6});
  Tensor<int8_t> bytes(ACL_INT8, {6});
  run(stream, aclnnCastGetWorkspaceSize, aclnnCast, self.get(), ACL_FLOAT16, half.get());
  run(stream, aclnnCastGetWorkspaceSize, aclnnCast, half.get(), ACL_FLOAT, back.get());
  run(stream, aclnnCastGetWorkspaceSize, aclnnCast, self.get(), ACL_INT8, bytes.get());
  std::puts("\naclnnCast");
  self.print("FLOAT");
  back.print("FLOAT16");
  bytes.print("INT8");
}

}  // namespace

int main() {
  aclrtStream stream = nullptr;
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  check(aclrtCreateStream(&stream));

  hard_shrink_grad(stream);
  softshrink(stream);
  bicubic_backward(stream);
  nll_loss(stream);
  cast(stream);

  const char* simd = nullptr;
  int32_t threads = 0;
  check(foothillGetSimdName(&simd));
  check(foothillGetThreadCount(&threads));
  std::printf(
      "\nAll five operators ran. Instruction set: %s. Threads: %d (small tensors use one).\n", simd,
      threads);

  check(aclrtDestroyStream(stream));
  check(aclrtResetDevice(0));
  check(aclFinalize());
}
