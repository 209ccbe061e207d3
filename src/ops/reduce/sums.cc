// Sums, means and norms. Floats are summed as doubles, and integers wrap in 64 bits.
#include <cmath>
#include <limits>

#include "kernels/row_math.h"
#include "loops/axes.h"
#include "loops/promotion.h"
#include "loops/reduce/reduction.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

// What sums of T are kept in.
template <class T>
using Total = std::conditional_t<std::is_integral_v<T>, uint64_t, double>;

template <class T>
struct Sum {
  using In = T;
  using State = Total<T>;
  using Out = std::conditional_t<std::is_integral_v<T>, int64_t, double>;

  bool is_mean = false;

  State reduce(const T* x, int64_t count, int64_t /*first*/) const {
    if constexpr (std::is_same_v<T, float>) return row_math().sum(x, count);
    State total = 0;
    for (int64_t i = 0; i < count; ++i) total += x[i];
    return total;
  }
  State merge(State earlier, State later) const { return earlier + later; }
  Out finish(State total, int64_t count) const {
    return static_cast<Out>(is_mean ? total / static_cast<State>(count) : total);
  }
};

template <class T>
struct Norm {
  using In = T;
  using State = double;
  using Out = double;

  double p;

  State reduce(const T* x, int64_t count, int64_t /*first*/) const {
    if constexpr (std::is_same_v<T, float>) {
      if (p == 2) return row_math().sum_of_squares(x, count, 0);
      if (p == 1) return row_math().sum_of_magnitudes(x, count);
    }
    State total = std::isinf(p) && p < 0 ? -p : 0;
    for (int64_t i = 0; i < count; ++i) total = merge(total, term(std::abs(x[i])));
    return total;
  }
  double term(double magnitude) const {
    if (p == 0) return magnitude != 0 ? 1 : 0;
    return std::isinf(p) ? magnitude : std::pow(magnitude, p);
  }
  State merge(State earlier, State later) const {
    if (!std::isinf(p) || std::isnan(earlier) || std::isnan(later)) return earlier + later;
    return p > 0 ? std::max(earlier, later) : std::min(earlier, later);
  }
  Out finish(State total, int64_t /*count*/) const {
    if (p == 2) return std::sqrt(total);
    return p == 0 || std::isinf(p) ? total : std::pow(total, 1 / p);
  }
};

void require_dtype_of_out(aclDataType dtype, const Operand& out) {
  if (dtype != out.dtype) {
    refuse("dtype is {}, but it must be {}, that of out", name_of(dtype), name_of(out.dtype));
  }
}

// PyTorch converts the input to the result's type first. Here only its fraction is dropped.
aclDataType type_to_sum(const Operand& self, const Operand& out) {
  if (category_of(out.dtype) != Category::kFloat) return ACL_INT64;
  return computing_type(self.dtype) == ACL_FLOAT ? ACL_FLOAT : ACL_DOUBLE;
}

Work sum_or_mean(bool is_mean, const Operand& self, const IntArray& dims, bool keep_dims,
                 aclDataType dtype, const Operand& out) {
  require_dtype_of_out(dtype, out);
  const uint32_t axes = reduced_axes(self, dims, keep_dims, out);
  const aclDataType as = type_to_sum(self, out);
  if (as == ACL_INT64) return reduce_rows(Sum<int64_t>(), self, axes, out);
  return as == ACL_FLOAT ? reduce_rows(Sum<float>{is_mean}, self, axes, out)
                         : reduce_rows(Sum<double>{is_mean}, self, axes, out);
}

template <class T>
Work running_sums(const Operand& self, int axis, const Operand& out) {
  const Rows from = Rows::along(self, 1U << axis, kDTypeOf<T>);
  const Rows to = Rows::along(out, 1U << axis, kDTypeOf<T>);
  const Tiling tiling(from);
  Work work = tiling.map_groups(2, [=](const TileScratch& scratch, int64_t group) {
    auto* totals = scratch.area<Total<T>>(1);
    std::fill_n(totals, tiling.tile(group, 0).rows, 0);
    for (int64_t segment = 0; segment < tiling.segments(); ++segment) {
      const Tile tile = tiling.tile(group, segment);
      const T* values = from.read<T>(scratch, tile, 0);
      T* sums = scratch.area<T>(0);
      for (int64_t row = 0; row < tile.rows; ++row) {
        Total<T> total = totals[row];
        for (int64_t i = row * tile.columns; i < (row + 1) * tile.columns; ++i) {
          sums[i] = static_cast<T>(total += values[i]);
        }
        totals[row] = total;
      }
      to.write(scratch, tile, sums);
    }
  });
  work.in_place = true;
  return work;
}

}  // namespace

Work plan_reduce_sum(const Operand& self, const IntArray& dims, bool keep_dims, aclDataType dtype,
                     const Operand& out) {
  return sum_or_mean(false, self, dims, keep_dims, dtype, out);
}

Work plan_mean(const Operand& self, const IntArray& dims, bool keep_dim, aclDataType dtype,
               const Operand& out) {
  return sum_or_mean(true, self, dims, keep_dim, dtype, out);
}

Work plan_norm(const Operand& self, const Scalar& p, const IntArray& dims, bool keep_dim,
               const Operand& out) {
  const auto power = value_of<double>(p);
  if (std::isnan(power)) refuse("p is nan, but must be a number");
  const uint32_t axes = reduced_axes(self, dims, keep_dim, out);
  if (self.count() == 0 && out.count() > 0 && (power < 0 || std::isinf(power))) {
    refuse("p is {}, and that norm of no elements has no value", power);
  }
  return self.dtype == ACL_DOUBLE ? reduce_rows(Norm<double>{power}, self, axes, out)
                                  : reduce_rows(Norm<float>{power}, self, axes, out);
}

Work plan_cumsum(const Operand& self, int64_t dim, aclDataType dtype, const Operand& out) {
  require_dtype_of_out(dtype, out);
  require_same_shape(out, self);
  const int axis = axis_of("dim", dim, self);
  return type_to_sum(self, out) == ACL_INT64 ? running_sums<int64_t>(self, axis, out)
                                             : running_sums<double>(self, axis, out);
}

}  // namespace foothill
