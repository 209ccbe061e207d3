// The element-wise engine: it applies a formula to tensors and scalars. docs/adding-an-operator.md
// shows how to write one.
#pragma once

#include <array>
#include <initializer_list>
#include <span>

#include "kernels/vector_kernel.h"
#include "opbase/arguments.h"

namespace foothill {

// The most instruction sets of one architecture. Kernels are listed in the order of Simd.
constexpr size_t kMostTargets = 3;

// A formula, compiled for one type.
struct TypedKernel {
  aclDataType type;
  std::span<const aclDataType> outputs;
  std::span<const aclDataType> inputs;
  std::array<FormulaKernel, kMostTargets> by_target;
  bool streams;        // Whether it heeds Blocks::stream.
  double nanoseconds;  // For one element.
  // A formula that is written for vectors has these in place of `by_target`. It may have ones that
  // do the same arithmetic on tensors that are all FLOAT16, or all BF16.
  using VectorKernels = std::array<VectorKernel, kMostTargets>;
  VectorKernels on_float = {};
  VectorKernels on_float16 = {};
  VectorKernels on_bfloat16 = {};
};

// A formula with its types erased. formula_kernels.h makes one from a C++ type.
struct Formula {
  std::span<const TypedKernel> kernels;
  int attributes;
  bool compares;
};

// The inputs are broadcast and promoted as in PyTorch, and each result is converted to its output's
// dtype, which must not be of a lower category. Floats are rounded once. It works in place.
Work map(const Formula& formula, std::initializer_list<Input> inputs,
         std::initializer_list<Output> outputs);

}  // namespace foothill
