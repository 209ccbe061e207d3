// Operators that read or write the slices that an index names.
#include <vector>

#include "loops/axes.h"
#include "loops/complex.h"
#include "loops/elementwise/copy.h"
#include "loops/imaginary_parts.h"
#include "loops/index/combining.h"
#include "loops/index/entries.h"
#include "loops/index/made_operands.h"
#include "loops/scalars.h"
#include "opbase/steps.h"
#include "ops/arithmetic/plans.h"
#include "ops/index/plans.h"
#include "ops/index/updated_copy.h"

namespace foothill {
namespace {

// `self` with the shape of `index` in place of one axis.
std::vector<int64_t> shape_with(const View& self, int axis, std::span<const int64_t> index) {
  std::vector<int64_t> shape(self.shape().begin(), self.shape().end());
  shape.insert(shape.erase(shape.begin() + axis), index.begin(), index.end());
  return shape;
}

void require_list(const Operand& index) {
  if (index.rank > 1) {
    refuse("index has shape {}, but it must have rank 0 or 1", list_text(index.shape()));
  }
}

// The slices of `target` that those of `source` go to.
Selection slices_for(const Operand& target, int64_t dim, const Operand& index,
                     const Operand& source) {
  require_list(index);
  const int axis = axis_of("dim", dim, target);
  const Operand table = with_an_axis(target);
  const Operand list = with_an_axis(index);
  require_shape(with_an_axis(source), shape_with(table, axis, list.shape()),
                text("that of {} with an entry for each index along dim", target.name).c_str());
  require_room_for_imaginary_parts(source, target);
  return slices_along(table, axis, list);
}

Work copy_slices(const Operand& target, int64_t dim, const Operand& index, const Operand& source,
                 Work prepare = {}) {
  return scatter(slices_for(target, dim, index, source), with_an_axis(source), Combine::kReplace,
                 std::move(prepare));
}

Work fill_slices(const Operand& target, int64_t dim, const Operand& index, const Scalar& value,
                 Work prepare = {}) {
  require_list(index);
  const int axis = axis_of("dim", dim, target);
  const Operand table = with_an_axis(target);
  const Operand list = with_an_axis(index);
  Selection slices = slices_along(table, axis, list);
  slices.indices.front().negatives_count_from_end = true;
  Steps steps;
  const Operand values =
      repeated_value(steps, "value", value, table, shape_with(table, axis, list.shape()));
  steps.add(scatter(slices, values, Combine::kReplace, std::move(prepare)));
  return steps.finish();
}

// An array on the host can be checked before the task runs.
Work fill_listed_slices(const Operand& target, int64_t dim, const IntArray& index,
                        const Scalar& value, Work prepare = {}) {
  const int64_t length = with_an_axis(target).dims[axis_of("dim", dim, target)];
  for (int64_t i = 0; i < std::ssize(index); ++i) {
    if (index[i] < -length || index[i] >= length) {
      fail_for_entry("index", i, index[i], -length, length - 1);
    }
  }
  Steps steps;
  const Operand list = computed_index(steps, std::array<int64_t, 1>{std::ssize(index)},
                                      [index](int64_t i) { return index[i]; });
  steps.add(fill_slices(target, dim, list, value, std::move(prepare)));
  return steps.finish();
}

// `alpha` times `source`, in the type that `target` is computed in.
Operand scaled_source(Steps& steps, const Operand& source, const Scalar& alpha,
                      const Operand& target) {
  require_room_for_imaginary_part("alpha", alpha, target);
  const aclDataType dtype = target.dtype == ACL_BOOL ? ACL_BOOL : computing_type(target.dtype);
  const Scalar factor = converted(alpha, dtype);
  if (value_of<Complex128>(factor) == 1.0) return source;
  const Operand scaled = steps.temporary(source.shape(), dtype);
  steps.add(plan_copy(source, scaled));
  steps.add(plan_mul(scaled, factor, scaled));
  return scaled;
}

}  // namespace

Work plan_gather_v2(const Operand& self, int64_t dim, const Operand& index, Output result) {
  const int axis = axis_of("dim", dim, self);
  const Operand table = with_an_axis(self);
  const Operand& out = result.with_shape(shape_with(table, axis, index.shape()), self.dtype,
                                         "that of self with that of index in place of axis dim");
  require_room_for_imaginary_parts(self, out);
  return gather(slices_along(table, axis, index), out);
}

Work plan_index_select(const Operand& self, int64_t dim, const Operand& index, Output result) {
  require_list(index);
  const int axis = axis_of("dim", dim, self);
  const Operand table = with_an_axis(self);
  const Operand list = with_an_axis(index);
  const std::vector<int64_t> shape = shape_with(table, axis, list.shape());
  const bool stays_rank_0 = self.rank == 0 && list.count() == 1;
  const Operand out =
      with_an_axis(result.given_or(stays_rank_0 ? self.shape() : std::span(shape), self.dtype));
  require_shape(out, shape, "that of self with an entry for each index along dim");
  require_room_for_imaginary_parts(self, out);
  return gather(slices_along(table, axis, list), out);
}

Work plan_index_copy(const Operand& self, int64_t dim, const Operand& index, const Operand& source,
                     Output result) {
  return updated_copy(self, result, {index, source}, [&](const Operand& out, const Work& prepare) {
    return copy_slices(out, dim, index, source, prepare);
  });
}

Work plan_inplace_index_copy(const Operand& self_ref, int64_t dim, const Operand& index,
                             const Operand& source) {
  return copy_slices(self_ref, dim, index, source);
}

Work plan_index_add(const Operand& self, int64_t dim, const Operand& index, const Operand& source,
                    const Scalar& alpha, Output result) {
  return updated_copy(self, result, {index, source}, [&](const Operand& out, const Work& prepare) {
    const Selection slices = slices_for(out, dim, index, source);
    Steps steps;
    const Operand terms = scaled_source(steps, with_an_axis(source), alpha, out);
    steps.add(combine_into(slices, terms, Combine::kAdd, prepare));
    return steps.finish();
  });
}

Work plan_index_fill(const Operand& self, int64_t dim, const Operand& index, const Scalar& value,
                     Output result) {
  return updated_copy(self, result, {index}, [&](const Operand& out, const Work& prepare) {
    return fill_slices(out, dim, index, value, prepare);
  });
}

Work plan_inplace_index_fill(const Operand& self_ref, int64_t dim, const Operand& index,
                             const Scalar& value) {
  return fill_slices(self_ref, dim, index, value);
}

Work plan_index_fill_tensor(const Operand& self, int64_t dim, const IntArray& index,
                            const Scalar& value, Output result) {
  return updated_copy(self, result, {}, [&](const Operand& out, const Work& prepare) {
    return fill_listed_slices(out, dim, index, value, prepare);
  });
}

Work plan_inplace_index_fill_tensor(const Operand& self_ref, int64_t dim, const IntArray& index,
                                    const Scalar& value) {
  return fill_listed_slices(self_ref, dim, index, value);
}

}  // namespace foothill
