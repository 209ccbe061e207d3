// Joining tensors, and splitting one.
#include <algorithm>
#include <vector>

#include "base/arithmetic.h"
#include "loops/axes.h"
#include "loops/elementwise/copy.h"
#include "loops/elementwise/fill.h"
#include "loops/imaginary_parts.h"
#include "loops/index/new_axis.h"
#include "loops/index/pieces.h"
#include "loops/promotion.h"
#include "opbase/steps.h"
#include "ops/shape/paired_axes.h"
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

void require_a_member(OperandList tensors) {
  if (tensors.empty()) refuse("tensors is empty, but must hold a tensor");
}

// The elements that one index along `axis` has, in a tensor that is not empty.
int64_t slice_size(const View& view, int axis) {
  int64_t size = 1;
  for (int i = axis + 1; i < view.rank; ++i) size *= view.dims[i];
  return size;
}

int64_t chunk_size(const View& part, int axis, int64_t chunks) {
  return ceil_div(part.dims[axis], chunks) * slice_size(part, axis);
}

// `columns` is the part's share of ChunkCat's output: [..., chunks, elements of a chunk].
void add_chunks(std::vector<Work>& steps, const Operand& part, int axis, const Operand& columns) {
  const int64_t chunks = columns.dims[axis];
  const int64_t length = ceil_div(part.dims[axis], chunks);
  const auto copy = [&](int64_t first, int64_t count, int64_t slices) {
    const Operand from = narrowed(part, axis, first * length, slices);
    std::vector<PairedAxis> axes = unflattened_axes(from, axis, stride_of(columns, axis + 1));
    axes.push_back({count, stride_of(part, axis) * length, stride_of(columns, axis)});
    for (int i = 0; i < axis; ++i) {
      axes.push_back({part.dims[i], stride_of(part, i), stride_of(columns, i)});
    }
    steps.push_back(copy_along(std::move(axes), from, narrowed(columns, axis, first, count)));
  };
  const int64_t full = part.dims[axis] / length;
  copy(0, full, length);
  if (full == chunks) return;
  steps.push_back(fill_with(narrowed(columns, axis, full, chunks - full), scalar_of(0.0F)));
  if (const int64_t rest = part.dims[axis] % length; rest > 0) copy(full, 1, rest);
}

}  // namespace

Work plan_cat(OperandList tensors, int64_t dim, Output result) {
  require_a_member(tensors);
  const Operand& out = result.given_or(joined_shape(tensors, dim).shape(), joined_type(tensors));
  if (out.rank == 0) refuse("out has rank 0, but it must have an axis to join along");
  const int axis = axis_of("dim", dim, out);
  Pieces pieces(out, tensors.size());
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
    pieces.copy(part, narrowed(out, axis, filled, part.dims[axis]));
    filled += part.dims[axis];
  }
  if (filled != out.dims[axis]) {
    refuse("out has shape {}, but its axis {} must have length {}, the sum of the tensors'",
           list_text(out.shape()), dim, filled);
  }
  return pieces.finish();
}

Work plan_stack(OperandList tensors, int64_t dim, Output result) {
  require_a_member(tensors);
  const Operand& model = tensors.front();
  const int axis = new_axis_of("dim", dim, model);
  View stacked = with_new_axis(model, axis);
  stacked.dims[axis] = std::ssize(tensors);
  const Operand& out = result.with_shape(stacked.shape(), joined_type(tensors),
                                         "that of the tensors with their number at dim");
  Pieces pieces(out, tensors.size());
  for (const Operand& part : tensors) {
    const int64_t place = &part - tensors.data();
    if (!std::ranges::equal(part.shape(), model.shape())) {
      refuse("tensors[{}] has shape {}, but it must be {}, that of tensors[0]", place,
             list_text(part.shape()), list_text(model.shape()));
    }
    require_room_for_imaginary_parts(part, out);
    pieces.copy(with_new_axis(part, axis), narrowed(out, axis, place, 1));
  }
  return pieces.finish();
}

Work plan_chunk_cat(OperandList tensors, int64_t dim, int64_t num_chunks, Output result) {
  require_a_member(tensors);
  if (num_chunks < 1) refuse("numChunks is {}, but must be at least 1", num_chunks);
  const int axis = axis_of("dim", dim, tensors.front());
  IntArray shape(tensors.front().dims.begin(), tensors.front().dims.begin() + axis);
  int64_t width = 0;
  for (const Operand& part : tensors) {
    if (part.count() == 0 || part.rank <= axis || (dim < 0 && part.rank + dim != axis) ||
        !std::ranges::equal(part.shape().first(axis), shape)) {
      refuse("tensors[{}] has shape {}, but it must have elements, and {} before axis {}",
             &part - tensors.data(), list_text(part.shape()), list_text(shape), dim);
    }
    if (__builtin_add_overflow(width, chunk_size(part, axis, num_chunks), &width)) {
      refuse("tensors have chunks whose total size overflows");
    }
  }
  shape.insert(shape.end(), {num_chunks, width});
  const Operand& out = result.with_shape(shape, joined_type(tensors),
                                         "a row for each chunk, after the axes before dim");
  std::vector<Work> steps;
  int64_t filled = 0;
  for (const Operand& part : tensors) {
    require_room_for_imaginary_parts(part, out);
    const int64_t size = chunk_size(part, axis, num_chunks);
    add_chunks(steps, part, axis, narrowed(out, axis + 1, filled, size));
    filled += size;
  }
  return in_turn(std::move(steps));
}

Work plan_split_with_size(const Operand& self, const IntArray& split_size, int64_t dim,
                          const OutputList& results) {
  if (self.rank == 0) refuse("self has rank 0, but it must have an axis to split");
  const int axis = axis_of("dim", dim, self);
  int64_t left = self.dims[axis];
  for (const int64_t size : split_size) left = size < 0 || left < 0 ? -1 : left - size;
  if (left != 0) {
    refuse("splitSize is {}, but must be sizes whose sum is {}, the length of axis dim",
           list_text(split_size), self.dims[axis]);
  }
  if (results.size() != split_size.size()) {
    refuse("out has {} entries, but it must have {}, as splitSize does", results.size(),
           split_size.size());
  }
  std::vector<Work> copies;
  int64_t first = 0;
  for (size_t i = 0; i < split_size.size(); first += split_size[i++]) {
    const Operand part = narrowed(self, axis, first, split_size[i]);
    const Operand& out =
        results[i].with_shape(part.shape(), self.dtype, "that of its part of self");
    require_room_for_imaginary_parts(self, out);
    copies.push_back(plan_copy(part, out));
  }
  return in_turn(std::move(copies));
}

}  // namespace foothill
