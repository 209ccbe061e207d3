// The element-wise part of one time step, which formulas.cc compiles for each SIMD target.
#pragma once

#include <vector>

#include "opbase/arguments.h"

namespace foothill {

enum class Cell { kLstm, kGru };

constexpr int gate_count(Cell cell) { return cell == Cell::kLstm ? 4 : 3; }

// Each tensor has a row for each sequence. The states are h and, for an LSTM, c. What a step keeps
// for its gradient is i, j, f, o and tanh(c) for an LSTM, and r, z, n and hn for a GRU.
struct CellStep {
  // The two products' shares of the gates, side by side in a row. An LSTM's gates are plain sums,
  // so it has all of them in `of_state`, and their gradients only in `of_input`.
  Operand of_input;
  Operand of_state;
  std::vector<Operand> states;  // Before the step.
  std::vector<Operand> kept;
  Input is_active;  // Where it is 0, the sequence has ended, and its states pass through.
};

Work advance_cell(Cell cell, const CellStep& step, const std::vector<Operand>& next_states);

// Writes the gradients of the gates. It takes those of the states back one step, in place, except
// that `direct_h` gets the part of h's that does not go through the product.
Work retrace_cell(Cell cell, const CellStep& step, const Operand& grad_y,
                  const std::vector<Operand>& grad_states, const Operand& direct_h);

// out = left < right ? 1 : 0
Work mark_less(const Operand& left, const Operand& right, const Operand& out);

// out = is_active ? values : 0
Work copy_active(const Operand& values, const Input& is_active, const Operand& out);

}  // namespace foothill
