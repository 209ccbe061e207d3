// Advanced indexing: a list has an index for each of the first axes of a tensor.
#include <algorithm>
#include <vector>

#include "loops/axes.h"
#include "loops/elementwise/broadcast.h"
#include "loops/imaginary_parts.h"
#include "loops/index/combining.h"
#include "opbase/steps.h"
#include "ops/index/plans.h"

namespace foothill {
namespace {

// A member of shape [0] either skips its axis, or is an index that has no entries.
bool is_blank(const Operand& member) { return member.rank == 1 && member.dims[0] == 0; }

bool has_index_type(const Operand& member) {
  return member.dtype == ACL_INT64 || member.dtype == ACL_INT32;
}

bool may_be_empty_index(const Operand& member) {
  return is_blank(member) && has_index_type(member);
}

// A member that skips has the tensor's dtype. Where that is an index's too, only the last member is
// taken for an index, since a list need not skip the axes at its end.
bool selects_nothing(const Operand& self, OperandList indices) {
  const auto broadcasts_with_blank = [](const Operand& member) {
    return member.rank == 0 || member.dims[member.rank - 1] <= 1;
  };
  const auto is_empty_index = [&](const Operand& member) {
    return may_be_empty_index(member) && (member.dtype != self.dtype || &member == &indices.back());
  };
  return std::ranges::any_of(indices, is_empty_index) &&
         std::ranges::all_of(indices, broadcasts_with_blank);
}

void check_members(const Operand& self, OperandList indices) {
  if (std::ssize(indices) > self.rank) {
    refuse("indices has {} entries, but {} has only the axes {}", indices.size(), self.name,
           list_text(self.shape()));
  }
  for (const Operand& member : indices) {
    if (is_blank(member) || has_index_type(member)) continue;
    throw Error::of_dtype(
        text("indices[{}] has dtype {}, but an index must be INT32 or INT64. aclnnNonzeroV2 gives "
             "the indices of a mask",
             &member - indices.data(), name_of(member.dtype)));
  }
}

struct ListSelection {
  Selection selection;
  View shape;
};

// The indices broadcast, and their axes replace those that they index. If those are not adjacent,
// the indices' axes come first. Every blank member skips.
ListSelection select_by_list(const Operand& self, OperandList indices) {
  std::vector<const Operand*> given;
  for (const Operand& member : indices) {
    if (!is_blank(member)) given.push_back(&member);
  }
  if (given.empty()) refuse("indices has no index, but must hold one");
  const View common = broadcast_shape(given);
  const bool are_adjacent = given.back() - given.front() + 1 == std::ssize(given);
  const int64_t before = are_adjacent ? given.front() - indices.data() : 0;

  Selection selection{self, {}, {}};
  IntArray shape;
  for (int axis = 0; axis < self.rank; ++axis) {
    if (axis < std::ssize(indices) && !is_blank(indices[axis])) continue;
    selection.walks.push_back(axis);
    shape.push_back(self.dims[axis]);
  }
  selection.walks.insert(selection.walks.begin() + before, common.rank, Selection::kIndexed);
  shape.insert(shape.begin() + before, common.shape().begin(), common.shape().end());
  const View dense = contiguous_view(shape, self.dtype);

  for (const Operand* index : given) {
    Operand entries = *index;
    while (entries.rank < before + common.rank) entries = with_new_axis(entries, 0);
    while (entries.rank < dense.rank) entries = with_new_axis(entries, entries.rank);
    selection.indices.push_back({entries, 1U << (index - indices.data()), true});
  }
  return {std::move(selection), dense};
}

}  // namespace

Work plan_index(const Operand& self, OperandList indices, Output result) {
  check_members(self, indices);
  // An index with no entries gives an empty result, so `out` tells what the blank members mean.
  if (std::ranges::any_of(indices, may_be_empty_index) && result.given().count() == 0) {
    return in_turn({});
  }
  const ListSelection selected = select_by_list(self, indices);
  const Operand& out =
      result.with_shape(selected.shape.shape(), self.dtype, "that of the selected elements");
  require_room_for_imaginary_parts(self, out);
  return gather(selected.selection, out);
}

// `unsafe` only permits leaving the indices unchecked, which would gain nothing here.
Work plan_index_put_impl(const Operand& self_ref, OperandList indices, const Operand& values,
                         bool accumulate, bool /*unsafe*/) {
  check_members(self_ref, indices);
  require_room_for_imaginary_parts(values, self_ref);
  if (selects_nothing(self_ref, indices)) return in_turn({});
  for (const Operand& member : indices) {
    if (may_be_empty_index(member) && member.dtype != self_ref.dtype) {
      refuse(
          "indices[{}] has shape [0], which does not broadcast with the other indices. To skip "
          "an axis it must have the dtype of selfRef",
          &member - indices.data());
    }
  }
  const ListSelection selected = select_by_list(self_ref, indices);
  const Operand model(selected.shape, "the selected elements", Access::kRead, values.slot, {});
  return combine_into(selected.selection, broadcast_to(values, model),
                      accumulate ? Combine::kAdd : Combine::kReplace);
}

}  // namespace foothill
