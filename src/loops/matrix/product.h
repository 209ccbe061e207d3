// The loop of every matrix product: blocks, threads, the bias and the rounding of the result.
#pragma once

#include <memory>
#include <optional>

#include "loops/matrix/factor.h"

namespace foothill {

// out = left * right + bias, for each of a batch. The Rows are of FLOAT, and number the rows of
// one matrix after another.
struct Product {
  int64_t rows;  // Of one matrix.
  Rows left;
  std::shared_ptr<const Factor> right;
  Rows out;
  std::optional<Rows> bias = {};
};

Work work_of(Product product);

// Every mode allows what Foothill does, which is to compute in float32.
void check_cube_math_type(int64_t cube_math_type);

}  // namespace foothill
