// Gated units: one half of the input, activated, times the other half.
#include "loops/axes.h"
#include "opbase/steps.h"
#include "ops/activation/gates.h"
#include "ops/activation/plans.h"

namespace foothill {
namespace {

std::array<Operand, 2> halves_of(const Operand& x, int64_t dim) {
  const int axis = axis_of("dim", dim, x);
  if (x.rank == 0 || x.dims[axis] % 2 != 0) {
    refuse("{} has shape {}, but its axis {} must have an even length", x.name,
           list_text(x.shape()), dim);
  }
  const int64_t half = x.dims[axis] / 2;
  return {narrowed(x, axis, 0, half), narrowed(x, axis, half, half)};
}

constexpr const char* kHalved = "that of the input with axis dim halved";

std::array<Operand, 2> halves_of(const Operand& x, int64_t dim, Output out) {
  const std::array<Operand, 2> halves = halves_of(x, dim);
  out.with_shape(halves[0].shape(), x.dtype, kHalved);
  return halves;
}

}  // namespace

Work plan_glu(const Operand& self, int64_t dim, Output out) {
  const std::array<Operand, 2> halves = halves_of(self, dim, out);
  return not_in_place(map(sigmoid_gate(), {halves[1], halves[0]}, {out}));
}

Work plan_glu_backward(const Operand& grad_output, const Operand& self, int64_t dim,
                       Output grad_input) {
  const std::array<Operand, 2> halves = halves_of(self, dim);
  require_shape(grad_output, halves[0].shape(), kHalved);
  const std::array<Operand, 2> gradients = halves_of(grad_input.like(self), dim);
  return not_in_place(map(sigmoid_gate_backward(), {grad_output, halves[1], halves[0]},
                          {gradients[1], gradients[0]}));
}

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
