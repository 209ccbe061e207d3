// Operators that read or write only a diagonal.
#include <algorithm>

#include "loops/axes.h"
#include "loops/elementwise/fill.h"
#include "loops/imaginary_parts.h"
#include "loops/reduce/sums.h"
#include "opbase/steps.h"
#include "ops/shape/plans.h"

namespace foothill {
namespace {

// The elements whose places along all axes are equal. The tensor has an axis.
Operand diagonal_of(const Operand& tensor) {
  Operand diagonal = tensor;
  diagonal.rank = 1;
  diagonal.dims[0] = std::ranges::min(tensor.shape());
  diagonal.strides[0] = 0;
  for (int axis = 0; axis < tensor.rank; ++axis) diagonal.strides[0] += stride_of(tensor, axis);
  return diagonal;
}

// Tells the observers that `work` uses `part` of an indexed operand.
Work announcing(Work work, const Operand& part, Usage use) {
  Work announcement{.run = [=](const Task& task) {
    if (!any_observer() || part.count() == 0) return;
    part.for_each_run([&](ByteRange run) { task.announce(part.slot, run, use); });
  }};
  return in_turn({std::move(work), std::move(announcement)});
}

}  // namespace

Work plan_eye(int64_t n, int64_t m, Output result) {
  const Operand& out = result.with_shape(std::array{n, m}, ACL_FLOAT, "[n, m]");
  return in_turn({fill_with(out, Scalar{out.dtype}), fill_with(diagonal_of(out), scalar_of(1.0F))});
}

Work plan_inplace_fill_diagonal(const Operand& self_ref, const Scalar& fill_value, bool wrap) {
  const std::span shape = self_ref.shape();
  if (self_ref.rank < 2 ||
      (self_ref.rank > 2 && std::ranges::min(shape) != std::ranges::max(shape))) {
    refuse("selfRef has shape {}, but it must be a matrix, or have more axes of one length",
           list_text(shape));
  }
  require_room_for_imaginary_part("fillValue", fill_value, self_ref);
  const auto fill = [&](const Operand& part) {
    return announcing(fill_with(part, fill_value), part, Usage::kWrite);
  };
  if (!wrap || shape[0] <= shape[1] || self_ref.count() == 0) return fill(diagonal_of(self_ref));

  // In a tall matrix the diagonal starts again after each square and one more row.
  const int64_t period = shape[1] + 1;
  const int64_t periods = shape[0] / period;
  Operand whole = with_new_axis(diagonal_of(self_ref), 0);
  whole.dims[0] = periods;
  whole.strides[0] = stride_of(self_ref, 0) * period;
  const Operand rest = narrowed(self_ref, 0, periods * period, shape[0] % period);
  return in_turn({fill(whole), fill(diagonal_of(rest))});
}

Work plan_trace(const Operand& self, Output result) {
  require_rank(self, 2, "a matrix");
  const bool is_whole = category_of(self.dtype) < Category::kFloat;
  const Operand& out = result.with_shape({}, is_whole ? ACL_INT64 : self.dtype, "that of a number");
  require_room_for_imaginary_parts(self, out);
  const Operand diagonal = diagonal_of(self);
  return announcing(sum_along(diagonal, Axes::kAll, out), diagonal, Usage::kRead);
}

}  // namespace foothill
