// Resizing along one axis or three, by way of images. A line is a row of an image. A volume's
// slices are resized as images, and its depth as the height of images whose rows are those slices.
#include <algorithm>

#include "loops/axes.h"
#include "loops/elementwise/copy.h"
#include "loops/float_or_double.h"
#include "opbase/steps.h"
#include "ops/resample/image.h"
#include "ops/resample/plans.h"
#include "ops/resample/resize.h"

namespace foothill {
namespace {

struct AxesOptions {
  Filter filter;
  bool align_corners;
  std::vector<double> scales;  // For each axis that is resized.
};

using ImageResizer = Work (*)(const ResizeOptions&, const Operand& from, const Operand& to);

// `new_axis` is kChannel, which makes the channels the rows of one plane, or kHeight.
Operand lines_as_images(Operand lines, ImageAxis new_axis) {
  lines.format = ACL_FORMAT_ND;
  return with_new_axis(lines, new_axis);
}

// The same elements of a contiguous operand.
Operand with_shape_of_image(Operand operand, const std::array<int64_t, 4>& shape) {
  const int64_t offset = operand.offset;
  static_cast<View&>(operand) = contiguous_view(shape, operand.dtype);
  operand.offset = offset;
  return operand;
}

Work resize_volumes(const AxesOptions& options, ImageResizer resize, const Operand& source,
                    const Operand& target) {
  Steps steps;
  const auto contiguous = [&](const Operand& operand) {
    return operand.is_contiguous() ? operand : steps.temporary(operand.shape(), operand.dtype);
  };
  const Operand from = contiguous(source);
  const Operand to = contiguous(target);
  if (from.slot != source.slot) steps.add(plan_copy(source, from));

  const auto resize_slices = [&](const Operand& in, const Operand& out) {
    const auto images = [](const Operand& of) {
      return with_shape_of_image(of,
                                 {of.dims[0] * of.dims[1] * of.dims[2], 1, of.dims[3], of.dims[4]});
    };
    steps.add(resize({options.filter, options.align_corners, options.scales[1], options.scales[2]},
                     images(in), images(out)));
  };
  const auto resize_depth = [&](const Operand& in, const Operand& out) {
    const auto images = [](const Operand& of) {
      return with_shape_of_image(of,
                                 {of.dims[0] * of.dims[1], 1, of.dims[2], of.dims[3] * of.dims[4]});
    };
    steps.add(resize({options.filter, options.align_corners, options.scales[0], 0}, images(in),
                     images(out)));
  };
  // The slices are resized on whichever side has fewer of them.
  const bool depth_first = to.dims[2] < from.dims[2];
  auto dims = depth_first ? from.dims : to.dims;
  dims[2] = std::min(from.dims[2], to.dims[2]);
  const Operand halfway =
      steps.temporary(std::span(dims).first(5),
                      from.dtype == ACL_UINT8 ? ACL_UINT8 : float_or_double({&from, &to}));
  if (depth_first) {
    resize_depth(from, halfway);
    resize_slices(halfway, to);
  } else {
    resize_slices(from, halfway);
    resize_depth(halfway, to);
  }
  if (to.slot != target.slot) steps.add(plan_copy(to, target));
  return steps.finish();
}

Work resize_axes(const AxesOptions& options, ImageResizer resize, const Operand& from,
                 const Operand& to) {
  if (to.count() == 0) return {.run = [](const Task& /*task*/) {}};
  if (options.scales.size() == 3) return resize_volumes(options, resize, from, to);
  // A plane for each line would cost more than a short line does. But interleaved channels stay
  // together, and each row takes memory for its weights.
  constexpr int64_t kMostRows = 1 << 16;
  const ImageAxis new_axis =
      from.strides[kChannel] != 1 && from.dims[kChannel] <= kMostRows ? kChannel : kHeight;
  return not_in_place(resize({options.filter, options.align_corners, 0, options.scales[0]},
                             lines_as_images(from, new_axis), lines_as_images(to, new_axis)));
}

// `input` with the sizes after N and C replaced. `subject` says whose shape it is.
IntArray resized_shape(const AxesOptions& options, const char* subject,
                       std::span<const int64_t> input, const IntArray& output_size) {
  const size_t axes = options.scales.size();
  if (input.size() != axes + 2 || std::ranges::min(input) < 0 ||
      std::ranges::min(input.last(axes)) < 1) {
    refuse("{} {}, but it must be N, C and {} more of at least 1", subject, list_text(input), axes);
  }
  if (output_size.size() != axes || std::ranges::min(output_size) < 1) {
    refuse("outputSize is {}, but must have {} entries of at least 1", list_text(output_size),
           axes);
  }
  IntArray shape{input[0], input[1]};
  shape.insert(shape.end(), output_size.begin(), output_size.end());
  return shape;
}

Work forward_along_axes(const AxesOptions& options, const Operand& self,
                        const IntArray& output_size, Output result) {
  const Operand& out =
      result.with_shape(resized_shape(options, "self has shape", self.shape(), output_size),
                        self.dtype, "with N and C from self and the rest from outputSize");
  if (self.dtype == ACL_UINT8 || out.dtype == ACL_UINT8) require_same_dtype(out, self);
  return resize_axes(options, resize_forward, self, out);
}

Work backward_along_axes(const AxesOptions& options, const Operand& grad_out,
                         const IntArray& output_size, const IntArray& input_size,
                         Output grad_input) {
  require_shape(grad_out, resized_shape(options, "inputSize is", input_size, output_size),
                "with N and C from inputSize and the rest from outputSize");
  return resize_axes(options, resize_backward, grad_out,
                     grad_input.with_shape(input_size, grad_out.dtype, "which is inputSize"));
}

}  // namespace

Work plan_upsample_nearest1d_v2(const Operand& self, const IntArray& output_size, float scales,
                                Output out) {
  return forward_along_axes({Filter::kNearest, false, {scales}}, self, output_size, out);
}

Work plan_upsample_nearest1d_backward(const Operand& grad_out, const IntArray& output_size,
                                      const IntArray& input_size, double scales,
                                      Output grad_input) {
  return backward_along_axes({Filter::kNearest, false, {scales}}, grad_out, output_size, input_size,
                             grad_input);
}

Work plan_upsample_nearest_exact1d(const Operand& self, const IntArray& output_size, double scales,
                                   Output out) {
  return forward_along_axes({Filter::kNearestExact, false, {scales}}, self, output_size, out);
}

Work plan_upsample_nearest_exact1d_backward(const Operand& grad_out, const IntArray& output_size,
                                            const IntArray& input_size, double scales,
                                            Output grad_input) {
  return backward_along_axes({Filter::kNearestExact, false, {scales}}, grad_out, output_size,
                             input_size, grad_input);
}

Work plan_upsample_linear1d(const Operand& self, const IntArray& output_size, bool align_corners,
                            double scales, Output out) {
  return forward_along_axes({Filter::kBilinear, align_corners, {scales}}, self, output_size, out);
}

Work plan_upsample_linear1d_backward(const Operand& grad_out, const IntArray& output_size,
                                     const IntArray& input_size, bool align_corners, double scales,
                                     Output grad_input) {
  return backward_along_axes({Filter::kBilinear, align_corners, {scales}}, grad_out, output_size,
                             input_size, grad_input);
}

Work plan_upsample_nearest3d(const Operand& self, const IntArray& output_size, double scales_d,
                             double scales_h, double scales_w, Output out) {
  return forward_along_axes({Filter::kNearest, false, {scales_d, scales_h, scales_w}}, self,
                            output_size, out);
}

Work plan_upsample_nearest3d_backward(const Operand& grad_out, const IntArray& output_size,
                                      const IntArray& input_size, double scales_d, double scales_h,
                                      double scales_w, Output grad_input) {
  return backward_along_axes({Filter::kNearest, false, {scales_d, scales_h, scales_w}}, grad_out,
                             output_size, input_size, grad_input);
}

Work plan_upsample_nearest_exact3d(const Operand& self, const IntArray& output_size,
                                   double scales_d, double scales_h, double scales_w, Output out) {
  return forward_along_axes({Filter::kNearestExact, false, {scales_d, scales_h, scales_w}}, self,
                            output_size, out);
}

Work plan_upsample_nearest_exact3d_backward(const Operand& grad_out, const IntArray& output_size,
                                            const IntArray& input_size, double scales_d,
                                            double scales_h, double scales_w, Output grad_input) {
  return backward_along_axes({Filter::kNearestExact, false, {scales_d, scales_h, scales_w}},
                             grad_out, output_size, input_size, grad_input);
}

Work plan_upsample_trilinear3d(const Operand& self, const IntArray& output_size, bool align_corners,
                               double scales_d, double scales_h, double scales_w, Output out) {
  return forward_along_axes({Filter::kBilinear, align_corners, {scales_d, scales_h, scales_w}},
                            self, output_size, out);
}

Work plan_upsample_trilinear3d_backward(const Operand& grad_out, const IntArray& output_size,
                                        const IntArray& input_size, bool align_corners,
                                        double scales_d, double scales_h, double scales_w,
                                        Output grad_input) {
  return backward_along_axes({Filter::kBilinear, align_corners, {scales_d, scales_h, scales_w}},
                             grad_out, output_size, input_size, grad_input);
}

}  // namespace foothill
