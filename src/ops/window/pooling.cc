// Operators that sum up each window of an image, or lay it out.
#include <algorithm>
#include <cmath>
#include <limits>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "loops/matrix/product.h"
#include "loops/rows/tiling.h"
#include "ops/window/plans.h"
#include "ops/window/windows.h"

namespace foothill {
namespace {

constexpr double kNanosecondsPerElement = 1;

std::span<WindowAxis> slides_of_image(const Operand& self, const IntArray& kernel_size,
                                      WindowAxes& all) {
  if (self.rank != 3) require_rank(self, 4, "[C, H, W] or [N, C, H, W]");
  const std::span<WindowAxis> window_axes = window_axes_of(self, 2, all);
  set_each(window_axes, &WindowAxis::kernel, "kernelSize", kernel_size, 1);
  return window_axes;
}

struct Pooling {
  const IntArray& kernel_size;
  const IntArray& strides;
  const char* padding_name;
  const IntArray& padding;
  const IntArray& dilations;
  bool rounds_up;
};

WindowAxes checked_slides(const Operand& self, const Pooling& pooling) {
  WindowAxes all;
  const std::span<WindowAxis> window_axes = slides_of_image(self, pooling.kernel_size, all);
  set_each(window_axes, &WindowAxis::stride, "strides",
           pooling.strides.empty() ? pooling.kernel_size : pooling.strides, 1);
  if (!pooling.padding.empty())
    set_each(window_axes, &WindowAxis::padding, pooling.padding_name, pooling.padding, 0);
  if (!pooling.dilations.empty())
    set_each(window_axes, &WindowAxis::dilation, "dilations", pooling.dilations, 1);
  for (WindowAxis& window_axis : window_axes) {
    if (window_axis.padding > window_axis.kernel / 2) {
      refuse("{} is {}, but must be at most half of kernelSize, {}", pooling.padding_name,
             list_text(pooling.padding), list_text(pooling.kernel_size));
    }
    window_axis.fit(self, pooling.rounds_up);
  }
  return all;
}

// Calls `visit` with each place of one window, along one axis, that is inside the image.
template <class Visit>
void for_each_inside(const WindowAxis& window_axis, int64_t position, const Visit& visit) {
  int64_t place = position * window_axis.stride - window_axis.padding;
  const int64_t end = std::min(place + window_axis.reach(), window_axis.input);
  if (place < 0) place += round_up(-place, window_axis.dilation);
  for (; place < end; place += window_axis.dilation) visit(place);
}

// A window's rows are merged first, and then its columns. `finish(total, y, x)` gives the result.
template <class Merge, class Finish>
Work pool(const Operand& self, const WindowAxes& window_axes, float start, Output result,
          Merge merge, Finish finish) {
  const Operand& out = result.with_shape(
      shape_after(self.shape().first(self.rank - 2), std::span(window_axes).last(2)), self.dtype,
      "that of self, pooled");
  const Rows from = Rows::along_last_axes(self, 1, ACL_FLOAT);
  const Rows to = Rows::along_last_axes(out, 1, ACL_FLOAT);
  const WindowAxis down = window_axes[1];
  const WindowAxis across = window_axes[2];
  const auto pool_row = [=](const TileScratch& scratch, int64_t row) {
    auto* columns = scratch.area<float>(0);
    std::fill_n(columns, across.input, start);
    for_each_inside(down, row % down.output, [&](int64_t y) {
      const auto* line =
          from.read<float>(scratch, {row / down.output * down.input + y, 1, 0, across.input}, 1);
      std::transform(columns, columns + across.input, line, columns, merge);
    });
    auto* results = scratch.area<float>(1);
    for (int64_t position = 0; position < across.output; ++position) {
      float total = start;
      for_each_inside(across, position, [&](int64_t x) { total = merge(total, columns[x]); });
      results[position] = finish(total, row % down.output, position);
    }
    to.write(scratch, {row, 1, 0, across.output}, results);
  };
  const double nanoseconds =
      (static_cast<double>(self.count()) + static_cast<double>(out.count())) *
      kNanosecondsPerElement;
  const auto run = [=](const Task& task) {
    parallel_for(to.rows().count(), nanoseconds, [&](int64_t begin, int64_t end) {
      const TileScratch scratch(task, 2, std::max(across.input, across.output));
      for (int64_t row = begin; row < end; ++row) pool_row(scratch, row);
    });
  };
  return {.nanoseconds = nanoseconds, .run = run};
}

// How many places of a window an average is over, along one axis.
int64_t places_counted(const WindowAxis& window_axis, int64_t position, bool counts_padding) {
  const int64_t first = position * window_axis.stride - window_axis.padding;
  const int64_t margin = counts_padding ? window_axis.padding : 0;
  return std::min(first + window_axis.kernel, window_axis.input + margin) -
         std::max(first, -margin);
}

}  // namespace

Work plan_avg_pool2d(const Operand& self, const IntArray& kernel_size, const IntArray& strides,
                     const IntArray& paddings, bool ceil_mode, bool count_include_pad,
                     int64_t divisor_override, int8_t cube_math_type, Output out) {
  check_cube_math_type(cube_math_type);
  const WindowAxes window_axes =
      checked_slides(self, {kernel_size, strides, "paddings", paddings, {}, ceil_mode});
  return pool(self, window_axes, 0, out, std::plus<>(), [=](float total, int64_t y, int64_t x) {
    const int64_t divisor = divisor_override != 0
                                ? divisor_override
                                : places_counted(window_axes[1], y, count_include_pad) *
                                      places_counted(window_axes[2], x, count_include_pad);
    return total / static_cast<float>(divisor);
  });
}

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
  const WindowAxes window_axes =
      checked_slides(self, {kernel_size, strides, "pads", padding, dilations, ceil_mode == 1});
  constexpr float kLowest = -std::numeric_limits<float>::infinity();
  return pool(
      self, window_axes, kLowest, out,
      [](float greatest, float value) {
        return value > greatest || std::isnan(value) ? value : greatest;
      },
      [](float greatest, int64_t /*y*/, int64_t /*x*/) { return greatest; });
}

Work plan_im2col(const Operand& self, const IntArray& kernel_size, const IntArray& dilation,
                 const IntArray& padding, const IntArray& stride, Output result) {
  WindowAxes all;
  const std::span<WindowAxis> window_axes = slides_of_image(self, kernel_size, all);
  set_each(window_axes, &WindowAxis::dilation, "dilation", dilation, 1);
  set_each(window_axes, &WindowAxis::padding, "padding", padding, 0);
  set_each(window_axes, &WindowAxis::stride, "stride", stride, 1);
  for (WindowAxis& window_axis : window_axes) window_axis.fit(self);
  const Windows windows(self, 2, all);
  IntArray shape(self.shape().begin(), self.shape().end() - 1);
  if (__builtin_mul_overflow(shape.end()[-2], windows.taps(), &shape.end()[-2]) ||
      __builtin_mul_overflow(window_axes[0].output, window_axes[1].output, &shape.back())) {
    refuse("kernelSize is {} and padding {}, which give more than a tensor holds",
           list_text(kernel_size), list_text(padding));
  }
  const Operand& out = result.with_shape(
      shape, self.dtype,
      "a row for each channel and place in the window, and a column for each window");
  const Rows to = Rows::along_last_axes(out, 1, ACL_FLOAT);
  return Tiling(to).map_tiles(1, [=](const TileScratch& scratch, const Tile& tile) {
    to.write(scratch, tile, windows.read(scratch, tile, 0));
  });
}

}  // namespace foothill
