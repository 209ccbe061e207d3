#include "ops/resample/resize.h"

#include <algorithm>

#include "loops/axes.h"
#include "loops/elementwise/copy.h"
#include "loops/float_or_double.h"
#include "opbase/steps.h"
#include "ops/resample/pixel_copy.h"
#include "ops/resample/plans.h"
#include "ops/resample/separable.h"
#include "ops/resample/two_passes.h"
#include "ops/resample/wide_sums.h"
#include "runtime/task.h"

namespace foothill {
namespace {

using enum Filter;

int height_axis(const View& view) { return view.format == ACL_FORMAT_NHWC ? 1 : 2; }

void require_rank_four(const Operand& operand) {
  if (operand.rank != 4) {
    refuse("{} has shape {}, but it must have rank 4", operand.name, list_text(operand.shape()));
  }
}

void check_output_size(const IntArray& sizes) {
  if (sizes.size() != 2 || std::ranges::min(sizes) < 1) {
    refuse("outputSize is {}, but must be 2 sizes of at least 1", list_text(sizes));
  }
}

bool has_pixels(std::span<const int64_t> shape, int height) {
  return shape[height] > 0 && shape[height + 1] > 0;
}

// `shape` with the H and W of `sizes`.
std::array<int64_t, 4> resized(std::span<const int64_t> shape, int height, const IntArray& sizes) {
  std::array<int64_t, 4> result{};
  std::ranges::copy(shape, result.begin());
  std::ranges::copy(sizes, result.begin() + height);
  return result;
}

using Filters = std::array<AxisFilter, 2>;  // Down, and across.

// The weights are made by the task, so that planning takes no time or memory for any size.
Work resample_directly(const Filters& filters, const Operand& source, const Operand& target) {
  const AxisFilter down = filters[0];
  const AxisFilter across = filters[1];
  const bool picks = down.direction == Direction::kForward && picks_one_pixel(down.filter) &&
                     picks_one_pixel(across.filter);
  const bool copies_pixels = picks && can_copy_pixels(source, target);
  if (!copies_pixels &&
      (target.dtype == ACL_UINT8 || float_or_double({&source, &target}) == ACL_DOUBLE)) {
    return resample_in_two_passes(down, across, source, target);
  }
  const auto run = [=](const Task& task) {
    const AxisWeights vertical = weights_of<float>(down);
    const AxisWeights other = across == down ? AxisWeights() : weights_of<float>(across);
    const AxisWeights& horizontal = across == down ? vertical : other;
    if (copies_pixels) {
      const int64_t channels = source.dims[kChannel];
      return copy_pixels({task.data(source.slot), source, channels},
                         {task.data(target.slot), target, channels}, vertical, horizontal);
    }
    if (picks && copy_within_rows({task.data(source.slot), source, 1},
                                  {task.data(target.slot), target, 1}, vertical, horizontal)) {
      return;
    }
    if (resample(source, task.data(source.slot), target, task.data(target.slot), vertical,
                 horizontal)) {
      mend_overflows(down, across, source, target).run(task);
    }
  };
  return {.nanoseconds = resample_nanoseconds(source, target), .run = run};
}

bool has_channels_last(const View& images) { return stride_of(images, kChannel) == 1; }

// The side with fewer elements goes through a temporary in the other's layout, a few images at a
// time.
Work resample_between_layouts(const Filters& filters, const Operand& source,
                              const Operand& target) {
  constexpr int64_t kLeastStagedElements = 128 << 10;
  const bool stages_source = source.count() <= target.count();
  const Operand& smaller = stages_source ? source : target;
  const int64_t batch = smaller.dims[kBatch];
  const int64_t images = std::min(batch, ceil_div(kLeastStagedElements, smaller.count() / batch));
  Steps steps;
  Operand staged = steps.temporary(narrowed(smaller, kBatch, 0, images).shape(), smaller.dtype);
  if (!has_channels_last(smaller)) {
    staged.strides[kChannel] = 1;
    staged.strides[kWidth] = staged.dims[kChannel];
    staged.strides[kHeight] = staged.dims[kChannel] * staged.dims[kWidth];
  }
  const auto plan_part = [=](int64_t part) {
    const int64_t count = std::min(images, batch - part * images);
    const Operand from = narrowed(source, kBatch, part * images, count);
    const Operand to = narrowed(target, kBatch, part * images, count);
    const Operand halfway = narrowed(staged, kBatch, 0, count);
    return stages_source
               ? in_turn({plan_copy(from, halfway), resample_directly(filters, halfway, to)})
               : in_turn({resample_directly(filters, from, halfway), plan_copy(halfway, to)});
  };
  steps.add(in_turn(ceil_div(batch, images), resample_nanoseconds(source, target), plan_part));
  return steps.finish();
}

Work resample_work(const Filters& filters, const Operand& from, const Operand& to) {
  constexpr int64_t kFewestWorthStaging = 1 << 10;
  if (to.count() == 0) return {.run = [](const Task& /*task*/) {}};
  if (filters[0].copies() && filters[1].copies()) return plan_copy(from, to);
  const Operand source = channels_first(from);
  const Operand target = channels_first(to);
  return has_channels_last(source) != has_channels_last(target) &&
                 std::min(from.count(), to.count()) >= kFewestWorthStaging
             ? resample_between_layouts(filters, source, target)
             : resample_directly(filters, source, target);
}

Filters filters_of(const ResizeOptions& options, Direction direction, const View& input,
                   const View& output) {
  const auto axis = [&](int index, double scale) {
    return AxisFilter{options.filter,
                      direction,
                      {input.dims[index], output.dims[index], options.align_corners, scale}};
  };
  return {axis(height_axis(input), options.scale_h), axis(height_axis(input) + 1, options.scale_w)};
}

Work plan_forward(const ResizeOptions& options, const Operand& self, const IntArray& output_size,
                  Output result) {
  require_rank_four(self);
  if (!has_pixels(self.shape(), height_axis(self))) {
    refuse("self has shape {}, but its H and W must be at least 1", list_text(self.shape()));
  }
  check_output_size(output_size);
  const std::array<int64_t, 4> shape = resized(self.shape(), height_axis(self), output_size);
  const Operand& out = result.given_or(shape, self.dtype);
  require_same_format(out, self);
  require_shape(out, shape, "with N and C from self and H and W from outputSize");
  if (self.dtype == ACL_UINT8 || out.dtype == ACL_UINT8) require_same_dtype(out, self);
  return resize_forward(options, self, out);
}

Work plan_backward(const ResizeOptions& options, const Operand& grad_out,
                   const IntArray& output_size, const IntArray& input_size, Output grad_input) {
  return resize_backward(options, grad_out,
                         checked_gradient(grad_out, output_size, input_size, grad_input, 0));
}

}  // namespace

Operand channels_first(Operand images) {
  if (images.format == ACL_FORMAT_NHWC) {
    std::rotate(&images.dims[1], &images.dims[3], &images.dims[4]);
    std::rotate(&images.strides[1], &images.strides[3], &images.strides[4]);
  }
  return images;
}

const Operand& checked_gradient(const Operand& grad_out, const IntArray& output_size,
                                const IntArray& input_size, Output grad_input,
                                int64_t least_planes) {
  require_rank_four(grad_out);
  check_output_size(output_size);
  const int height = height_axis(grad_out);
  if (input_size.size() != 4 || std::ranges::min(input_size) < least_planes ||
      !has_pixels(input_size, height)) {
    refuse("inputSize is {}, but must be 4 sizes{} of at least 1", list_text(input_size),
           least_planes == 0 ? ", none negative, with H and W" : "");
  }
  require_same_format(grad_input.given_or(input_size, grad_out.dtype), grad_out);
  require_shape(grad_out, resized(input_size, height, output_size),
                "with N and C from inputSize and H and W from outputSize");
  return grad_input.with_shape(input_size, grad_out.dtype, "which is inputSize");
}

Work resize_forward(const ResizeOptions& options, const Operand& self, const Operand& out) {
  Filters filters = filters_of(options, Direction::kForward, self, out);
  // PyTorch skips an unchanged side in these cases, whatever its scale, but never in a gradient.
  if (is_antialiased(options.filter) ||
      (self.dtype == ACL_UINT8 && !picks_one_pixel(options.filter))) {
    for (AxisFilter& axis : filters) {
      if (axis.resize.input == axis.resize.output) axis.filter = kNearest;
    }
  }
  return resample_work(filters, self, out);
}

Work resize_backward(const ResizeOptions& options, const Operand& grad_out,
                     const Operand& grad_input) {
  return resample_work(filters_of(options, Direction::kBackward, grad_input, grad_out), grad_out,
                       grad_input);
}

Work plan_upsample_bicubic2d(const Operand& self, const IntArray& output_size, bool align_corners,
                             double scales_h, double scales_w, Output out) {
  return plan_forward({kBicubic, align_corners, scales_h, scales_w}, self, output_size, out);
}

Work plan_upsample_bicubic2d_aa(const Operand& self, const IntArray& output_size,
                                bool align_corners, double scales_h, double scales_w, Output out) {
  return plan_forward({kBicubicAntialiased, align_corners, scales_h, scales_w}, self, output_size,
                      out);
}

Work plan_upsample_bicubic2d_aa_grad(const Operand& grad_output, const IntArray& output_size,
                                     const IntArray& input_size, bool align_corners,
                                     double scales_h, double scales_w, Output grad_input) {
  return plan_backward({kBicubicAntialiased, align_corners, scales_h, scales_w}, grad_output,
                       output_size, input_size, grad_input);
}

Work plan_upsample_bilinear2d(const Operand& self, const IntArray& output_size, bool align_corners,
                              double scales_h, double scales_w, Output out) {
  return plan_forward({kBilinear, align_corners, scales_h, scales_w}, self, output_size, out);
}

Work plan_upsample_bilinear2d_backward(const Operand& grad_out, const IntArray& output_size,
                                       const IntArray& input_size, bool align_corners,
                                       double scales_h, double scales_w, Output grad_input) {
  return plan_backward({kBilinear, align_corners, scales_h, scales_w}, grad_out, output_size,
                       input_size, grad_input);
}

Work plan_upsample_nearest2d_v2(const Operand& self, const IntArray& output_size, float scales_h,
                                float scales_w, Output out) {
  return plan_forward({kNearest, false, scales_h, scales_w}, self, output_size, out);
}

Work plan_upsample_nearest2d_backward(const Operand& grad_out, const IntArray& output_size,
                                      const IntArray& input_size, double scales_h, double scales_w,
                                      Output grad_input) {
  return plan_backward({kNearest, false, scales_h, scales_w}, grad_out, output_size, input_size,
                       grad_input);
}

Work plan_upsample_bilinear2d_aa(const Operand& self, const IntArray& output_size,
                                 bool align_corners, double scales_h, double scales_w, Output out) {
  return plan_forward({kBilinearAntialiased, align_corners, scales_h, scales_w}, self, output_size,
                      out);
}

Work plan_upsample_bilinear2d_aa_backward(const Operand& grad_output, const IntArray& output_size,
                                          const IntArray& input_size, bool align_corners,
                                          double scales_h, double scales_w, Output grad_input) {
  return plan_backward({kBilinearAntialiased, align_corners, scales_h, scales_w}, grad_output,
                       output_size, input_size, grad_input);
}

Work plan_upsample_nearest_exact2d(const Operand& self, const IntArray& output_size,
                                   double scales_h, double scales_w, Output out) {
  return plan_forward({kNearestExact, false, scales_h, scales_w}, self, output_size, out);
}

Work plan_upsample_nearest_exact2d_backward(const Operand& grad_out, const IntArray& output_size,
                                            const IntArray& input_size, double scales_h,
                                            double scales_w, Output grad_input) {
  return plan_backward({kNearestExact, false, scales_h, scales_w}, grad_out, output_size,
                       input_size, grad_input);
}

}  // namespace foothill
