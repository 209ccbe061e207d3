#include <algorithm>
#include <limits>

#include "base/report.h"
#include "kernels/convert.h"
#include "ops/elementwise/loop.h"
#include "ops/plans.h"
#include "ops/resample/separable.h"

namespace foothill {
namespace {

using enum ChipFamily;

// The same elements with their axes in the order N, C, H, W.
View channels_first(View view) {
  if (view.format == ACL_FORMAT_NHWC) {
    std::rotate(&view.dims[1], &view.dims[3], &view.dims[4]);
    std::rotate(&view.strides[1], &view.strides[3], &view.strides[4]);
  }
  return view;
}

void require_sizes(const char* name, const IntArray& sizes, size_t length) {
  if (sizes.size() != length || std::ranges::min(sizes) < 1) {
    refuse("{} is {}, but must be {} sizes of at least 1", name, list_text(sizes), length);
  }
}

void check_arguments(const Operand& grad_out, const IntArray& output_size,
                     const IntArray& input_size, const Operand& grad_input) {
  require_same_dtype(grad_input, grad_out);
  require_same_format(grad_input, grad_out);
  if (grad_out.rank != 4) {
    refuse("gradOut has shape {}, but it must have rank 4", list_text(grad_out.shape()));
  }
  require_sizes("outputSize", output_size, 2);
  require_sizes("inputSize", input_size, 4);

  std::array<int64_t, 4> expected{};
  std::ranges::copy(input_size, expected.begin());
  std::ranges::copy(output_size, expected.begin() + (grad_out.format == ACL_FORMAT_NHWC ? 1 : 2));
  require_shape(grad_out, expected, "with N and C from inputSize and H and W from outputSize");
  require_shape(grad_input, input_size, "which is inputSize");
}

void check_size_limits(const Rules& rules, const View& source, const View& target) {
  constexpr int64_t kLimit = std::numeric_limits<int32_t>::max();
  const auto refuse_above_limit = [&](int64_t size, const std::string& what) {
    if (size > kLimit) {
      refuse_on_chip(rules, text("{} is {}, above {}", what, size, kLimit),
                     {k910A, k310P, k310B, k950});
    }
  };
  refuse_above_limit(std::ranges::max(source.shape()), "a size of gradOut");
  refuse_above_limit(std::ranges::max(target.shape()), "a size of gradInput");
  refuse_above_limit(source.count() / source.dims[kWidth], "N * C * H of gradOut");
}

void warn_if_not_deterministic(const Rules& rules, const View& source, const View& target) {
  const auto ratio = [&](ImageAxis axis) {
    return static_cast<double>(target.dims[axis]) / static_cast<double>(source.dims[axis]);
  };
  const auto width = static_cast<double>(target.dims[kWidth]);
  const double rows = static_cast<double>(target.count()) / width;
  if (width > 130000 || ratio(kHeight) > 50 || (ratio(kWidth) > 50 && rows > width * 0.5) ||
      (ratio(kHeight) < 0.02 && ratio(kWidth) < 0.02 && rows > width * 10000)) {
    print_first_of_kind(
        {Severity::kWarning, "not-deterministic",
         text("aclnnUpsampleBicubic2dBackward: ACL_OPT_DETERMINISTIC is on, but {} has no "
              "deterministic kernel for gradOut {} and gradInput {}",
              rules.chip->name, list_text(source.shape()), list_text(target.shape()))});
  }
}

}  // namespace

Work plan_upsample_bicubic2d_backward(const Rules& rules, const Operand& grad_out,
                                      const IntArray& output_size, const IntArray& input_size,
                                      bool align_corners, double scales_h, double scales_w,
                                      const Operand& grad_input) {
  check_arguments(grad_out, output_size, input_size, grad_input);
  const View source = channels_first(grad_out);
  const View target = channels_first(grad_input);
  if (rules.chip_is_in({kA2, kA3})) {
    check_size_limits(rules, source, target);
    if (rules.deterministic) warn_if_not_deterministic(rules, source, target);
  }
  if (source.dims == target.dims) {
    return map_elements(conversion_pipeline(source.dtype, target.dtype), {&grad_out}, grad_input);
  }

  const Resize down{target.dims[kHeight], source.dims[kHeight], align_corners, scales_h};
  const Resize across{target.dims[kWidth], source.dims[kWidth], align_corners, scales_w};
  // The weights are made by the task, so that planning takes no time or memory for any size.
  const auto run = [=, from = grad_out.slot, to = grad_input.slot](const Task& task) {
    const AxisWeights vertical = bicubic_backward_weights(down);
    const AxisWeights other = across == down ? AxisWeights() : bicubic_backward_weights(across);
    resample(source, task.data(from), target, task.data(to), vertical,
             across == down ? vertical : other);
  };
  return {.nanoseconds = resample_nanoseconds(source, target), .run = run};
}

}  // namespace foothill
