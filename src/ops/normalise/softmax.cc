#include "kernels/softmax.h"

#include <algorithm>

#include "ops/normalise/line_loop.h"
#include "ops/plans.h"

namespace foothill {
namespace {

// A tensor of rank 0 counts as having one axis.
int axis_of(int64_t dim, const Operand& operand) {
  const int rank = std::max(operand.rank, 1);
  if (dim < -rank || dim >= rank) {
    throw Error::of_index(ACLNN_ERR_PARAM_INVALID,
                          text("dim is {}, but must be from {} to {}, as {} has shape {}", dim,
                               -rank, rank - 1, operand.name, list_text(operand.shape())));
  }
  return static_cast<int>(dim < 0 ? dim + rank : dim);
}

Work plan_forward(LineKernelsFor kernels, const Operand& self, int64_t dim, const Operand& out) {
  require_same_shape(out, self);
  return map_lines(kernels, axis_of(dim, self), {&self}, out);
}

Work plan_backward(LineKernelsFor kernels, const Operand& grad_output, const Operand& output,
                   int64_t dim, const Operand& grad_input) {
  require_same_shape(output, grad_output);
  require_same_shape(grad_input, grad_output);
  return map_lines(kernels, axis_of(dim, grad_output), {&grad_output, &output}, grad_input);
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
