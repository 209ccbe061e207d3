// PyTorch's broadcasting. Each function fails for shapes that do not fit.
#pragma once

#include <span>

#include "runtime/plan.h"

namespace foothill {

// `input` with the shape of `output`, and stride 0 on the axes that repeat.
Operand broadcast_to(const Operand& input, const Operand& output);

// A view that has only the shape that the inputs broadcast to.
View broadcast_shape(std::span<const Operand* const> inputs);

// The axes of `terms` along which broadcasting repeats `variable`. It checks nothing.
uint32_t repeated_axes(const View& terms, const View& variable);

}  // namespace foothill
