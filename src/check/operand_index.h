// Lets a check compare the operands of a task with long lists without trying every pair.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "base/view_index.h"
#include "runtime/submission.h"

namespace foothill::check {

// Some of one task's operands, among those in memory that the runtime allocated.
class OperandIndex {
 public:
  OperandIndex(const Submission& task, FunctionRef<bool(const OperandUse&)> is_wanted)
      : task_(task), index_(items_of(task, is_wanted)) {}

  // Visits each whose bound overlaps that of `other`, until `visit` returns false.
  void for_each_overlapping(const OperandUse& other,
                            FunctionRef<bool(const OperandUse&)> visit) const {
    index_.for_each_near(stripes_of(other), [&](size_t slot) {
      const OperandUse& operand = task_.operand_uses[slot];
      const bool overlaps =
          operand.home.id == other.home.id && operand.bound.bytes.overlaps(other.bound.bytes);
      return !overlaps || visit(operand);
    });
  }

 private:
  static Stripes stripes_of(const OperandUse& operand) {
    const Footprint& bytes = operand.bound.bytes;
    return bytes.is_one_run() ? Stripes::of_range(operand.home.address, bytes.extent())
                              : Stripes::of_view(operand.address, operand.view);
  }

  static std::vector<ViewIndex::Item> items_of(const Submission& task,
                                               FunctionRef<bool(const OperandUse&)> is_wanted) {
    std::vector<ViewIndex::Item> items;
    for (size_t slot = 0; slot < task.operand_uses.size(); ++slot) {
      const OperandUse& operand = task.operand_uses[slot];
      if (operand.home.id != 0 && is_wanted(operand)) items.push_back({stripes_of(operand), slot});
    }
    return items;
  }

  const Submission& task_;
  ViewIndex index_;
};

}  // namespace foothill::check
