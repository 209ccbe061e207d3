// Operators that write without reading a tensor.
#include "loops/elementwise/fill.h"

#include <cmath>

#include "loops/elementwise/loop.h"
#include "loops/promotion.h"
#include "loops/rows/tiling.h"
#include "loops/scalars.h"
#include "ops/shape/plans.h"

namespace foothill {
namespace {

// Clients count the steps in double or in float, and the two can differ by one.
template <class T>
bool has_steps(int64_t count, const Scalar& start, const Scalar& end, const Scalar& step) {
  const T steps = std::ceil((value_of<T>(end) - value_of<T>(start)) / value_of<T>(step));
  return steps == static_cast<T>(count);
}

bool has_whole_steps(int64_t count, int64_t start, int64_t end, int64_t step) {
  const auto distance = [](int64_t from, int64_t to) {
    return from < to ? static_cast<uint64_t>(to) - from : static_cast<uint64_t>(from) - to;
  };
  return ceil_div(distance(start, end), distance(0, step)) == static_cast<uint64_t>(count);
}

template <class T>
Work count_up(T start, T step, const Operand& out) {
  const Rows numbers(out, {}, Axes::of(out), kDTypeOf<T>);
  const Tiling tiling(numbers);
  return tiling.map_tiles(1, [=](const TileScratch& scratch, const Tile& tile) {
    using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
    T* values = scratch.area<T>(0);
    for (int64_t i = 0; i < tile.columns; ++i) {
      values[i] =
          static_cast<T>(static_cast<Wrapping>(start) +
                         static_cast<Wrapping>(step) * static_cast<Wrapping>(tile.column + i));
    }
    numbers.write(scratch, tile, values);
  });
}

}  // namespace

Work fill_with(const Operand& out, const Scalar& value) {
  return map_elements(fill_pipeline(bits_of(out.dtype), code_of(value, out.dtype)), {}, out);
}

Work plan_inplace_zero(const Operand& self_ref) {
  return map_elements(fill_pipeline(bits_of(self_ref.dtype), 0), {}, self_ref);
}

Work plan_inplace_fill_scalar(const Operand& self_ref, const Scalar& value) {
  return fill_with(self_ref, value);
}

Work plan_arange(const Scalar& start, const Scalar& end, const Scalar& step, const Operand& out) {
  const auto first = value_of<double>(start);
  const auto last = value_of<double>(end);
  const auto stride = value_of<double>(step);
  if (!std::isfinite(first) || !std::isfinite(last) || !std::isfinite(stride) || stride == 0 ||
      (last != first && (last > first) != (stride > 0))) {
    refuse("step is {}, which does not lead from start, {}, to end, {}", stride, first, last);
  }
  const bool whole = std::ranges::all_of(std::array{&start, &end, &step}, [](const Scalar* value) {
    return category_of(value->dtype) != Category::kFloat;
  });
  const int64_t count = out.count();
  const bool fits = whole ? has_whole_steps(count, value_of<int64_t>(start), value_of<int64_t>(end),
                                            value_of<int64_t>(step))
                          : has_steps<double>(count, start, end, step) ||
                                has_steps<float>(count, start, end, step);
  if (!fits) {
    refuse("out has shape {}, but it must have {} elements, for steps of {} from {} to {}",
           list_text(out.shape()), std::ceil((last - first) / stride), stride, first, last);
  }
  return whole ? count_up(value_of<int64_t>(start), value_of<int64_t>(step), out)
               : count_up(first, stride, out);
}

}  // namespace foothill
