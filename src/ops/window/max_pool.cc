// Max pooling, its gradients and its inverse.
#include <algorithm>

#include "base/arithmetic.h"
#include "loops/elementwise/copy.h"
#include "loops/elementwise/fill.h"
#include "opbase/steps.h"
#include "ops/window/greatest.h"
#include "ops/window/plans.h"
#include "ops/window/unpooling.h"

namespace foothill {
namespace {

PoolingShape searched_windows(const Operand& self, int axes, const IntArray& kernel_size,
                              const IntArray& stride, const IntArray& padding,
                              const IntArray& dilation, bool ceil_mode) {
  return sliding_windows(
      self, axes,
      {kernel_size, {"stride", stride}, {"padding", padding}, {"dilation", dilation}, ceil_mode});
}

Work max_pool_with_indices(const PoolingShape& shape, const Operand& self, Output out,
                           Output indices) {
  const Operand& values = pooled_output(shape, out, self.dtype);
  return pool_greatest_with_indices(shape, self, values, pooled_output(shape, indices, ACL_INT64));
}

Work max_pool_backward(const PoolingShape& shape, const Operand& grad_output, const Operand& self,
                       const Operand& indices, Output grad_input) {
  require_pooled(shape, grad_output);
  require_pooled(shape, indices);
  return unpool(Unpooling::kAdd, shape.axes, grad_output, indices, grad_input.like(self));
}

// For each plane, a mask has a row of bytes for each tap, with at least two for each window. So
// two rows have room for the plane's INT32 indices. A window with one tap needs no index.
class PoolingMask {
 public:
  static constexpr const char* kShapeReason =
      "the planes of self, then kH * kW and 32 * (ceil(outH * outW / 16) + 1)";

  explicit PoolingMask(const PoolingShape& shape) : shape_(shape.pooled) {
    const auto& [depth, down, across] = shape.along;
    windows_ = down.output * across.output;
    shape_.end()[-2] = down.kernel * across.kernel;
    if (__builtin_mul_overflow(ceil_div<int64_t>(windows_, 16) + 1, 32, &shape_.back())) {
      refuse("out has shape {}, whose mask would be too large", list_text(shape.pooled));
    }
  }

  const IntArray& shape() const { return shape_; }
  bool holds_indices() const { return shape_.end()[-2] > 1; }

  Operand indices_in(const Operand& mask) const {
    return narrowed(narrowed(mask, mask.rank - 2, 0, 2), mask.rank - 1, 0, 2 * windows_);
  }

 private:
  IntArray shape_;
  int64_t windows_;
};

// For windows of one tap: the elements of an image that are in one.
Operand sampled_by(const PoolingShape& shape, Operand image) {
  for (int back = 1; back <= 2; ++back) {
    const PoolingAxis& along = shape.along.end()[-back];
    image = narrowed(image, image.rank - back, 0, along.output, along.stride);
  }
  return image;
}

Work max_unpool(int axes, const Operand& self, const Operand& indices, const IntArray& output_size,
                Output out) {
  require_channels_and(axes, self);
  require_same_shape(indices, self);
  WindowAxes all;
  const std::span<WindowAxis> sizes = std::span(all).last(axes);
  set_each(sizes, &WindowAxis::output, "outputSize", output_size, 1);
  return unpool(Unpooling::kReplace, axes, self, indices,
                out.with_shape(shape_after(self.shape().first(self.rank - axes), sizes), self.dtype,
                               "the planes of self, and then outputSize"));
}

}  // namespace

Work plan_max_pool(const Operand& self, const IntArray& kernel_size, const IntArray& strides,
                   int64_t auto_pad, const IntArray& pads, const IntArray& dilations,
                   int64_t ceil_mode, Output out) {
  if (auto_pad != 0) refuse("autoPad is {}, but must be 0", auto_pad);
  if (ceil_mode != 0 && ceil_mode != 1) refuse("ceilMode is {}, but must be 0 or 1", ceil_mode);
  if (pads.size() == 4 && std::ranges::count(pads, pads[0]) != 4) {
    refuse("pads is {}, but four entries must be equal, since their order is not known",
           list_text(pads));
  }
  const IntArray padding = pads.size() == 4 ? IntArray{pads[0]} : pads;
  const PoolingShape shape = sliding_windows(self, 2,
                                             {kernel_size,
                                              {"strides", strides},
                                              {"pads", padding},
                                              {"dilations", dilations},
                                              ceil_mode == 1});
  return pool_greatest(shape, self, pooled_output(shape, out, self.dtype));
}

Work plan_max_pool2d_with_mask(const Operand& self, const IntArray& kernel_size,
                               const IntArray& stride, const IntArray& padding,
                               const IntArray& dilation, bool ceil_mode, Output out,
                               Output indices) {
  const PoolingShape shape =
      searched_windows(self, 2, kernel_size, stride, padding, dilation, ceil_mode);
  const Operand& values = pooled_output(shape, out, self.dtype);
  const PoolingMask layout(shape);
  const Operand& mask = indices.with_shape(layout.shape(), ACL_INT8, PoolingMask::kShapeReason);
  return in_turn({fill_with(mask, scalar_of(0)),
                  layout.holds_indices()
                      ? pool_greatest_with_indices(shape, self, values, layout.indices_in(mask))
                      : pool_greatest(shape, self, values)});
}

Work plan_max_pool2d_with_mask_backward(const Operand& grad_output, const Operand& self,
                                        const Operand& indices, const IntArray& kernel_size,
                                        const IntArray& stride, const IntArray& padding,
                                        const IntArray& dilation, bool ceil_mode,
                                        Output grad_input) {
  const PoolingShape shape =
      searched_windows(self, 2, kernel_size, stride, padding, dilation, ceil_mode);
  require_pooled(shape, grad_output);
  const PoolingMask layout(shape);
  require_shape(indices, layout.shape(), PoolingMask::kShapeReason);
  const Operand& out = grad_input.like(self);
  if (!layout.holds_indices()) {
    return in_turn({fill_with(out, scalar_of(0)), plan_copy(grad_output, sampled_by(shape, out))});
  }
  return unpool(Unpooling::kAdd, 2, grad_output, layout.indices_in(indices), out);
}

Work plan_max_pool2d_with_indices(const Operand& self, const IntArray& kernel_size,
                                  const IntArray& stride, const IntArray& padding,
                                  const IntArray& dilation, bool ceil_mode, Output out,
                                  Output indices) {
  return max_pool_with_indices(
      searched_windows(self, 2, kernel_size, stride, padding, dilation, ceil_mode), self, out,
      indices);
}

Work plan_max_pool2d_with_indices_backward(const Operand& grad_output, const Operand& self,
                                           const Operand& indices, const IntArray& kernel_size,
                                           const IntArray& stride, const IntArray& padding,
                                           const IntArray& dilation, bool ceil_mode,
                                           Output grad_input) {
  return max_pool_backward(
      searched_windows(self, 2, kernel_size, stride, padding, dilation, ceil_mode), grad_output,
      self, indices, grad_input);
}

Work plan_max_pool3d_with_argmax(const Operand& self, const IntArray& kernel_size,
                                 const IntArray& stride, const IntArray& padding,
                                 const IntArray& dilation, bool ceil_mode, Output out,
                                 Output indices) {
  return max_pool_with_indices(
      searched_windows(self, 3, kernel_size, stride, padding, dilation, ceil_mode), self, out,
      indices);
}

Work plan_max_pool3d_with_argmax_backward(const Operand& grad_output, const Operand& self,
                                          const Operand& indices, const IntArray& kernel_size,
                                          const IntArray& stride, const IntArray& padding,
                                          const IntArray& dilation, bool ceil_mode,
                                          Output grad_input) {
  return max_pool_backward(
      searched_windows(self, 3, kernel_size, stride, padding, dilation, ceil_mode), grad_output,
      self, indices, grad_input);
}

Work plan_adaptive_max_pool2d(const Operand& self, const IntArray& output_size, Output out,
                              Output indices) {
  return max_pool_with_indices(adaptive_windows(self, 2, output_size), self, out, indices);
}

Work plan_adaptive_max_pool2d_backward(const Operand& grad_output, const Operand& self,
                                       const Operand& indices, Output grad_input) {
  return max_pool_backward(adaptive_windows_of_gradient(self, 2, grad_output), grad_output, self,
                           indices, grad_input);
}

Work plan_adaptive_max_pool3d(const Operand& self, const IntArray& output_size, Output out,
                              Output indices) {
  return max_pool_with_indices(adaptive_windows(self, 3, output_size), self, out, indices);
}

Work plan_adaptive_max_pool3d_backward(const Operand& grad_output, const Operand& self,
                                       const Operand& indices, Output grad_input) {
  return max_pool_backward(adaptive_windows_of_gradient(self, 3, grad_output), grad_output, self,
                           indices, grad_input);
}

Work plan_max_unpool2d(const Operand& self, const Operand& indices, const IntArray& output_size,
                       Output out) {
  return max_unpool(2, self, indices, output_size, out);
}

// The stride and the padding have served to derive outputSize, so they are only checked.
Work plan_max_unpool3d(const Operand& self, const Operand& indices, const IntArray& output_size,
                       const IntArray& stride, const IntArray& padding, Output out) {
  WindowAxes checked;
  set_each(checked, &WindowAxis::stride, "stride", stride, 1);
  set_each(checked, &WindowAxis::padding, "padding", padding, 0);
  return max_unpool(3, self, indices, output_size, out);
}

}  // namespace foothill
