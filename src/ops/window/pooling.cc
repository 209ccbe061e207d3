#include "ops/window/pooling.h"

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "loops/matrix/shared_type.h"
#include "opbase/checks.h"

namespace foothill {
namespace {

constexpr double kNanosecondsPerPooledElement = 1;
constexpr const char* kPooledShape = "that of self, pooled";

// Part `index` of a length that is cut into `parts`, widened to whole numbers.
Places even_share(int64_t index, int64_t parts, int64_t length) {
  return {index * length / parts, ceil_div((index + 1) * length, parts)};
}

PoolingShape pooling_shape(const Operand& image, int axes, const WindowAxes& all,
                           bool is_adaptive) {
  return {axes,
          {{{all[0], is_adaptive}, {all[1], is_adaptive}, {all[2], is_adaptive}}},
          shape_after(image.shape().first(image.rank - axes), std::span(all).last(axes))};
}

LinePlace place_of_line(int64_t row, int64_t depth, int64_t height) {
  return {row / height / depth, row / height % depth, row % height};
}

}  // namespace

Places PoolingAxis::window(int64_t position) const {
  if (is_adaptive) return even_share(position, output, input);
  const int64_t start = position * stride - padding;
  return {start < 0 ? start + round_up(-start, dilation) : start, std::min(start + reach(), input)};
}

Places PoolingAxis::windows_over(int64_t place) const {
  if (is_adaptive) return even_share(place, input, output);
  return {ceil_div(std::max<int64_t>(place + padding - kernel + 1, 0), stride),
          std::min((place + padding) / stride + 1, output)};
}

PoolingShape sliding_windows(const Operand& image, int axes, const PoolingArguments& given) {
  WindowAxes all;
  const std::span<WindowAxis> window_axes = axes_after_channels(image, axes, all);
  const auto set_if_given = [&](int64_t WindowAxis::*member, NamedArray array, int64_t least) {
    if (!array.values.empty()) set_each(window_axes, member, array.name, array.values, least);
  };
  set_each(window_axes, &WindowAxis::kernel, "kernelSize", given.kernel_size, 1);
  for (WindowAxis& window_axis : window_axes) window_axis.stride = window_axis.kernel;
  set_if_given(&WindowAxis::stride, given.stride, 1);
  set_if_given(&WindowAxis::padding, given.padding, 0);
  set_if_given(&WindowAxis::dilation, given.dilation, 1);
  for (WindowAxis& window_axis : window_axes) {
    if (window_axis.padding > window_axis.kernel / 2) {
      refuse("{} is {}, but must be at most half of kernelSize, {}", given.padding.name,
             list_text(given.padding.values), list_text(given.kernel_size));
    }
    window_axis.fit(image, given.rounds_up);
  }
  return pooling_shape(image, axes, all, false);
}

PoolingShape adaptive_windows(const Operand& image, int axes, const IntArray& output_size) {
  WindowAxes all;
  set_each(axes_after_channels(image, axes, all), &WindowAxis::output, "outputSize", output_size,
           0);
  return pooling_shape(image, axes, all, true);
}

PoolingShape adaptive_windows_of_gradient(const Operand& image, int axes,
                                          const Operand& grad_output) {
  require_channels_and(axes, grad_output);
  const std::span<const int64_t> sizes = grad_output.shape().last(axes);
  return adaptive_windows(image, axes, {sizes.begin(), sizes.end()});
}

const Operand& pooled_output(const PoolingShape& shape, Output out, aclDataType dtype) {
  return out.with_shape(shape.pooled, dtype, kPooledShape);
}

void require_pooled(const PoolingShape& shape, const Operand& operand) {
  require_shape(operand, shape.pooled, kPooledShape);
}

Pooling::Pooling(const PoolingShape& shape, const Operand& whole, const Operand& reduced)
    : computes_in(is_output(whole.access) ? computing_type_for({&reduced, &whole})
                                          : computing_type_for({&whole, &reduced})),
      image(Rows::along_last_axes(whole, 1, computes_in)),
      pooled(Rows::along_last_axes(reduced, 1, computes_in)),
      depth(shape.along[0]),
      down(shape.along[1]),
      across(shape.along[2]) {}

LinePlace Pooling::place_of_pooled(int64_t row) const {
  return place_of_line(row, depth.output, down.output);
}

LinePlace Pooling::place_in_image(int64_t row) const {
  return place_of_line(row, depth.input, down.input);
}

Work for_each_row(const Pooling& pooling, Rows Pooling::*result, RowRule rule) {
  const auto elements = [](const Rows& rows) {
    return static_cast<double>(rows.rows().count()) * static_cast<double>(rows.columns().count());
  };
  const double nanoseconds =
      (elements(pooling.image) + elements(pooling.pooled)) * kNanosecondsPerPooledElement;
  const auto run = [pooling, result, nanoseconds, rule = std::move(rule)](const Task& task) {
    const Rows& to = pooling.*result;
    const PoolingAxis& across = pooling.across;
    parallel_for(to.rows().count(), nanoseconds, [&](int64_t begin, int64_t end) {
      PoolingScratch scratch{{task, PoolingScratch::kAreas, std::max(across.input, across.output)},
                             std::vector<Places>(across.output)};
      for (int64_t x = 0; x < across.output; ++x) scratch.windows[x] = across.window(x);
      for (int64_t row = begin; row < end; ++row) {
        to.write(scratch, {row, 1, 0, to.columns().count()}, rule(pooling, scratch, row));
      }
    });
  };
  return {.nanoseconds = nanoseconds, .run = run};
}

}  // namespace foothill
