// Writes out the matrix of an image's windows.
#include "loops/matrix/shared_type.h"
#include "loops/rows/tiling.h"
#include "ops/window/plans.h"
#include "ops/window/windows.h"

namespace foothill {

Work plan_im2col(const Operand& self, const IntArray& kernel_size, const IntArray& dilation,
                 const IntArray& padding, const IntArray& stride, Output result) {
  WindowAxes all;
  const std::span<WindowAxis> window_axes = height_and_width_of(self, kernel_size, all);
  set_each(window_axes, &WindowAxis::dilation, "dilation", dilation, 1);
  set_each(window_axes, &WindowAxis::padding, "padding", padding, 0);
  set_each(window_axes, &WindowAxis::stride, "stride", stride, 1);
  for (WindowAxis& window_axis : window_axes) window_axis.fit(self);
  const Windows windows(self, 2, all, self.dtype);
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

}  // namespace foothill
