#include "ops/resample/resize.h"

#include <algorithm>

#include "loops/elementwise/copy.h"
#include "ops/resample/pixel_copy.h"
#include "ops/resample/plans.h"
#include "ops/resample/separable.h"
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

struct Axis {
  Filter filter;
  Resize resize;

  bool operator==(const Axis&) const = default;
  bool copies() const {
    return resize.input == resize.output && (filter == kNearest || filter == kBilinear);
  }
};

using Weigh = AxisWeights (*)(Filter, const Resize&);

Work resample_work(Weigh weigh, Axis down, Axis across, const Operand& from, const Operand& to) {
  if (to.count() == 0) return {.run = [](const Task& /*task*/) {}};
  if (down.copies() && across.copies()) return plan_copy(from, to);
  const View source = channels_first(from);
  const View target = channels_first(to);
  const bool copies_pixels = weigh == forward_weights && down.filter == kNearest &&
                             across.filter == kNearest && can_copy_pixels(source, target);
  // The weights are made by the task, so that planning takes no time or memory for any size.
  const auto run = [=, source_slot = from.slot, target_slot = to.slot](const Task& task) {
    const AxisWeights vertical = weigh(down.filter, down.resize);
    const AxisWeights other = across == down ? AxisWeights() : weigh(across.filter, across.resize);
    const AxisWeights& horizontal = across == down ? vertical : other;
    if (copies_pixels) {
      const int64_t channels = source.dims[kChannel];
      return copy_pixels({task.data(source_slot), source, channels},
                         {task.data(target_slot), target, channels}, vertical, horizontal);
    }
    resample(source, task.data(source_slot), target, task.data(target_slot), vertical, horizontal);
  };
  return {.nanoseconds = resample_nanoseconds(source, target), .run = run};
}

std::array<Axis, 2> axes_of(const ResizeOptions& options, const View& input, const View& output) {
  const auto axis = [&](int index, double scale) {
    return Axis{options.filter,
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
  std::array<Axis, 2> axes = axes_of(options, self, out);
  for (Axis& axis : axes) {
    // As in PyTorch, which has no such rule for the gradient.
    const bool unchanged = axis.resize.input == axis.resize.output;
    if (axis.filter == kBicubicAntialiased && unchanged) axis.filter = kNearest;
  }
  return resample_work(forward_weights, axes[0], axes[1], self, out);
}

Work plan_backward(const ResizeOptions& options, const Operand& grad_out,
                   const IntArray& output_size, const IntArray& input_size, Output grad_input) {
  return resize_backward(options, grad_out,
                         checked_gradient(grad_out, output_size, input_size, grad_input, 0));
}

}  // namespace

View channels_first(View view) {
  if (view.format == ACL_FORMAT_NHWC) {
    std::rotate(&view.dims[1], &view.dims[3], &view.dims[4]);
    std::rotate(&view.strides[1], &view.strides[3], &view.strides[4]);
  }
  return view;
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

Work resize_backward(const ResizeOptions& options, const Operand& grad_out,
                     const Operand& grad_input) {
  const std::array<Axis, 2> axes = axes_of(options, grad_input, grad_out);
  return resample_work(backward_weights, axes[0], axes[1], grad_out, grad_input);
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

}  // namespace foothill
