// Evenly spaced numbers.
#include <algorithm>
#include <cmath>

#include "loops/complex.h"
#include "loops/imaginary_parts.h"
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

template <class T, class Count>
const Operand& given_or_list(Output result, const Range<T>& range, Count count, aclDataType dtype) {
  if (count >= static_cast<Count>(0x1p63)) {
    refuse("step is {}, which makes too many steps from {} to {}", range.step, range.start,
           range.end);
  }
  return result.given_or(std::array{static_cast<int64_t>(count)}, dtype);
}

// `out` may have any shape. Clients count the steps in double or in float, and the two can differ
// by one, so `also_accepted` is the other count.
template <class T, class Count>
void require_count(const Operand& out, const Range<T>& range, Count count, Count also_accepted) {
  if (const auto given = static_cast<Count>(out.count());
      given != count && given != also_accepted) {
    refuse("out has shape {}, but it must have {} elements, for steps of {} from {} to {}",
           list_text(out.shape()), count, range.step, range.start, range.end);
  }
}

// fill(first, count, values) writes the elements from `first` on.
template <class T, class Fill>
Work fill_by_tiles(const Operand& out, Fill fill) {
  const Rows numbers(out, {}, Axes::of(out), kDTypeOf<T>);
  return Tiling(numbers).map_tiles(1, [=](const TileScratch& scratch, const Tile& tile) {
    T* values = reinterpret_cast<T*>(numbers.dense_place_of(scratch.task(), tile));
    if (values == nullptr) values = scratch.area<T>(0);
    fill(tile.column, static_cast<int>(tile.columns), values);
    numbers.write(scratch, tile, values);
  });
}

// number_at(first, i) gives element first + i. Only an int converts to a double in vectors.
template <class Formula>
Work count_up(const Operand& out, Formula number_at) {
  using T = decltype(number_at(0, 0));
  return fill_by_tiles<T>(out, [=](int64_t first, int count, T* values) {
    const Formula formula = number_at;  // A copy, which no store can seem to change.
    for (int i = 0; i < count; ++i) values[i] = formula(first, i);
  });
}

enum class End { kExcluded, kIncluded };

uint64_t whole_count(const Range<int64_t>& range, End end) {
  const uint64_t span = distance(range.start, range.end);
  const uint64_t step = distance(0, range.step);
  return end == End::kExcluded ? ceil_div(span, step) : std::min(span / step, UINT64_MAX - 1) + 1;
}

Work count_whole_numbers(const Operand& out, const Range<int64_t>& range) {
  // Small numbers are made in 32 bits, which convert to floats in vectors.
  constexpr uint64_t kSmall = 1 << 30;
  if (bits_of(out.dtype) < 64 && distance(0, range.start) < kSmall &&
      distance(0, range.step) < kSmall / std::max<int64_t>(out.count(), 1)) {
    return count_up(
        out, [start = static_cast<int32_t>(range.start), step = static_cast<int32_t>(range.step)](
                 int64_t from, int i) { return start + step * (static_cast<int32_t>(from) + i); });
  }
  return count_up(out, [range](int64_t from, int i) {
    return static_cast<int64_t>(range.start + range.step * static_cast<uint64_t>(from + i));
  });
}

Work whole_numbers(const Range<int64_t>& range, End end, Output result) {
  range.require_direction();
  const uint64_t count = whole_count(range, end);
  const Operand& out = given_or_list(result, range, count, ACL_INT64);
  require_count(out, range, count, count);
  return count_whole_numbers(out, range);
}

Work stepped_numbers(const Scalar& start, const Scalar& end, const Scalar& step, End kind,
                     Output result) {
  if (fits_int64(start) && fits_int64(end) && fits_int64(step)) {
    return whole_numbers({start, end, step}, kind, result);
  }
  const auto count_of = [kind](auto steps) -> double {
    return kind == End::kExcluded ? std::ceil(steps) : std::floor(steps + 1);
  };
  const Range<double> range(start, end, step);
  range.require_direction();
  const double scale = scale_for(range);
  const double first = range.start / scale;
  const double stride = range.step / scale;
  const double count = count_of((range.end / scale - first) / stride);

  const Range<float> rough(start, end, step);
  const double rough_count = count_of((rough.end - rough.start) / rough.step);
  const Operand& out = given_or_list(result, range, count, ACL_FLOAT);

  // Integers are made from the scalars without their fractions, and some clients count so too.
  const Range<int64_t> whole(start, end, step);
  const bool is_whole = category_of(out.dtype) == Category::kInteger && whole.step != 0;
  if (!is_whole || static_cast<uint64_t>(out.count()) != whole_count(whole, kind)) {
    require_count(out, range, count, rough_count);
  }
  if (is_whole) return count_whole_numbers(out, whole);
  return count_up(out, [=](int64_t from, int i) {
    return (first + stride * (static_cast<double>(from) + i)) * scale;
  });
}

template <class T>
struct Interval {
  Interval(T first, T last, int64_t points) : start(first), end(last), count(points) {
    const auto gaps = static_cast<double>(std::max<int64_t>(points - 1, 1));
    step = std::isinf(std::abs(end - start)) ? end / gaps - start / gaps : (end - start) / gaps;
  }

  // Each half is measured from its own end, so both ends are exact.
  void write(int64_t first, int length, T* points) const {
    const auto measure = [points, gap = step](T origin, double steps, int from, int to) {
      for (int i = from; i < to; ++i) points[i] = origin + gap * (steps + i);
    };
    const auto middle = static_cast<int>(std::clamp<int64_t>(count / 2 - first, 0, length));
    measure(start, static_cast<double>(first), 0, middle);
    measure(end, static_cast<double>(first - (count - 1)), middle, length);
    if (first + length == count) points[length - 1] = end;
    if (first == 0) points[0] = start;
  }

  T start;
  T end;
  T step;
  int64_t count;
};

// `finish` makes an element from its point of the interval.
template <class Finish>
Work spaced_numbers(const Scalar& start, const Scalar& end, int64_t steps, Output result,
                    Finish finish) {
  if (steps < 0) refuse("steps is {}, but must be at least 0", steps);
  const Operand& out = result.given_or(std::array{steps}, ACL_FLOAT);
  if (out.count() != steps) {
    refuse("out has shape {}, but it must have {} elements, as steps says", list_text(out.shape()),
           steps);
  }
  require_room_for_imaginary_part("start", start, out);
  require_room_for_imaginary_part("end", end, out);
  const auto fill = [&]<class T>(const Interval<T>& interval) {
    return fill_by_tiles<T>(out, [=](int64_t first, int count, T* values) {
      if (count > 0) interval.write(first, count, values);
      std::transform(values, values + count, values, finish);
    });
  };
  if (category_of(out.dtype) == Category::kComplex) {
    return fill(Interval(value_of<Complex128>(start), value_of<Complex128>(end), steps));
  }
  const auto bound = [&](const Scalar& given) {
    const auto value = value_of<double>(given);
    return category_of(out.dtype) == Category::kInteger && steps > 1 ? std::trunc(value) : value;
  };
  return fill(Interval(bound(start), bound(end), steps));
}

}  // namespace

Work plan_arange(const Scalar& start, const Scalar& end, const Scalar& step, Output result) {
  return stepped_numbers(start, end, step, End::kExcluded, result);
}

Work plan_range(const Scalar& start, const Scalar& end, const Scalar& step, Output result) {
  return stepped_numbers(start, end, step, End::kIncluded, result);
}

Work plan_linspace(const Scalar& start, const Scalar& end, int64_t steps, Output result) {
  return spaced_numbers(start, end, steps, result, [](auto point) { return point; });
}

Work plan_log_space(const Scalar& start, const Scalar& end, int64_t steps, double base,
                    Output result) {
  return spaced_numbers(start, end, steps, result,
                        [base]<class T>(T point) { return std::pow(T{base}, point); });
}

}  // namespace foothill
