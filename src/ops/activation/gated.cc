// Gated units: one half of the input, activated, times the other half.
#include "kernels/convert.h"
#include "loops/axes.h"
#include "loops/elementwise/loop.h"
#include "opbase/steps.h"
#include "ops/activation/family.h"
#include "ops/activation/plans.h"

namespace foothill {
namespace {

std::array<Operand, 2> halves_of(const Operand& x, int64_t dim, const Operand& out) {
  const int axis = axis_of("dim", dim, x);
  if (x.rank == 0 || x.dims[axis] % 2 != 0) {
    refuse("x has shape {}, but its axis {} must have an even length", list_text(x.shape()), dim);
  }
  const int64_t half = x.dims[axis] / 2;
  const std::array halves{narrowed(x, axis, 0, half), narrowed(x, axis, half, half)};
  require_shape(out, halves[0].shape(), "that of x with axis dim halved");
  return halves;
}

Work gate(Activation formula, const Operand& activated, const Operand& other, const Operand& out) {
  Pipeline pipeline(bits_of(ACL_FLOAT), 2);
  for (const int input : {0, 1}) convert_input(pipeline, input, other.dtype, ACL_FLOAT);
  pipeline.add(gate_kernel(formula), bits_of(ACL_FLOAT));
  append_conversion(pipeline, ACL_FLOAT, out.dtype);
  return map_elements(pipeline, {&activated, &other}, out);
}

}  // namespace

Work plan_swi_glu(const Operand& x, int64_t dim, const Operand& out) {
  const std::array<Operand, 2> halves = halves_of(x, dim, out);
  return not_in_place(gate(Activation::kSilu, halves[0], halves[1], out));
}

Work plan_ge_glu_v3(const Operand& x, int64_t dim, int64_t approximate, bool activate_left,
                    const Operand& out, const Operand& out_gelu) {
  const Activation gelu = gelu_form(approximate);
  const std::array<Operand, 2> halves = halves_of(x, dim, out);
  require_same_shape(out_gelu, out);
  const Operand& activated = halves[activate_left ? 0 : 1];
  return in_turn({activate(gelu, activated, out_gelu),
                  gate(gelu, activated, halves[activate_left ? 1 : 0], out)});
}

}  // namespace foothill
