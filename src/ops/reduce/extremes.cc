// The greatest and the least elements, and their positions. NaN beats every number in both
// directions, and the first of equal values beats the others.
#include "loops/reduce/reduced_shape.h"
#include "loops/rows/rows.h"
#include "opbase/steps.h"
#include "ops/reduce/best_elements.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

Work end_values(Best end, const Operand& self, uint32_t axes, bool keep_dim, Output result) {
  require_nonempty_axes(self, axes);
  return best_values(end, self, axes, reduced_output(result, self, axes, keep_dim, self.dtype));
}

Work both_ends(const Operand& self, uint32_t axes, bool keep_dim, Output least, Output greatest) {
  return in_turn({end_values(Best::kLeast, self, axes, keep_dim, least),
                  end_values(Best::kGreatest, self, axes, keep_dim, greatest)});
}

// The caller may want no `values`.
Work end_positions(Best end, const Operand& self, int64_t dim, bool keep_dim, Output values,
                   Output indices) {
  const uint32_t axes = nonempty_axis(self, dim);
  const Operand& positions = reduced_output(indices, self, axes, keep_dim, ACL_INT64);
  require_room_for_positions(positions, Axes::of(self, axes).count());
  const Operand* out = values ? &reduced_output(values, self, axes, keep_dim, self.dtype) : nullptr;
  return best_positions(end, self, axes, positions, out);
}

}  // namespace

Work plan_max(const Operand& self, Output out) {
  return end_values(Best::kGreatest, self, Axes::kAll, false, out);
}

Work plan_min(const Operand& self, Output out) {
  return end_values(Best::kLeast, self, Axes::kAll, false, out);
}

Work plan_amax(const Operand& self, const IntArray& dims, bool keep_dim, Output out) {
  return end_values(Best::kGreatest, self, reduced_axes(self, dims), keep_dim, out);
}

Work plan_amin(const Operand& self, const IntArray& dims, bool keep_dim, Output out) {
  return end_values(Best::kLeast, self, reduced_axes(self, dims), keep_dim, out);
}

Work plan_aminmax(const Operand& self, const IntArray& dims, bool keep_dim, Output min_out,
                  Output max_out) {
  return both_ends(self, reduced_axes(self, dims), keep_dim, min_out, max_out);
}

Work plan_aminmax_dim(const Operand& self, int64_t dim, bool keep_dim, Output min_out,
                      Output max_out) {
  return both_ends(self, nonempty_axis(self, dim), keep_dim, min_out, max_out);
}

Work plan_aminmax_all(const Operand& self, Output min_out, Output max_out) {
  return both_ends(self, Axes::kAll, false, min_out, max_out);
}

Work plan_max_dim(const Operand& self, int64_t dim, bool keep_dim, Output out, Output indices) {
  return end_positions(Best::kGreatest, self, dim, keep_dim, out, indices);
}

Work plan_min_dim(const Operand& self, int64_t dim, bool keep_dim, Output out, Output indices) {
  return end_positions(Best::kLeast, self, dim, keep_dim, out, indices);
}

Work plan_arg_max(const Operand& self, int64_t dim, bool keep_dim, Output out) {
  return end_positions(Best::kGreatest, self, dim, keep_dim, {}, out);
}

Work plan_arg_min(const Operand& self, int64_t dim, bool keep_dim, Output out) {
  return end_positions(Best::kLeast, self, dim, keep_dim, {}, out);
}

}  // namespace foothill
