// Running sums, products and extremes along an axis.
#include <cmath>
#include <optional>
#include <vector>

#include "loops/ordered_type.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/totals.h"
#include "loops/rows/tiling.h"
#include "loops/scalars.h"
#include "loops/wrapping.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

template <class T>
struct RunningSum {
  Total<T> total = {};

  T after(T value) {
    total = total + Total<T>::of(value);
    return total.sum();
  }
};

// For terms of a narrower range than DOUBLE, whose sum cannot overflow a double. Four of them are
// summed among themselves first, so that only one addition in four waits for the total.
struct RunningFloatSum {
  double total = 0;

  double after(double value) { return total += value; }

  void after_four(const double* values, double* results) {
    const double one = values[0];
    const double two = one + values[1];
    const double three = two + values[2];
    const double four = three + values[3];
    results[0] = total + one;
    results[1] = total + two;
    results[2] = total + three;
    results[3] = total += four;
  }
};

template <class T>
struct RunningProduct {
  T product = 1;

  T after(T value) { return product = static_cast<T>(wrapping(product) * wrapping(value)); }
};

// The last of equal values wins, and so does the last NaN.
template <class T>
struct RunningExtreme {
  bool seeks_least;
  T best = 0;
  int64_t seen = 0;
  int64_t position = 0;

  T after(T value) {
    if (seen == 0 || std::isnan(value) || (seeks_least ? value <= best : value >= best)) {
      best = value;
      position = seen;
    }
    ++seen;
    return best;
  }
};

// Each line begins with a copy of `start`. With `indices`, they get its `position`.
template <class Running>
Work scan(const Running& start, const Operand& self, int axis, const Operand& out,
          const Operand* indices = nullptr) {
  using T = decltype(Running(start).after({}));
  const Rows from = Rows::along(self, 1U << axis, kDTypeOf<T>);
  const Rows to = Rows::along(out, 1U << axis, kDTypeOf<T>);
  std::optional<Rows> to_indices;
  if (indices) to_indices = Rows::along(*indices, 1U << axis, ACL_INT64);
  const Tiling tiling(from);
  Work work = tiling.map_groups(2, [=](const TileScratch& scratch, int64_t group) {
    // Only rows that are cut into segments have states to carry over.
    std::vector<Running> carried(tiling.segments() > 1 ? tiling.tile(group, 0).rows : 0, start);
    for (int64_t segment = 0; segment < tiling.segments(); ++segment) {
      const Tile tile = tiling.tile(group, segment);
      const T* values = from.read<T>(scratch, tile, 0);
      T* results = reinterpret_cast<T*>(to.dense_place_of(scratch.task(), tile));
      if (results == nullptr) results = scratch.area<T>(0);
      auto* positions = scratch.area<int64_t>(1);
      for (int64_t row = 0; row < tile.rows; ++row) {
        Running running = carried.empty() ? start : carried[row];
        int64_t i = row * tile.columns;
        const int64_t end = i + tile.columns;
        if constexpr (requires { running.after_four(values, results); }) {
          for (; i + 4 <= end; i += 4) running.after_four(values + i, results + i);
        }
#pragma GCC unroll 4
        for (; i < end; ++i) {
          results[i] = running.after(values[i]);
          if constexpr (requires { running.position; }) positions[i] = running.position;
        }
        if (!carried.empty()) carried[row] = running;
      }
      to.write(scratch, tile, results);
      if (to_indices) to_indices->write(scratch, tile, positions);
    }
  });
  work.in_place = true;
  return work;
}

Work running_extremes(bool seeks_least, const Operand& self, int64_t dim, Output values_out,
                      Output indices_out) {
  const int axis = axis_of("dim", dim, self);
  const Operand& values = values_out.like(self);
  const Operand& indices = indices_out.like(self, ACL_INT64);
  require_room_for_positions(indices, with_an_axis(self).dims[axis]);
  return with_ordered_type(self.dtype, [&]<class T>(T /*zero*/) {
    return scan(RunningExtreme<T>{seeks_least}, self, axis, values, &indices);
  });
}

}  // namespace

Work plan_cumsum(const Operand& self, int64_t dim, aclDataType dtype, Output result) {
  const int axis = axis_of("dim", dim, self);
  const Operand& out = result.like(self, dtype);
  require_dtype_of_out(dtype, out);
  const Category category = category_of(dtype);
  if (category == Category::kComplex) return scan(RunningSum<Complex128>(), self, axis, out);
  if (category != Category::kFloat) return scan(RunningSum<int64_t>(), self, axis, out);
  return real_type(self.dtype) == ACL_DOUBLE ? scan(RunningSum<double>(), self, axis, out)
                                             : scan(RunningFloatSum(), self, axis, out);
}

Work plan_cumprod(const Operand& self, const Scalar& dim, aclDataType dtype, Output result) {
  if (const auto number = value_of<double>(dim); number != std::floor(number)) {
    refuse("dim is {}, but must be an integer", number);
  }
  const int axis = axis_of("dim", value_of<int64_t>(as_bound("dim", dim, ACL_INT64)), self);
  const Operand& out = result.like(self, dtype);
  require_dtype_of_out(dtype, out);
  const Category category = category_of(dtype);
  if (category == Category::kComplex) return scan(RunningProduct<Complex128>(), self, axis, out);
  return category == Category::kFloat ? scan(RunningProduct<double>(), self, axis, out)
                                      : scan(RunningProduct<int64_t>(), self, axis, out);
}

Work plan_cummax(const Operand& self, int64_t dim, Output values_out, Output indices_out) {
  return running_extremes(false, self, dim, values_out, indices_out);
}

Work plan_cummin(const Operand& self, int64_t dim, Output values_out, Output indices_out) {
  return running_extremes(true, self, dim, values_out, indices_out);
}

}  // namespace foothill
