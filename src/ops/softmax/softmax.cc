#include "kernels/softmax.h"

#include "loops/axes.h"
#include "loops/float_or_double.h"
#include "ops/softmax/double_lines.h"
#include "ops/softmax/line_loop.h"
#include "ops/softmax/plans.h"

namespace foothill {
namespace {

// One operator's arithmetic, in float32 and in double.
struct Formula {
  LineKernelsFor in_float;
  DoubleLine in_double;
};

Work plan_lines(Formula formula, int axis, std::initializer_list<const Operand*> inputs,
                const Operand& output) {
  if (output.dtype == ACL_DOUBLE || float_or_double(inputs) == ACL_DOUBLE) {
    return map_double_lines(formula.in_double, axis, inputs, output);
  }
  return map_lines(formula.in_float, axis, inputs, output);
}

Work plan_forward(Formula formula, const Operand& self, int64_t dim, Output out) {
  const int axis = axis_of("dim", dim, self);
  return plan_lines(formula, axis, {&self}, out.like(self));
}

Work plan_backward(Formula formula, const Operand& grad_output, const Operand& output, int64_t dim,
                   Output grad_input) {
  require_same_shape(output, grad_output);
  const int axis = axis_of("dim", dim, grad_output);
  return plan_lines(formula, axis, {&grad_output, &output},
                    grad_input.like(grad_output, output.dtype));
}

}  // namespace

Work plan_softmax(const Operand& self, int64_t dim, Output out) {
  return plan_forward({softmax_kernels, softmax_line}, self, dim, out);
}

Work plan_log_softmax(const Operand& self, int64_t dim, Output out) {
  return plan_forward({log_softmax_kernels, log_softmax_line}, self, dim, out);
}

Work plan_softmax_backward(const Operand& grad_output, const Operand& output, int64_t dim,
                           Output grad_input) {
  return plan_backward({softmax_backward_kernels, softmax_backward_line}, grad_output, output, dim,
                       grad_input);
}

Work plan_log_softmax_backward(const Operand& grad_output, const Operand& output, int64_t dim,
                               Output grad_input) {
  return plan_backward({log_softmax_backward_kernels, log_softmax_backward_line}, grad_output,
                       output, dim, grad_input);
}

}  // namespace foothill
