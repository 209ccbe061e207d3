// Checks a convolution's arguments, and derives the shape of its result.
#pragma once

#include "ops/window/windows.h"

namespace foothill {

struct ConvolutionArguments {
  const IntArray& stride;
  const IntArray& padding;
  const IntArray& dilation;
  bool transposed;
  const IntArray& output_padding;
  int64_t groups;
};

struct ConvolutionShape {
  WindowAxes window_axes;
  IntArray output;
};

ConvolutionShape checked_convolution(const Operand& input, const Operand& weight,
                                     const ConvolutionArguments& given);

}  // namespace foothill
