// Operators that give positions by the order of values. NaN is the greatest, and the first of equal
// values comes first.
#include <cmath>
#include <limits>
#include <numeric>

#include "loops/axes.h"
#include "loops/promotion.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/reduction.h"
#include "loops/rows/tiling.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

template <class T>
bool is_greater(T left, T right) {
  return !(left <= right) && !std::isnan(right);
}

template <class T>
struct FirstGreatest {
  struct State {
    T value;
    int64_t position;
  };
  using In = std::tuple<T>;
  using Out = std::tuple<int64_t>;

  // If nothing is greater than this, all are equal and the first is the answer.
  State identity() const {
    using Limits = std::numeric_limits<T>;
    return {Limits::has_infinity ? -Limits::infinity() : Limits::lowest(), 0};
  }
  State of(int64_t position, T value) const { return {value, position}; }
  State merge(State earlier, State later) const {
    if (is_greater(later.value, earlier.value)) [[unlikely]]
      return later;
    return earlier;
  }
  Out finish(State best, int64_t /*count*/) const { return best.position; }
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

void require_room_for_positions(const Operand& out, int64_t length) {
  if (out.dtype == ACL_INT32 && length - 1 > std::numeric_limits<int32_t>::max()) {
    refuse("out has dtype INT32, which cannot hold a position among {}", length);
  }
}

}  // namespace

Work plan_arg_max(const Operand& self, int64_t dim, bool keep_dim, Output result) {
  const int axis = axis_of("dim", dim, self);
  const int64_t length = with_an_axis(self).dims[axis];
  if (length == 0) {
    refuse("self has shape {}, but its axis {} must not be empty", list_text(self.shape()), dim);
  }
  const uint32_t axes = 1U << axis;
  const Operand& out = reduced_output(result, self, axes, keep_dim, ACL_INT64);
  require_room_for_positions(out, length);
  const aclDataType compared = computing_type(self.dtype);
  if (compared == ACL_INT64) return reduce(FirstGreatest<int64_t>(), {self}, axes, {out});
  return compared == ACL_FLOAT ? reduce(FirstGreatest<float>(), {self}, axes, {out})
                               : reduce(FirstGreatest<double>(), {self}, axes, {out});
}

Work plan_argsort(const Operand& self, int64_t dim, bool descending, Output result) {
  const int axis = axis_of("dim", dim, self);
  const Operand& out = result.like(self, ACL_INT64);
  require_room_for_positions(out, with_an_axis(self).dims[axis]);
  if (self.dtype == ACL_UINT64) return sort_positions<uint64_t>(self, axis, descending, out);
  return category_of(self.dtype) == Category::kFloat
             ? sort_positions<double>(self, axis, descending, out)
             : sort_positions<int64_t>(self, axis, descending, out);
}

}  // namespace foothill
