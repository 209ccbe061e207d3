// Writes out the matrix of an image's windows, and adds such a matrix back into an image.
#include <algorithm>

#include "base/parallel.h"
#include "loops/complex.h"
#include "loops/float_or_double.h"
#include "loops/matrix/shared_type.h"
#include "loops/promotion.h"
#include "loops/rows/tiling.h"
#include "ops/window/plans.h"
#include "ops/window/windows.h"

namespace foothill {
namespace {

constexpr double kNanosecondsPerFoldedElement = 1;

void fit_windows(std::span<WindowAxis> window_axes, const Operand& image,
                 const IntArray& kernel_size, const IntArray& dilation, const IntArray& padding,
                 const IntArray& stride) {
  set_each(window_axes, &WindowAxis::kernel, "kernelSize", kernel_size, 1);
  set_each(window_axes, &WindowAxis::dilation, "dilation", dilation, 1);
  set_each(window_axes, &WindowAxis::padding, "padding", padding, 0);
  set_each(window_axes, &WindowAxis::stride, "stride", stride, 1);
  for (WindowAxis& window_axis : window_axes) window_axis.fit(image);
}

struct Folding {
  Rows matrix;
  Rows image;
  WindowAxis down;
  WindowAxis across;

  // Rows count through all planes of the image.
  template <class T>
  void fold_row(const TileScratch& scratch, int64_t row) const {
    T* sums = scratch.area<T>(0);
    std::fill_n(sums, across.input, T{});
    for (int64_t tap_row = 0; tap_row < down.kernel; ++tap_row) {
      const int64_t start = row % down.input + down.padding - tap_row * down.dilation;
      if (start < 0 || start % down.stride != 0 || start / down.stride >= down.output) continue;
      const int64_t first_row = (row / down.input * down.kernel + tap_row) * across.kernel;
      for (int64_t tap = 0; tap < across.kernel; ++tap) {
        const auto [first, end] = across.positions_inside(tap);
        const T* terms = matrix.read<T>(
            scratch, {first_row + tap, 1, start / down.stride * across.output + first, end - first},
            1);
        const int64_t shift = tap * across.dilation - across.padding;
        for (int64_t x = first; x < end; ++x) sums[x * across.stride + shift] += terms[x - first];
      }
    }
    image.write(scratch, {row, 1, 0, across.input}, sums);
  }
};

}  // namespace

Work plan_im2col(const Operand& self, const IntArray& kernel_size, const IntArray& dilation,
                 const IntArray& padding, const IntArray& stride, Output result) {
  WindowAxes all;
  const std::span<WindowAxis> window_axes = axes_after_channels(self, 2, all);
  fit_windows(window_axes, self, kernel_size, dilation, padding, stride);
  const Windows windows(self, 2, all, self.dtype, Windows::Samples::kInRows);
  IntArray shape(self.shape().begin(), self.shape().end() - 1);
  if (__builtin_mul_overflow(shape.end()[-2], windows.taps(), &shape.end()[-2]) ||
      __builtin_mul_overflow(window_axes[0].output, window_axes[1].output, &shape.back())) {
    refuse("kernelSize is {} and padding {}, which give more than a tensor holds",
           list_text(kernel_size), list_text(padding));
  }
  const Operand& out = result.with_shape(
      shape, self.dtype,
      "a row for each channel and place in the window, and a column for each window");
  require_same_category(out, self);
  const Rows to = Rows::along_last_axes(out, 1, self.dtype);
  return Tiling(to).map_tiles(1, [=](const TileScratch& scratch, const Tile& tile) {
    to.write(scratch, tile, windows.read(scratch, tile, 0));
  });
}

Work plan_im2col_backward(const Operand& grad_output, const IntArray& input_size,
                          const IntArray& kernel_size, const IntArray& dilation,
                          const IntArray& padding, const IntArray& stride, Output result) {
  if (grad_output.rank != 2) require_rank(grad_output, 3, "[rows, columns] or [N, rows, columns]");
  WindowAxes all;
  const std::span<WindowAxis> window_axes = std::span(all).last(2);
  set_each(window_axes, &WindowAxis::input, "inputSize", input_size, 1);
  set_each(window_axes, &WindowAxis::kernel, "kernelSize", kernel_size, 1);
  const WindowAxis& down = all[1];
  const WindowAxis& across = all[2];
  IntArray shape(grad_output.shape().begin(), grad_output.shape().end() - 1);
  const int64_t taps = down.kernel * across.kernel;
  if (shape.back() % taps != 0) {
    refuse("gradOutput has shape {}, but its rows must be a multiple of the {} places in a window",
           list_text(grad_output.shape()), taps);
  }
  shape.back() /= taps;
  shape.insert(shape.end(), {down.input, across.input});
  const Operand& out =
      result.with_shape(shape, grad_output.dtype, "the channels of gradOutput, and then inputSize");
  require_same_category(out, grad_output);
  fit_windows(window_axes, out, kernel_size, dilation, padding, stride);
  if (const int64_t columns = grad_output.shape().back();
      columns % down.output != 0 || columns / down.output != across.output) {
    refuse("gradOutput has shape {}, but it must have a column for each of {} by {} windows",
           list_text(grad_output.shape()), down.output, across.output);
  }

  // BOOL elements are counted, and a count above 0 converts to true.
  const bool is_complex = category_of(out.dtype) == category_of(ACL_COMPLEX128);
  const aclDataType as = is_complex ? ACL_COMPLEX128 : float_or_double({&grad_output, &out});
  const auto fold_row = is_complex         ? &Folding::fold_row<Complex128>
                        : as == ACL_DOUBLE ? &Folding::fold_row<double>
                                           : &Folding::fold_row<float>;
  const Folding folding{Rows::along_last_axes(grad_output, 1, as),
                        Rows::along_last_axes(out, 1, as), down, across};
  const double nanoseconds =
      (static_cast<double>(grad_output.count()) + static_cast<double>(out.count())) *
      kNanosecondsPerFoldedElement;
  const auto run = [=](const Task& task) {
    parallel_for(folding.image.rows().count(), nanoseconds, [&](int64_t begin, int64_t end) {
      const TileScratch scratch(task, 2, folding.across.input);
      for (int64_t row = begin; row < end; ++row) (folding.*fold_row)(scratch, row);
    });
  };
  return {.nanoseconds = nanoseconds, .run = run};
}

}  // namespace foothill
