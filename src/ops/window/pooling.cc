// Operators that reduce each window of an image to one value.
#include <algorithm>
#include <cmath>
#include <limits>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "kernels/all_finite.h"
#include "loops/matrix/product.h"
#include "loops/matrix/shared_type.h"
#include "ops/window/plans.h"
#include "ops/window/windows.h"

namespace foothill {
namespace {

constexpr double kNanosecondsPerElement = 1;

struct PoolingArguments {
  const IntArray& kernel_size;
  const IntArray& strides;
  const char* padding_name;
  const IntArray& padding;
  const IntArray& dilations;
  bool rounds_up;
};

// Calls `visit` with each place of one window, along one axis, that is inside the image.
template <class Visit>
void for_each_inside(const WindowAxis& window_axis, int64_t position, const Visit& visit) {
  int64_t place = position * window_axis.stride - window_axis.padding;
  const int64_t end = std::min(place + window_axis.reach(), window_axis.input);
  if (place < 0) place += round_up(-place, window_axis.dilation);
  for (; place < end; place += window_axis.dilation) visit(place);
}

// The rows of both tensors count through all planes of the image.
struct Pooling {
  aclDataType computes_in;
  Rows from;
  Rows to;
  WindowAxis down;
  WindowAxis across;

  // One row of the result. A window's rows are merged first, and then its columns.
  // `finish(total, y, x)` makes the result from the window's total.
  template <class T, class Total, class Merge, class Finish>
  const T* pool_row(const TileScratch& scratch, int64_t row, Total start, Merge merge,
                    Finish finish) const {
    // Local copies stay in registers, whatever is stored through the pointers below.
    const WindowAxis width = across;
    const int64_t first_line = row / down.output * down.input;
    const int64_t y = row % down.output;
    auto* columns = scratch.area<Total>(0);
    std::fill_n(columns, width.input, start);
    for_each_inside(down, y, [&](int64_t place) {
      const T* line = from.read<T>(scratch, {first_line + place, 1, 0, width.input}, 1);
      std::transform(columns, columns + width.input, line, columns, merge);
    });
    T* results = scratch.area<T>(1);
    for (int64_t x = 0; x < width.output; ++x) {
      Total total = start;
      for_each_inside(width, x, [&](int64_t place) { total = merge(total, columns[place]); });
      results[x] = static_cast<T>(finish(total, y, x));
    }
    return results;
  }
};

Pooling checked_pooling(const Operand& self, const PoolingArguments& given, Output result) {
  WindowAxes all;
  const std::span<WindowAxis> window_axes = height_and_width_of(self, given.kernel_size, all);
  set_each(window_axes, &WindowAxis::stride, "strides",
           given.strides.empty() ? given.kernel_size : given.strides, 1);
  if (!given.padding.empty())
    set_each(window_axes, &WindowAxis::padding, given.padding_name, given.padding, 0);
  if (!given.dilations.empty())
    set_each(window_axes, &WindowAxis::dilation, "dilations", given.dilations, 1);
  for (WindowAxis& window_axis : window_axes) {
    if (window_axis.padding > window_axis.kernel / 2) {
      refuse("{} is {}, but must be at most half of kernelSize, {}", given.padding_name,
             list_text(given.padding), list_text(given.kernel_size));
    }
    window_axis.fit(self, given.rounds_up);
  }
  const Operand& out =
      result.with_shape(shape_after(self.shape().first(self.rank - 2), window_axes), self.dtype,
                        "that of self, pooled");
  const aclDataType as = computing_type_for({&self, &out});
  return {as, Rows::along_last_axes(self, 1, as), Rows::along_last_axes(out, 1, as), window_axes[0],
          window_axes[1]};
}

// Gives one row of the result, in the type that the pooling computes in.
using RowRule = std::function<const void*(const Pooling&, const TileScratch&, int64_t row)>;

Work for_each_row(const Pooling& pooling, RowRule rule) {
  const auto elements = [](const Rows& rows) {
    return static_cast<double>(rows.rows().count()) * static_cast<double>(rows.columns().count());
  };
  const double nanoseconds =
      (elements(pooling.from) + elements(pooling.to)) * kNanosecondsPerElement;
  const auto run = [pooling, nanoseconds, rule = std::move(rule)](const Task& task) {
    const int64_t width = pooling.across.output;
    parallel_for(pooling.to.rows().count(), nanoseconds, [&](int64_t begin, int64_t end) {
      const TileScratch scratch(task, 2, std::max(pooling.across.input, width));
      for (int64_t row = begin; row < end; ++row) {
        pooling.to.write(scratch, {row, 1, 0, width}, rule(pooling, scratch, row));
      }
    });
  };
  return {.nanoseconds = nanoseconds, .run = run};
}

struct Average {
  bool counts_padding;
  int64_t divisor_override;

  // How many places of a window count, along one axis.
  int64_t places(const WindowAxis& window_axis, int64_t position) const {
    const int64_t first = position * window_axis.stride - window_axis.padding;
    const int64_t margin = counts_padding ? window_axis.padding : 0;
    return std::min(first + window_axis.kernel, window_axis.input + margin) -
           std::max(first, -margin);
  }

  template <class T, class Sum>
  const T* row_of(const Pooling& pooling, const TileScratch& scratch, int64_t row) const {
    return pooling.pool_row<T>(
        scratch, row, Sum{0}, [](Sum sum, Sum value) { return sum + value; },
        [&](Sum sum, int64_t y, int64_t x) {
          return sum / static_cast<Sum>(divisor_override != 0
                                            ? divisor_override
                                            : places(pooling.down, y) * places(pooling.across, x));
        });
  }
};

// A sum may overflow although its mean fits. So a row with a result that is not finite is summed
// again, in a type with a wider range.
template <class T, class Wider>
RowRule average_of_floats(Average average) {
  static_assert(std::numeric_limits<Wider>::max_exponent >
                std::numeric_limits<T>::max_exponent + 64);
  return [=](const Pooling& pooling, const TileScratch& scratch, int64_t row) {
    const T* means = average.row_of<T, T>(pooling, scratch, row);
    return all_finite(means, pooling.across.output)
               ? means
               : average.row_of<T, Wider>(pooling, scratch, row);
  };
}

RowRule average_of_integers(Average average) {
  return [=](const Pooling& pooling, const TileScratch& scratch, int64_t row) {
    return average.row_of<int64_t, __int128_t>(pooling, scratch, row);
  };
}

// `lowest` is the result of a window that holds only padding, which dilation makes possible.
template <class T>
RowRule greatest_of(T lowest) {
  return [=](const Pooling& pooling, const TileScratch& scratch, int64_t row) {
    return pooling.pool_row<T>(
        scratch, row, lowest,
        [](T greatest, T value) {
          return value > greatest || std::isnan(value) ? value : greatest;
        },
        [](T greatest, int64_t /*y*/, int64_t /*x*/) { return greatest; });
  };
}

int64_t lowest_integer(aclDataType dtype) {
  return dtype == ACL_UINT8 ? 0 : INT64_MIN >> (64 - bits_of(dtype));
}

}  // namespace

Work plan_avg_pool2d(const Operand& self, const IntArray& kernel_size, const IntArray& strides,
                     const IntArray& paddings, bool ceil_mode, bool count_include_pad,
                     int64_t divisor_override, int8_t cube_math_type, Output out) {
  check_cube_math_type(cube_math_type);
  const Pooling pooling =
      checked_pooling(self, {kernel_size, strides, "paddings", paddings, {}, ceil_mode}, out);
  const Average average{count_include_pad, divisor_override};
  switch (pooling.computes_in) {
    case ACL_FLOAT:
      return for_each_row(pooling, average_of_floats<float, double>(average));
    case ACL_DOUBLE:
      return for_each_row(pooling, average_of_floats<double, long double>(average));
    default:
      return for_each_row(pooling, average_of_integers(average));
  }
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
  const Pooling pooling = checked_pooling(
      self, {kernel_size, strides, "pads", padding, dilations, ceil_mode == 1}, out);
  switch (pooling.computes_in) {
    case ACL_FLOAT:
      return for_each_row(pooling, greatest_of(-std::numeric_limits<float>::infinity()));
    case ACL_DOUBLE:
      return for_each_row(pooling, greatest_of(-std::numeric_limits<double>::infinity()));
    default:
      return for_each_row(pooling, greatest_of(lowest_integer(self.dtype)));
  }
}

}  // namespace foothill
