// The values of a Matmul: products are summed in float, or in 32-bit integers, and rounded once.
// matmul.cc checks the arguments first, and decides which parts are computed when.
#pragma once

#include "ascendc/core/cluster.h"
#include "ascendc/language/matmul.h"

namespace foothill::ascendc::product {

using kernel::MatmulOutput;
using kernel::MatmulState;

constexpr int64_t kFractalRows = 16;

// Part of a matrix.
struct Window {
  int64_t row;
  int64_t column;
  int64_t rows;
  int64_t columns;

  Window transposed() const { return {column, row, columns, rows}; }
};

kernel::Place moved_on(kernel::Place place, int64_t elements);

// Computes `window` of C and stores it. A sequential C holds only that window.
void compute(Core& core, const MatmulState& state, const Window& window, const MatmulOutput& c);

// The same in two steps, with the sums held between them as L0C holds them.
void hold(Core& core, const MatmulState& state, const Window& window, bool adds_to_held);
// Null if this Matmul holds none.
const Window* held_window(Core& core, const MatmulState& state);
void store_held(Core& core, const MatmulState& state, const MatmulOutput& c);

}  // namespace foothill::ascendc::product
