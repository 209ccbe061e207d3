// The loop of the general matrix product: blocks, threads, the bias and the rounding of the result.
#pragma once

#include <memory>
#include <optional>

#include "loops/matrix/factor.h"

namespace foothill {

// out = left * right + bias, for each of a batch. The Rows number the rows of one matrix after
// another.
struct Product {
  // The type of every tile, from computing_type_for. No operand has wider elements.
  aclDataType computes_in;
  int64_t rows;  // Of one matrix.
  Rows left;
  std::shared_ptr<const Factor> right;
  Rows out;
  std::optional<Rows> bias = {};
};

Work work_of(Product product);

// The modes say how much precision a device may give up. Foothill gives up none, which all allow.
void check_cube_math_type(int64_t cube_math_type);

}  // namespace foothill
