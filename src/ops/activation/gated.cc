// Gated units: one half of the input, activated, times the other half.
#include "loops/axes.h"
#include "loops/elementwise/copy.h"
#include "loops/float_or_double.h"
#include "opbase/steps.h"
#include "ops/activation/gates.h"
#include "ops/activation/plans.h"
#include "ops/arithmetic/plans.h"
#include "ops/gradient/plans.h"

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

// The gradient of an activation's result, in a temporary that is not rounded to 16 bits.
Operand gate_gradient(Steps& steps, const Operand& gradient, const Operand& other) {
  const aclDataType type = float_or_double({&gradient, &other});
  const Operand product = steps.temporary(other.shape(), type);
  steps.add(plan_copy(gradient, product));
  steps.add(plan_mul(product, other, product));
  return product;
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

Work plan_swi_glu_grad(const Operand& y_grad, const Operand& x, int64_t dim, Output out) {
  const std::array<Operand, 2> halves = halves_of(x, dim);
  require_shape(y_grad, halves[0].shape(), kHalved);
  const std::array<Operand, 2> gradients = halves_of(out.like(x), dim);
  Steps steps;
  steps.add(plan_silu_backward(gate_gradient(steps, y_grad, halves[1]), halves[0], gradients[0]));
  steps.add(map(silu_gate(), {halves[0], y_grad}, {gradients[1]}));
  return steps.finish();
}

Work plan_ge_glu_v3(const Operand& x, int64_t dim, int64_t approximate, bool activate_left,
                    Output out, Output out_gelu) {
  const Formula& gate = gelu_gate(approximate);
  std::array<Operand, 2> halves = halves_of(x, dim, out);
  if (!activate_left) std::swap(halves[0], halves[1]);
  return not_in_place(map(gate, {halves[0], halves[1]}, {out, out_gelu.like(out.given())}));
}

Work plan_ge_glu_v3_backward(const Operand& grad_output, const Operand& self, const Operand& gelu,
                             int64_t dim, int64_t approximate, bool activate_left,
                             Output grad_input) {
  const char* form = is_by_tanh(approximate) ? "tanh" : "none";
  const std::array<Operand, 2> halves = halves_of(self, dim);
  for (const Operand* half : {&grad_output, &gelu})
    require_shape(*half, halves[0].shape(), kHalved);
  const std::array<Operand, 2> gradients = halves_of(grad_input.like(self), dim);
  const size_t gate = activate_left ? 0 : 1;
  Steps steps;
  const Operand of_gelu = gate_gradient(steps, grad_output, halves[1 - gate]);
  steps.add(plan_gelu_backward_v2(of_gelu, halves[gate], form, gradients[gate]));
  steps.add(plan_mul(grad_output, gelu, gradients[1 - gate]));
  return steps.finish();
}

}  // namespace foothill
