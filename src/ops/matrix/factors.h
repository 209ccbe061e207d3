// The two factors of a product, which may be vectors, matrices or batches, as in torch.matmul.
#pragma once

#include <vector>

#include "opbase/output.h"

namespace foothill {

class Factors {
 public:
  // Fails unless their shapes fit.
  Factors(const Operand& first, const Operand& second);

  // An output of the product's shape.
  const Operand& output(Output result, aclDataType dtype) const {
    return result.with_shape(shape_, dtype, "that of the product");
  }

  // `addend` has the shape of `out`, and may be `out` itself.
  Work multiply_into(const Operand& out, const Operand* addend = nullptr) const;

  // The factors of `count` places along the product's first axis. The first factor is no vector.
  Factors part(int64_t first, int64_t count) const;

  // Whether the product is faster without the addend, by more than adding it afterwards takes.
  bool is_faster_alone(const Operand& out, const Operand& addend) const;

 private:
  Operand as_matrices(Operand result) const;

  // Batches of matrices, with the same batch axes.
  Operand left_;
  Operand right_;
  bool has_rows_;
  bool has_columns_;
  std::vector<int64_t> shape_;
};

}  // namespace foothill
