#include <algorithm>
#include <vector>

#include "loops/axes.h"
#include "loops/elementwise/copy.h"
#include "loops/imaginary_parts.h"
#include "loops/promotion.h"
#include "opbase/steps.h"
#include "ops/shape/plans.h"

namespace foothill {
namespace {

// PyTorch lets a tensor of shape [0] stand for an empty one of any shape.
bool has_shape(const Operand& part) { return part.rank != 1 || part.dims[0] != 0; }

// UINT64 and a signed integer have no common type, but they may be joined. They give DOUBLE.
aclDataType joined_type(OperandList tensors) {
  constexpr DTypeSet kSigned = {ACL_INT8, ACL_INT16, ACL_INT32, ACL_INT64};
  aclDataType joined = tensors.front().dtype;
  for (const Operand& part : tensors) {
    const bool has_none = (joined == ACL_UINT64 && kSigned.contains(part.dtype)) ||
                          (part.dtype == ACL_UINT64 && kSigned.contains(joined));
    joined = has_none ? ACL_DOUBLE : common_type(joined, part.dtype);
  }
  return joined;
}

// It follows the first tensor that has a shape. The caller checks that the others fit.
View joined_shape(OperandList tensors, int64_t dim) {
  const auto model = std::ranges::find_if(tensors, has_shape);
  if (model == tensors.end()) return tensors.front();
  if (model->rank == 0) {
    refuse("tensors[{}] has rank 0, but it must have an axis to join along",
           model - tensors.begin());
  }
  const int axis = axis_of("dim", dim, *model);
  View joined = *model;
  for (const Operand& part : std::span(model + 1, tensors.end())) {
    if (part.rank == joined.rank &&
        __builtin_add_overflow(joined.dims[axis], part.dims[axis], &joined.dims[axis])) {
      refuse("tensors have lengths along axis {} whose sum overflows", dim);
    }
  }
  return joined;
}

}  // namespace

Work plan_cat(OperandList tensors, int64_t dim, Output result) {
  if (tensors.empty()) refuse("tensors is empty, but must hold a tensor");
  const Operand& out = result.given_or(joined_shape(tensors, dim).shape(), joined_type(tensors));
  if (out.rank == 0) refuse("out has rank 0, but it must have an axis to join along");
  const int axis = axis_of("dim", dim, out);
  std::vector<Work> copies;
  int64_t filled = 0;
  for (const Operand& part : tensors) {
    if (!has_shape(part)) continue;
    View expected = out;
    expected.dims[axis] = part.dims[axis];
    if (!std::ranges::equal(part.shape(), expected.shape()) ||
        part.dims[axis] > out.dims[axis] - filled) {
      refuse("tensors[{}] has shape {}, which does not fit into out, {}, at {} along axis {}",
             &part - tensors.data(), list_text(part.shape()), list_text(out.shape()), filled, dim);
    }
    require_room_for_imaginary_parts(part, out);
    copies.push_back(plan_copy(part, narrowed(out, axis, filled, part.dims[axis])));
    filled += part.dims[axis];
  }
  if (filled != out.dims[axis]) {
    refuse("out has shape {}, but its axis {} must have length {}, the sum of the tensors'",
           list_text(out.shape()), dim, filled);
  }
  return in_turn(std::move(copies));
}

}  // namespace foothill
