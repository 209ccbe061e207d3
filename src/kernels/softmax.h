#pragma once

#include "kernels/line_tile.h"

namespace foothill {

// A line that holds NaN or +inf, or nothing but -inf, gives NaN throughout.
LineKernels softmax_kernels(aclDataType dtype);
LineKernels log_softmax_kernels(aclDataType dtype);

// Inputs are the gradient of the forward result, and that result.
LineKernels softmax_backward_kernels(aclDataType dtype);
LineKernels log_softmax_backward_kernels(aclDataType dtype);

// out = exp(x - shift). For floats, that difference must be at most 64.
void shifted_exponentials(const float* x, float shift, float* out, int64_t count);
void shifted_exponentials(const double* x, double shift, double* out, int64_t count);

}  // namespace foothill
