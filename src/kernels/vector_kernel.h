// The kernels of formulas that are written for vectors. Unlike a FormulaKernel, such a kernel does
// several rows at once, and their ragged ends too.
#pragma once

#include "kernels/row.h"

namespace foothill {

// Two of the widest vectors of FLOAT.
constexpr size_t kShortestVectorRow = 32;

struct VectorRows {
  // The outputs, and then the inputs. An output may be exactly an input. An input with no bits is
  // a single FLOAT for each row, and each attribute must be such an input.
  const Cursor* operands;
  size_t count;  // At least kShortestVectorRow.
  size_t rows;
  bool stream;  // As in Blocks. The rows are then whole blocks.
  // A bit for each operand whose single elements have the kernel's 16-bit type instead.
  uint32_t narrow;
};

using VectorKernel = void (*)(const VectorRows&);

}  // namespace foothill
