#include "loops/matrix/matrices.h"

#include <utility>

#include "loops/matrix/batches.h"
#include "loops/matrix/product.h"
#include "loops/matrix/shared_type.h"

namespace foothill {
namespace {

Work plan_general_product(ProductOperands operands) {
  auto& [left, right, out, addend] = operands;
  const aclDataType as = computing_type_for({&left, &right, &out, addend ? &*addend : nullptr});
  const int rows = out.rank - 2;
  const int columns = out.rank - 1;
  constexpr int64_t kFewColumns = 4;
  if (out.dims[columns] <= kFewColumns && out.dims[columns] < out.dims[rows]) {
    left = transposed(std::exchange(right, transposed(left)));
    out = transposed(out);
    if (addend) addend = transposed(*addend);
  }
  // Matrices that share their right factor are one taller matrix.
  int64_t height = out.dims[rows];
  int outer = rows;
  while (outer > 0 && stride_of(right, outer - 1) == 0 && out.count() > 0)
    height *= out.dims[--outer];
  const Axes batches = Axes::of(right, (1U << outer) - 1);
  Product product{as, height, Rows::along_last_axes(left, 1, as),
                  std::make_shared<DenseFactor>(right, batches, rows, columns, as),
                  Rows::along_last_axes(out, 1, as)};
  if (addend) product.bias = Rows::along_last_axes(*addend, 1, as);
  return work_of(std::move(product));
}

}  // namespace

Work multiply_matrices(const ProductOperands& operands) {
  if (!is_float_product(operands)) return plan_general_product(operands);
  return plan_float_product(operands, plan_general_product);
}

}  // namespace foothill
