#include <cmath>
#include <complex>

#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_nll_loss.h"
#include "aclnnop/aclnn_upsample_bicubic_2d_backward.h"
#include "check_case.h"

namespace {

template <class T>
void cast(const std::vector<T>& values, aclDataType from, aclDataType to, int64_t step = 1) {
  const std::vector<int64_t> dims = {static_cast<int64_t>(values.size()) / step};
  RUN(aclnnCast, stream, tensor(written(values), dims, {step}, from), to,
      tensor(unwritten(), dims, {}, to));
}

void nll_loss(float* scores, const std::vector<int64_t>& targets, float* out, float* total_weight) {
  RUN(aclnnNLLLoss, stream, tensor(scores, {2, 3}), tensor(written(targets), {2}, {}, ACL_INT64),
      nullptr, 1, -100, tensor(out, {1}), tensor(total_weight, {1}));
}

void bicubic_backward(int64_t input, int64_t output, bool align_corners, double scale) {
  const std::vector<int64_t> input_dims = {1, 1, input, input};
  const std::vector<int64_t> output_dims = {1, 1, output, output};
  const aclIntArray* input_size = aclCreateIntArray(input_dims.data(), 4);
  const aclIntArray* output_size = aclCreateIntArray(&output_dims[2], 2);
  RUN(aclnnUpsampleBicubic2dBackward, stream, tensor(written(), output_dims), output_size,
      input_size, align_corners, scale, 0, tensor(unwritten(), input_dims));
  aclDestroyIntArray(input_size);
  aclDestroyIntArray(output_size);
}

}  // namespace

// Handles

CASE(executor_launched_twice) {
  plan_shrink(tensor(written()), tensor(unwritten()));
  if (!faulty) aclSetAclOpExecutorRepeatable(executor);
  aclnnSoftshrink(nullptr, 0, executor, stream);
  // error spent-executor: made by aclnnSoftshrinkGetWorkspaceSize.*ended by aclnnSoftshrink at \S*call_cases
  aclnnSoftshrink(nullptr, 0, executor, stream);
  if (!faulty) aclDestroyAclOpExecutor(executor);
}

CASE(destroyed_stream) {
  aclrtStream ended = nullptr;
  aclrtCreateStream(&ended);
  aclrtDestroyStream(ended);
  // error bad-handle: stream is .* destroyed.*made by aclrtCreateStream.*ended by aclrtDestroyStream
  aclrtSynchronizeStream(faulty ? ended : new_stream());
}

CASE(member_of_a_destroyed_list) {
  const aclTensor* member = tensor(nullptr);
  tensors.pop_back();
  aclDestroyTensorList(aclCreateTensorList(&member, 1));
  // error bad-handle: ended by aclDestroyTensorList
  if (faulty) aclDestroyTensor(member);
}

CASE(leaks) {
  plan_shrink(tensor(written()), tensor(unwritten()));
  for (int i = 0; i < 3; ++i) {
    // warning leak: holds 120 bytes in 3 allocations, and 1 handle \[.*1 event, made by aclrtCreateEvent
    faulty ? unowned(40) : unwritten(40);
  }
  record_on(stream);
  if (faulty) events.clear();
}

CASE(kept_executor_leaks) {
  // warning leak: 1 aclOpExecutor, made by aclnnSoftshrinkGetWorkspaceSize
  plan_shrink(tensor(written()), tensor(unwritten()));
  aclSetAclOpExecutorRepeatable(executor);
  if (faulty) aclnnSoftshrink(nullptr, 0, executor, stream);
}

// Operators

CASE(target_out_of_range) {
  // error index-out-of-range: aclnnNLLLoss: target\[1\] is 3, but must be from 0 to 2
  nll_loss(written(), {-100, faulty ? 3 : 2}, unwritten(), unwritten());
}

CASE(score_that_nothing_wrote) {
  float* scores = unwritten();
  upload(scores, host.data(), 16);
  // error uninitialised-read: nothing has written bytes \[16, 20\)
  nll_loss(scores, {2, faulty ? 1 : 0}, unwritten(), unwritten());
}

CASE(two_outputs_in_one_place) {
  float* out = unwritten();
  // warning output-overlap: totalWeightOut .* overlaps out
  nll_loss(written(), {0, 1}, out, out + (faulty ? 0 : 1));
}

CASE(output_overlaps_itself) {
  // warning output-overlap: out .* overlaps itself
  shrink(tensor(written(), {3, 3}), tensor(unwritten(), {3, 3}, {2, faulty ? 4 : 3}));
}

CASE(type_that_the_chip_lacks) {
  // warning chip-refusal: FLOAT8_E5M2, which Ascend910B3 \(A2\) does not support
  cast(host, ACL_FLOAT, faulty ? ACL_FLOAT8_E5M2 : ACL_FLOAT16);
}

CASE(large_integer_to_int8) {
  // warning device-hazard: self holds 1920, which is outside \(-2048, 1920\)
  cast<int32_t>({-2047, 5000, faulty ? 1920 : 1919, 5000}, ACL_INT32, ACL_INT8, 2);
}

CASE(small_integer_to_int8) {
  // warning device-hazard: self holds -2048
  cast<int32_t>({0, faulty ? -2048 : -2047}, ACL_INT32, ACL_INT8);
}

CASE(negative_double_to_uint8) {
  // warning device-hazard: self holds -1, which is negative
  cast<double>({1, -1}, ACL_DOUBLE, faulty ? ACL_UINT8 : ACL_INT8);
}

CASE(negative_complex_to_uint8) {
  // warning device-hazard: self holds -3, .* COMPLEX64 to UINT8
  cast<std::complex<float>>({{1, -1}, {faulty ? -3.0F : 3.0F, 0}}, ACL_COMPLEX64, ACL_UINT8);
}

CASE(scale_contradicts_the_sizes) {
  bicubic_backward(11, 15, false, 15.0 / 11);
  // warning device-hazard: scalesH is 1.1, which takes a size of 3 to 3, but outputSize has 2
  bicubic_backward(3, 2, !faulty, 1.1);
}

// These run with FOOTHILL_CHECK=all.

CASE(on_request_no_workspace) {
  plan_shrink(tensor(written()), tensor(unwritten()));
  // error workspace: workspaceSize is 0, but aclnnSoftshrinkGetWorkspaceSize asked for 4096
  aclnnSoftshrink(faulty ? nullptr : workspace(), faulty ? 0 : workspace_size, executor, stream);
}

CASE(on_request_short_workspace) {
  plan_shrink(tensor(written()), tensor(unwritten()));
  // error workspace: workspace spans bytes \[0, 4096\) .* its 4095 bytes
  aclnnSoftshrink(unwritten(workspace_size - (faulty ? 1 : 0)), workspace_size, executor, stream);
}

CASE(on_request_shared_workspace) {
  plan_shrink(tensor(written()), tensor(unwritten()));
  void* shared = workspace();
  aclnnSoftshrink(shared, workspace_size, executor, stream);
  plan_shrink(tensor(written()), tensor(unwritten()));
  // error stream-race: stream 2 writes workspace
  aclnnSoftshrink(shared, workspace_size, executor, faulty ? other : stream);
}

CASE(on_request_first_infinity) {
  cast<float>({1, NAN}, ACL_FLOAT, ACL_FLOAT16);
  // warning nan: aclnnCast: its inputs are finite, but out .* first at byte 2
  cast<float>({1, faulty ? 70000.0F : 65504.0F}, ACL_FLOAT, ACL_FLOAT16);
  if (faulty) cast<double>({1e300}, ACL_DOUBLE, ACL_FLOAT);
}
