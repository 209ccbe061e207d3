// Functions of one float32, with attributes a, b and c. docs/operators/activations.md gives their
// formulas and accuracy.
#pragma once

#include "kernels/row.h"

namespace foothill {

enum class Activation {
  kSqrt,
  kLog,
  kExp,
  kSin,
  kCos,
  kTanh,
  kSigmoid,
  kSilu,
  kHardsigmoid,
  kHardswish,
  kGeluByTanh,
  kGeluByErf,
  kLeakyRelu,  // a: the slope
  kElu,        // a: alpha, b: the scale, c: the input's scale
  kSoftplus,   // a: beta, b: the threshold
};

RowKernel activation_kernel(Activation formula);

// The same times a second input, for SiLU and the two GELUs.
RowKernel gate_kernel(Activation formula);

}  // namespace foothill
