// Operators that read or write the slices that an index names.
#include <cstring>
#include <vector>

#include "loops/axes.h"
#include "loops/imaginary_parts.h"
#include "loops/index/selection.h"
#include "loops/scalars.h"
#include "opbase/steps.h"
#include "ops/index/plans.h"
#include "runtime/task.h"

namespace foothill {
namespace {

// `self` with the shape of `index` in place of one axis.
std::vector<int64_t> shape_with(const View& self, int axis, std::span<const int64_t> index) {
  std::vector<int64_t> shape(self.shape().begin(), self.shape().end());
  shape.insert(shape.erase(shape.begin() + axis), index.begin(), index.end());
  return shape;
}

void require_list(const Operand& index) {
  if (index.rank > 1) {
    refuse("index has shape {}, but it must have rank 0 or 1", list_text(index.shape()));
  }
}

void require_within(const IntArray& index, int64_t length) {
  for (size_t i = 0; i < index.size(); ++i) {
    if (index[i] >= -length && index[i] < length) continue;
    throw Error::of_index(
        ACLNN_ERR_PARAM_INVALID,
        text("index[{}] is {}, but must be from {} to {}", i, index[i], -length, length - 1));
  }
}

}  // namespace

Work plan_gather_v2(const Operand& self, int64_t dim, const Operand& index, Output result) {
  const int axis = axis_of("dim", dim, self);
  const Operand table = with_an_axis(self);
  const Operand& out = result.with_shape(shape_with(table, axis, index.shape()), self.dtype,
                                         "that of self with that of index in place of axis dim");
  require_room_for_imaginary_parts(self, out);
  return gather(slices_along(table, axis, index), out);
}

Work plan_index_select(const Operand& self, int64_t dim, const Operand& index, Output result) {
  require_list(index);
  const int axis = axis_of("dim", dim, self);
  const Operand table = with_an_axis(self);
  const Operand list = with_an_axis(index);
  const std::vector<int64_t> shape = shape_with(table, axis, list.shape());
  const bool stays_rank_0 = self.rank == 0 && list.count() == 1;
  const Operand out =
      with_an_axis(result.given_or(stays_rank_0 ? self.shape() : std::span(shape), self.dtype));
  require_shape(out, shape, "that of self with an entry for each index along dim");
  require_room_for_imaginary_parts(self, out);
  return gather(slices_along(table, axis, list), out);
}

Work plan_inplace_index_copy(const Operand& self_ref, int64_t dim, const Operand& index,
                             const Operand& source) {
  require_list(index);
  const int axis = axis_of("dim", dim, self_ref);
  const Operand table = with_an_axis(self_ref);
  const Operand list = with_an_axis(index);
  require_shape(with_an_axis(source), shape_with(table, axis, list.shape()),
                "that of selfRef with an entry for each index along dim");
  require_room_for_imaginary_parts(source, self_ref);
  return scatter(slices_along(table, axis, list), with_an_axis(source), Combine::kReplace);
}

Work plan_inplace_index_fill_tensor(const Operand& self_ref, int64_t dim, const IntArray& index,
                                    const Scalar& value) {
  const int axis = axis_of("dim", dim, self_ref);
  const Operand table = with_an_axis(self_ref);
  require_within(index, table.dims[axis]);
  require_room_for_imaginary_part("value", value, self_ref);
  if (index.empty()) return in_turn({});

  // The index and the value become tensors, and the value is repeated to the shape of the slices.
  Steps steps;
  const Operand list = steps.temporary(std::array<int64_t, 1>{std::ssize(index)}, ACL_INT64);
  Operand values = steps.temporary({}, table.dtype);
  steps.add({.run = [index, element = converted(value, table.dtype), list_slot = list.slot,
                     value_slot = values.slot](const Task& task) {
    std::memcpy(task.data(list_slot), index.data(), index.size() * sizeof(int64_t));
    std::memcpy(task.data(value_slot), element.bytes.data(), bytes_of(element.dtype));
  }});
  values.rank = table.rank;
  values.dims = table.dims;
  values.dims[axis] = list.count();
  Selection slices = slices_along(table, axis, list);
  slices.indices.front().negatives_count_from_end = true;
  steps.add(scatter(slices, values, Combine::kReplace));
  return steps.finish();
}

}  // namespace foothill
