#include "kernels/softmax.h"

#include "loops/axes.h"
#include "ops/normalise/line_loop.h"
#include "ops/plans.h"

namespace foothill {
namespace {

Work plan_forward(LineKernelsFor kernels, const Operand& self, int64_t dim, const Operand& out) {
  require_same_shape(out, self);
  return map_lines(kernels, axis_of("dim", dim, self), {&self}, out);
}

Work plan_backward(LineKernelsFor kernels, const Operand& grad_output, const Operand& output,
                   int64_t dim, const Operand& grad_input) {
  require_same_shape(output, grad_output);
  require_same_shape(grad_input, grad_output);
  return map_lines(kernels, axis_of("dim", dim, grad_output), {&grad_output, &output}, grad_input);
}

}  // namespace

Work plan_softmax(const Rules& /*rules*/, const Operand& self, int64_t dim, const Operand& out) {
  return plan_forward(softmax_kernels, self, dim, out);
}

Work plan_log_softmax(const Rules& /*rules*/, const Operand& self, int64_t dim,
                      const Operand& out) {
  return plan_forward(log_softmax_kernels, self, dim, out);
}

Work plan_softmax_backward(const Rules& /*rules*/, const Operand& grad_output,
                           const Operand& output, int64_t dim, const Operand& grad_input) {
  return plan_backward(softmax_backward_kernels, grad_output, output, dim, grad_input);
}

Work plan_log_softmax_backward(const Rules& /*rules*/, const Operand& grad_output,
                               const Operand& output, int64_t dim, const Operand& grad_input) {
  return plan_backward(log_softmax_backward_kernels, grad_output, output, dim, grad_input);
}

}  // namespace foothill
