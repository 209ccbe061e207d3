#include "kernels/softmax.h"

#include "loops/axes.h"
#include "ops/normalise/line_loop.h"
#include "ops/normalise/plans.h"

namespace foothill {
namespace {

Work plan_forward(LineKernelsFor kernels, const Operand& self, int64_t dim, Output out) {
  return map_lines(kernels, axis_of("dim", dim, self), {&self}, out.like(self));
}

Work plan_backward(LineKernelsFor kernels, const Operand& grad_output, const Operand& output,
                   int64_t dim, Output grad_input) {
  require_same_shape(output, grad_output);
  return map_lines(kernels, axis_of("dim", dim, grad_output), {&grad_output, &output},
                   grad_input.like(grad_output, output.dtype));
}

}  // namespace

Work plan_softmax(const Operand& self, int64_t dim, Output out) {
  return plan_forward(softmax_kernels, self, dim, out);
}

Work plan_log_softmax(const Operand& self, int64_t dim, Output out) {
  return plan_forward(log_softmax_kernels, self, dim, out);
}

Work plan_softmax_backward(const Operand& grad_output, const Operand& output, int64_t dim,
                           Output grad_input) {
  return plan_backward(softmax_backward_kernels, grad_output, output, dim, grad_input);
}

Work plan_log_softmax_backward(const Operand& grad_output, const Operand& output, int64_t dim,
                               Output grad_input) {
  return plan_backward(log_softmax_backward_kernels, grad_output, output, dim, grad_input);
}

}  // namespace foothill
