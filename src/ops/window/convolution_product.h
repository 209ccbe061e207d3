// A convolution as matrix products: for each group, the weights times the windows of that group's
// channels, in all samples.
#pragma once

#include <optional>

#include "ops/window/windows.h"

namespace foothill {

// The axes of a batch of images, as bits.
constexpr uint32_t kAllButChannels = ~0b10U;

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
