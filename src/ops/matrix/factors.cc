#include "ops/matrix/factors.h"

#include <optional>
#include <utility>

#include "loops/matrix/batches.h"
#include "loops/matrix/onednn.h"
#include "loops/matrix/product.h"
#include "loops/matrix/shared_type.h"

namespace foothill {
namespace {

// All have the same batch axes.
Work multiply_batches(Operand left, Operand right, Operand out, std::optional<Operand> addend) {
  const aclDataType as = computing_type_for({&left, &right, &out, addend ? &*addend : nullptr});
  const int rows = out.rank - 2;
  const int columns = out.rank - 1;
  if (out.dims[columns] <= kFewRows && out.dims[columns] < out.dims[rows]) {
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
  if (!addend) return preferring_onednn(work_of(std::move(product)), left, right, out);
  product.bias = Rows::along_last_axes(*addend, 1, as);
  return work_of(std::move(product));
}

}  // namespace

Factors::Factors(const Operand& first, const Operand& second)
    : left_(first.rank == 1 ? with_new_axis(first, 0) : first),
      right_(second.rank == 1 ? with_new_axis(second, 1) : second),
      has_rows_(first.rank > 1),
      has_columns_(second.rank > 1) {
  for (const Operand* operand : {&first, &second}) {
    if (operand->rank == 0) refuse("{} has rank 0, but it must have an axis", operand->name);
  }
  const int64_t depth = left_.dims[left_.rank - 1];
  if (right_.dims[right_.rank - 2] != depth) {
    refuse("{} has shape {}, but it must have {} rows, as {} has shape {}", second.name,
           list_text(second.shape()), depth, first.name, list_text(first.shape()));
  }
  broadcast_batches(left_, right_);
  shape_.assign(left_.dims.begin(), left_.dims.begin() + left_.rank - 2);
  if (has_rows_) shape_.push_back(left_.dims[left_.rank - 2]);
  if (has_columns_) shape_.push_back(right_.dims[right_.rank - 1]);
}

Operand Factors::as_matrices(Operand result) const {
  if (!has_rows_) result = with_new_axis(result, left_.rank - 2);
  return has_columns_ ? result : with_new_axis(result, left_.rank - 1);
}

Work Factors::multiply_into(const Operand& out, const Operand* addend) const {
  return multiply_batches(left_, right_, as_matrices(out),
                          addend ? std::optional(as_matrices(*addend)) : std::nullopt);
}

bool Factors::is_faster_alone(const Operand& out) const {
  return suits_onednn(left_, right_, as_matrices(out));
}

}  // namespace foothill
