#include <algorithm>
#include <cmath>

#include "loops/promotion.h"
#include "loops/rows/tiling.h"
#include "loops/scalars.h"
#include "ops/shape/plans.h"

namespace foothill {
namespace {

template <class T>
struct Range {
  Range(const Scalar& first, const Scalar& limit, const Scalar& stride)
      : start(value_of<T>(first)), end(value_of<T>(limit)), step(value_of<T>(stride)) {}

  void require_direction() const {
    if (!std::isfinite(start) || !std::isfinite(end) || !std::isfinite(step) || step == 0 ||
        (end != start && (end > start) != (step > 0))) {
      refuse("step is {}, which does not lead from start, {}, to end, {}", step, start, end);
    }
  }

  T start;
  T end;
  T step;
};

bool fits_int64(const Scalar& value) {
  return category_of(value.dtype) != Category::kFloat &&
         (value.dtype != ACL_UINT64 || value_of<int64_t>(value) >= 0);
}

uint64_t distance(int64_t from, int64_t to) {
  return from < to ? static_cast<uint64_t>(to) - from : static_cast<uint64_t>(from) - to;
}

// The bounds may lie further apart than a double can say. Their halves never do, and halving such
// large numbers is exact.
double scale_for(const Range<double>& range) { return std::isinf(range.end - range.start) ? 2 : 1; }

// `out` may have any shape. Clients count the steps in double or in float, and the two can differ
// by one, so `also_accepted` is the other count.
template <class T, class Count>
const Operand& output_for_range(Output result, const Range<T>& range, Count count,
                                Count also_accepted, aclDataType dtype) {
  if (count >= static_cast<Count>(0x1p63)) {
    refuse("step is {}, which makes too many steps from {} to {}", range.step, range.start,
           range.end);
  }
  const Operand& out = result.given_or(std::array{static_cast<int64_t>(count)}, dtype);
  if (const auto given = static_cast<Count>(out.count());
      given != count && given != also_accepted) {
    refuse("out has shape {}, but it must have {} elements, for steps of {} from {} to {}",
           list_text(out.shape()), count, range.step, range.start, range.end);
  }
  return out;
}

// number_at(first, i) gives element first + i. Only an int converts to a double in vectors.
template <class Formula>
Work count_up(const Operand& out, Formula number_at) {
  using T = decltype(number_at(0, 0));
  const Rows numbers(out, {}, Axes::of(out), kDTypeOf<T>);
  return Tiling(numbers).map_tiles(1, [=](const TileScratch& scratch, const Tile& tile) {
    const Formula formula = number_at;  // A copy, which no store can seem to change.
    T* values = scratch.area<T>(0);
    const int64_t first = tile.column;
    for (int i = 0, count = static_cast<int>(tile.columns); i < count; ++i)
      values[i] = formula(first, i);
    numbers.write(scratch, tile, values);
  });
}

Work whole_numbers(const Range<int64_t>& range, Output result) {
  range.require_direction();
  const uint64_t count = ceil_div(distance(range.start, range.end), distance(0, range.step));
  return count_up(
      output_for_range(result, range, count, count, ACL_INT64), [range](int64_t from, int i) {
        return static_cast<int64_t>(range.start + range.step * static_cast<uint64_t>(from + i));
      });
}

}  // namespace

Work plan_arange(const Scalar& start, const Scalar& end, const Scalar& step, Output result) {
  if (fits_int64(start) && fits_int64(end) && fits_int64(step)) {
    return whole_numbers({start, end, step}, result);
  }
  const Range<double> range(start, end, step);
  range.require_direction();
  const double scale = scale_for(range);
  const double first = range.start / scale;
  const double stride = range.step / scale;
  const double count = std::ceil((range.end / scale - first) / stride);
  const Range<float> rough(start, end, step);
  const double rough_count = std::ceil((rough.end - rough.start) / rough.step);
  return count_up(output_for_range(result, range, count, rough_count, ACL_FLOAT),
                  [=](int64_t from, int i) {
                    return (first + stride * (static_cast<double>(from) + i)) * scale;
                  });
}

}  // namespace foothill
