// Softmax and its partners in double: plain loops, over whole lines.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "runtime/plan.h"

namespace foothill {

// Maps one line of at least one element. A forward function has only the first input, and a
// gradient takes the forward result's gradient and then that result. `out` is no input.
using DoubleLine = void (*)(const double* first, const double* second, double* out, int64_t count);

void softmax_line(const double* x, const double* unused, double* out, int64_t count);
void log_softmax_line(const double* x, const double* unused, double* out, int64_t count);
void softmax_backward_line(const double* gradient, const double* y, double* out, int64_t count);
void log_softmax_backward_line(const double* gradient, const double* y, double* out, int64_t count);

// As map_lines, but each operand may also be DOUBLE.
Work map_double_lines(DoubleLine map, int axis, std::initializer_list<const Operand*> inputs,
                      const Operand& output);

}  // namespace foothill
