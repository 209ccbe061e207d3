// Operators that give positions by the order of values. NaN is the greatest, and the first of equal
// values comes first.
#include <cmath>
#include <limits>
#include <numeric>

#include "loops/axes.h"
#include "loops/promotion.h"
#include "loops/reduce/reduction.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

template <class T>
bool is_greater(T left, T right) {
  return left > right || (std::isnan(left) && !std::isnan(right));
}

template <class T>
struct FirstGreatest {
  struct State {
    T value;
    int64_t column;
  };
  using In = T;
  using Out = int64_t;

  State reduce(const T* x, int64_t count, int64_t first) const {
    State best{x[0], first};
    for (int64_t i = 1; i < count; ++i) best = merge(best, {x[i], first + i});
    return best;
  }
  State merge(State earlier, State later) const {
    return is_greater(later.value, earlier.value) ? later : earlier;
  }
  Out finish(State best, int64_t /*count*/) const { return best.column; }
};

template <class T>
Work sort_positions(const Operand& self, int axis, bool descending, const Operand& out) {
  const Rows from = Rows::along(self, 1U << axis, kDTypeOf<T>);
  const Rows to = Rows::along(out, 1U << axis, ACL_INT64);
  constexpr double kNanosecondsPerElement = 40;
  return Tiling(from, Tiling::Cut::kWholeRows)
      .costing(kNanosecondsPerElement)
      .map_tiles(2, [=](const TileScratch& scratch, const Tile& tile) {
        const T* values = from.read<T>(scratch, tile, 0);
        auto* positions = scratch.area<int64_t>(1);
        for (int64_t first = 0; first < tile.size(); first += tile.columns) {
          const std::span row(positions + first, tile.columns);
          std::iota(row.begin(), row.end(), 0);
          std::sort(row.begin(), row.end(), [&](int64_t left, int64_t right) {
            const T a = values[first + left];
            const T b = values[first + right];
            return is_greater(a, b) ? descending : is_greater(b, a) ? !descending : left < right;
          });
        }
        to.write(scratch, tile, positions);
      });
}

int checked_axis(const Operand& self, int64_t dim, const Operand& out) {
  const int axis = axis_of("dim", dim, self);
  const int64_t length = with_an_axis(self).dims[axis];
  if (out.dtype == ACL_INT32 && length - 1 > std::numeric_limits<int32_t>::max()) {
    refuse("out has dtype INT32, which cannot hold a position among {}", length);
  }
  return axis;
}

}  // namespace

Work plan_arg_max(const Operand& self, int64_t dim, bool keep_dim, const Operand& out) {
  if (with_an_axis(self).dims[checked_axis(self, dim, out)] == 0) {
    refuse("self has shape {}, but its axis {} must not be empty", list_text(self.shape()), dim);
  }
  const uint32_t axes = reduced_axes(self, {&dim, 1}, keep_dim, out);
  return category_of(self.dtype) == Category::kFloat
             ? reduce_rows(FirstGreatest<double>(), self, axes, out)
             : reduce_rows(FirstGreatest<int64_t>(), self, axes, out);
}

Work plan_argsort(const Operand& self, int64_t dim, bool descending, const Operand& out) {
  require_same_shape(out, self);
  const int axis = checked_axis(self, dim, out);
  return category_of(self.dtype) == Category::kFloat
             ? sort_positions<double>(self, axis, descending, out)
             : sort_positions<int64_t>(self, axis, descending, out);
}

}  // namespace foothill
