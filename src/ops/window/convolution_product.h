// A convolution as matrix products: for each sample and group, the weights times the windows of
// that group's channels.
#pragma once

#include <optional>

#include "ops/window/windows.h"

namespace foothill {

// Its shapes have been checked.
struct Convolution {
  Operand input;
  Operand weight;
  std::optional<Operand> bias;
  Operand out;
  WindowAxes window_axes;
  int64_t groups;
  bool is_transposed;
  aclDataType computes_in;
};

Work work_of(const Convolution& convolution);

}  // namespace foothill
