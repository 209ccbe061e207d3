// The product of a few rows with a quantised weight, as in generating tokens. Its time goes to
// reading the codes, so they are multiplied where they lie.
#pragma once

#include <functional>
#include <optional>

#include "loops/rows/rows.h"

namespace foothill {

// The Rows are read and written as FLOAT.
struct QuantisedRows {
  Rows x;
  // Each column's codes are adjacent, and start at a whole byte.
  Operand weight;
  int64_t group;
  Operand scale;  // It has a row for each group.
  std::optional<Rows> bias;
  Rows out;
};

// Whether work_of can take that many rows, and a weight with such groups.
bool suits_quantised_rows(int64_t rows, const Operand& weight, int64_t group);

// `carefully` plans the same product for any values. It is used if a result is not finite.
Work work_of(QuantisedRows product, std::function<Work()> carefully);

}  // namespace foothill
