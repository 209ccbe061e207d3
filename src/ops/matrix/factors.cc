#include "ops/matrix/factors.h"

#include <optional>

#include "loops/matrix/batches.h"
#include "loops/matrix/matrices.h"

namespace foothill {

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
  return multiply_matrices({left_, right_, as_matrices(out),
                            addend ? std::optional(as_matrices(*addend)) : std::nullopt});
}

Factors Factors::part(int64_t first, int64_t count) const {
  Factors part = *this;
  part.left_ = narrowed(left_, 0, first, count);
  if (right_.rank > 2) part.right_ = narrowed(right_, 0, first, count);
  part.shape_[0] = count;
  return part;
}

bool Factors::is_faster_alone(const Operand& out, const Operand& addend) const {
  constexpr int64_t kLeastDepth = 64;
  return addend.slot == out.slot && left_.dims[left_.rank - 1] >= kLeastDepth &&
         is_float_product({left_, right_, as_matrices(out), std::nullopt});
}

}  // namespace foothill
