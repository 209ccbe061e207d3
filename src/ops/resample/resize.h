// What the plan functions of all resizing operators share.
#pragma once

#include "opbase/arguments.h"
#include "ops/resample/axis_weights.h"

namespace foothill {

struct ResizeOptions {
  Filter filter;
  bool align_corners = false;
  double scale_h = 0;
  double scale_w = 0;
};

// The same elements with their axes in the order N, C, H, W.
Operand channels_first(Operand images);

// Checks the sizes, and returns the gradient of the input. H and W must be at least 1, and N and C
// at least `least_planes`.
const Operand& checked_gradient(const Operand& grad_out, const IntArray& output_size,
                                const IntArray& input_size, Output grad_input,
                                int64_t least_planes);

// For operands whose shapes have been checked.
Work resize_forward(const ResizeOptions& options, const Operand& self, const Operand& out);
Work resize_backward(const ResizeOptions& options, const Operand& grad_out,
                     const Operand& grad_input);

}  // namespace foothill
