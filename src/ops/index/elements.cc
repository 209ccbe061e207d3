// Operators whose index has an entry for each element that is read or written.
#include "loops/axes.h"
#include "loops/elementwise/copy.h"
#include "loops/imaginary_parts.h"
#include "loops/index/combining.h"
#include "loops/index/made_operands.h"
#include "loops/index/new_axis.h"
#include "loops/index/pieces.h"
#include "ops/index/plans.h"
#include "ops/index/updated_copy.h"

namespace foothill {
namespace {

constexpr int kNoAxis = -1;

// Along `free_axis` the index may have any length.
void require_index_within(const Operand& index, const Operand& tensor, int free_axis) {
  const Operand inner = with_an_axis(index);
  const Operand outer = with_an_axis(tensor);
  bool fits = inner.rank == outer.rank;
  for (int axis = 0; axis < inner.rank; ++axis) {
    fits = fits && (axis == free_axis || inner.dims[axis] <= outer.dims[axis]);
  }
  if (!fits) {
    refuse("index has shape {}, but it must have the rank of {}, {}, and fit in it along every {}",
           list_text(index.shape()), tensor.name, list_text(tensor.shape()),
           free_axis == kNoAxis ? "axis" : "axis but dim");
  }
}

// The part of `src` that has an index.
Operand indexed_part(Steps& steps, const Input& src, const Operand& index, const Operand& target) {
  if (src.tensor() == nullptr) return repeated_value(steps, "src", src, target, index.shape());
  require_index_within(index, *src.tensor(), kNoAxis);
  require_room_for_imaginary_parts(*src.tensor(), target);
  Operand part = with_an_axis(*src.tensor());
  part.dims = index.dims;
  return part;
}

Work scatter_elements(const Operand& target, int64_t dim, const Operand& index, const Input& src,
                      Combine combine, OldValues old_values, Work prepare = {}) {
  const int axis = axis_of("dim", dim, target);
  if (index.count() == 0) return prepare.run ? std::move(prepare) : in_turn({});
  require_index_within(index, target, axis);
  const Operand entries = with_an_axis(index);
  Steps steps;
  const Operand source = indexed_part(steps, src, entries, target);
  steps.add(combine_into(elements_along(with_an_axis(target), axis, entries), source, combine,
                         std::move(prepare), old_values));
  return steps.finish();
}

Combine scatter_mode(int64_t reduce) {
  if (reduce < 0 || reduce > static_cast<int64_t>(Combine::kMultiply)) {
    refuse("reduce is {}, but must be 0 (replace), 1 (add) or 2 (multiply)", reduce);
  }
  return static_cast<Combine>(reduce);
}

Combine reduction_mode(int64_t reduce, const Operand& target) {
  if (reduce < 0 || reduce > static_cast<int64_t>(Combine::kMean)) {
    refuse(
        "reduce is {}, but must be 0 (replace), 1 (sum), 2 (product), 3 (maximum), 4 (minimum) "
        "or 5 (mean)",
        reduce);
  }
  const auto combine = static_cast<Combine>(reduce);
  const bool orders = combine == Combine::kMax || combine == Combine::kMin;
  if ((orders && category_of(target.dtype) == Category::kComplex) ||
      (combine == Combine::kMean && target.dtype == ACL_BOOL)) {
    throw Error::of_dtype(text("reduce is {}, which has no meaning for the dtype of {}, {}", reduce,
                               target.name, name_of(target.dtype)));
  }
  return combine;
}

OldValues old_values_from(bool include_self) {
  return include_self ? OldValues::kIncluded : OldValues::kIgnored;
}

}  // namespace

Work plan_gather(const Operand& self, int64_t dim, const Operand& index, Output result) {
  const int axis = axis_of("dim", dim, self);
  const Operand& out = result.like(index, self.dtype);
  require_room_for_imaginary_parts(self, out);
  if (index.count() == 0) return in_turn({});
  require_index_within(index, self, axis);
  return gather(elements_along(with_an_axis(self), axis, with_an_axis(index)), with_an_axis(out));
}

Work plan_scatter(const Operand& self, int64_t dim, const Operand& index, const Input& src,
                  int64_t reduce, Output result) {
  return updated_copy(self, result, {index, src}, [&](const Operand& out, const Work& prepare) {
    return scatter_elements(out, dim, index, src, scatter_mode(reduce), OldValues::kIncluded,
                            prepare);
  });
}

Work plan_inplace_scatter(const Operand& self_ref, int64_t dim, const Operand& index,
                          const Input& src, int64_t reduce) {
  return scatter_elements(self_ref, dim, index, src, scatter_mode(reduce), OldValues::kIncluded);
}

Work plan_scatter_reduce(const Operand& self, int64_t dim, const Operand& index, const Operand& src,
                         int64_t reduce, bool include_self, Output result) {
  return updated_copy(self, result, {index, src}, [&](const Operand& out, const Work& prepare) {
    return scatter_elements(out, dim, index, src, reduction_mode(reduce, out),
                            old_values_from(include_self), prepare);
  });
}

Work plan_inplace_scatter_reduce(const Operand& self_ref, int64_t dim, const Operand& index,
                                 const Operand& src, int64_t reduce, bool include_self) {
  return scatter_elements(self_ref, dim, index, src, reduction_mode(reduce, self_ref),
                          old_values_from(include_self));
}

Work plan_take(const Operand& self, const Operand& index, Output result) {
  const Operand& out = result.like(index, self.dtype);
  require_room_for_imaginary_parts(self, out);
  return gather(numbered_elements(self, index), out);
}

Work plan_inplace_put(const Operand& self_ref, const Operand& index, const Operand& source,
                      bool accumulate) {
  if (source.count() != index.count()) {
    refuse("source has shape {}, but it must have as many elements as index, {}",
           list_text(source.shape()), list_text(index.shape()));
  }
  require_room_for_imaginary_parts(source, self_ref);
  Steps steps;
  Operand values = source;
  if (!std::ranges::equal(source.shape(), index.shape())) {
    values = steps.temporary(source.shape(), source.dtype);
    steps.add(plan_copy(source, values));
    static_cast<View&>(values) = contiguous_view(index.shape(), source.dtype);
  }
  steps.add(combine_into(numbered_elements(self_ref, index), values,
                         accumulate ? Combine::kAdd : Combine::kReplace));
  return steps.finish();
}

Work plan_one_hot(const Operand& self, int64_t num_classes, const Operand& on_value,
                  const Operand& off_value, int64_t dim, Output result) {
  if (num_classes < (self.count() > 0 ? 1 : 0)) {
    refuse("numClasses is {}, but must be at least 1", num_classes);
  }
  const int axis = new_axis_of("axis", dim, self);
  View shape = with_new_axis(self, axis);
  shape.dims[axis] = num_classes;
  const Operand& out =
      result.with_shape(shape.shape(), on_value.dtype, "that of self with numClasses at axis");
  Steps steps;
  const Operand on =
      repeated_value(steps, "onValue", on_value, out, with_new_axis(self, axis).shape());
  const Operand off = repeated_value(steps, "offValue", off_value, out, out.shape());
  steps.add(scatter(elements_along(out, axis, with_new_axis(self, axis)), on, Combine::kReplace,
                    copy_of_view(off, out)));
  return steps.finish();
}

}  // namespace foothill
