// Gated units: one half of the input, activated, times the other half.
#include "loops/axes.h"
#include "opbase/steps.h"
#include "ops/activation/gates.h"
#include "ops/activation/plans.h"

namespace foothill {
namespace {

std::array<Operand, 2> halves_of(const Operand& x, int64_t dim, Output out) {
  const int axis = axis_of("dim", dim, x);
  if (x.rank == 0 || x.dims[axis] % 2 != 0) {
    refuse("x has shape {}, but its axis {} must have an even length", list_text(x.shape()), dim);
  }
  const int64_t half = x.dims[axis] / 2;
  const std::array halves{narrowed(x, axis, 0, half), narrowed(x, axis, half, half)};
  out.with_shape(halves[0].shape(), x.dtype, "that of x with axis dim halved");
  return halves;
}

}  // namespace

Work plan_swi_glu(const Operand& x, int64_t dim, Output out) {
  const std::array<Operand, 2> halves = halves_of(x, dim, out);
  return not_in_place(map(silu_gate(), {halves[0], halves[1]}, {out}));
}

Work plan_ge_glu_v3(const Operand& x, int64_t dim, int64_t approximate, bool activate_left,
                    Output out, Output out_gelu) {
  const Formula& gate = gelu_gate(approximate);
  std::array<Operand, 2> halves = halves_of(x, dim, out);
  if (!activate_left) std::swap(halves[0], halves[1]);
  return not_in_place(map(gate, {halves[0], halves[1]}, {out, out_gelu.like(out.given())}));
}

}  // namespace foothill
