// Sums, means and running sums.
#include "loops/reduce/sums.h"

#include <vector>

#include "loops/elementwise/copy.h"
#include "loops/promotion.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/totals.h"
#include "loops/rows/tiling.h"
#include "opbase/steps.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

// Terms that cancel as numbers do not as truth values, so they are converted before they are added.
Work sum_of_truths(const Operand& self, uint32_t axes, const Operand& out) {
  Steps steps;
  const Operand truths = steps.temporary(self.shape(), ACL_BOOL);
  steps.add(plan_copy(self, truths));
  steps.add(sum_along(truths, axes, out));
  return steps.finish();
}

// For terms of a narrower range than DOUBLE, whose sum cannot overflow a double.
struct PlainTotal {
  double value = 0;

  static PlainTotal of(double term) { return {term}; }
  PlainTotal operator+(PlainTotal other) const { return {value + other.value}; }
  double sum() const { return value; }
};

template <class T, class Running = Total<T>>
Work running_sums(const Operand& self, int axis, const Operand& out) {
  const Rows from = Rows::along(self, 1U << axis, kDTypeOf<T>);
  const Rows to = Rows::along(out, 1U << axis, kDTypeOf<T>);
  const Tiling tiling(from);
  Work work = tiling.map_groups(1, [=](const TileScratch& scratch, int64_t group) {
    // Only rows that are cut into segments have totals to carry over.
    std::vector<Running> carried(tiling.segments() > 1 ? tiling.tile(group, 0).rows : 0);
    for (int64_t segment = 0; segment < tiling.segments(); ++segment) {
      const Tile tile = tiling.tile(group, segment);
      const T* values = from.read<T>(scratch, tile, 0);
      T* sums = scratch.area<T>(0);
      for (int64_t row = 0; row < tile.rows; ++row) {
        Running total = carried.empty() ? Running() : carried[row];
        for (int64_t i = row * tile.columns; i < (row + 1) * tile.columns; ++i) {
          total = total + Running::of(values[i]);
          sums[i] = total.sum();
        }
        if (!carried.empty()) carried[row] = total;
      }
      to.write(scratch, tile, sums);
    }
  });
  work.in_place = true;
  return work;
}

}  // namespace

Work plan_reduce_sum(const Operand& self, const IntArray& dims, bool keep_dims, aclDataType dtype,
                     Output result) {
  const uint32_t axes = reduced_axes(self, dims);
  const Operand& out = reduced_output(result, self, axes, keep_dims, dtype);
  require_dtype_of_out(dtype, out);
  return dtype == ACL_BOOL ? sum_of_truths(self, axes, out) : sum_along(self, axes, out);
}

Work plan_mean(const Operand& self, const IntArray& dims, bool keep_dim, aclDataType dtype,
               Output result) {
  const uint32_t axes = reduced_axes(self, dims);
  const Operand& out = reduced_output(result, self, axes, keep_dim, dtype);
  require_dtype_of_out(dtype, out);
  return mean_along(self, axes, out);
}

Work plan_cumsum(const Operand& self, int64_t dim, aclDataType dtype, Output result) {
  const int axis = axis_of("dim", dim, self);
  const Operand& out = result.like(self, dtype);
  require_dtype_of_out(dtype, out);
  const Category category = category_of(dtype);
  if (category == Category::kComplex) return running_sums<Complex128>(self, axis, out);
  if (category != Category::kFloat) return running_sums<int64_t>(self, axis, out);
  return real_type(self.dtype) == ACL_DOUBLE ? running_sums<double>(self, axis, out)
                                             : running_sums<double, PlainTotal>(self, axis, out);
}

}  // namespace foothill
