// What NLL loss and its gradient share: the checks, and the walk over the samples. A sample is one
// element of `target`.
#pragma once

#include <algorithm>
#include <optional>

#include "base/arithmetic.h"
#include "kernels/copy_plane.h"
#include "kernels/nll_loss.h"
#include "loops/elementwise/loop_nest.h"
#include "opbase/checks.h"
#include "ops/loss/reduction.h"
#include "runtime/task.h"

namespace foothill {

struct NllArguments {
  bool of_images;
  const Operand& self;
  const Operand& target;
  const Operand* weight;
  int64_t reduction;
  int64_t ignore_index;
  const Operand& losses;  // The result, or its gradient.
  const Operand& total_weight;
};

void check_nll_arguments(const NllArguments& arguments);

// Where an operand's first element lies, in any task of the plan.
struct FirstElement {
  explicit FirstElement(const Operand& operand)
      : slot(operand.slot),
        byte_offset(operand.count() > 0 ? operand.offset * bytes_of(operand.dtype) : 0) {}

  std::byte* in(const Task& task) const { return task.data(slot) + byte_offset; }

  int slot;
  int64_t byte_offset;
};

class NllSamples {
 public:
  // The views of the walk. kScores has the shape of `self`, and leads to each sample's class 0.
  enum ViewIndex { kTargets, kScores, kLosses, kViews };

  // For checked arguments. `scores` is `self` or its gradient.
  NllSamples(const Rules& rules, const NllArguments& arguments, const Operand& scores);

  // Samples that are evenly spaced in every view: `count` of a line of them, from `first` on.
  struct Run {
    LoopNest::PerView line_offsets;
    int64_t first;
    int64_t count;
    int64_t place;  // How many samples were visited before.
  };

  template <class Visit>
  void for_each_run(int64_t first, int64_t count, const Visit& visit) const {
    const int64_t length = nest_.axes[0].length;
    for (int64_t done = 0; done < count;) {
      const int64_t line = nest_.rank > 1 ? (first + done) / length : 0;
      const int64_t start = first + done - line * length;
      const Run run{nest_.offsets_at(1, line), start, std::min(count - done, length - start), done};
      visit(run);
      done += run.count;
    }
  }

  // Samples down and classes across. A loss is the same for every class.
  Plane plane_of(const Task& task, const Run& run, ViewIndex view) const;

  // For the whole line that holds `run`, with its scores taken from `view`.
  NllInputs inputs_of(const Task& task, const Run& run, ViewIndex view) const;

  int64_t target_of(const NllInputs& inputs, int64_t row) const {
    const std::byte* place = inputs.targets + row * inputs.target_stride;
    if (targets_.dtype == ACL_INT64) return load_unaligned<int64_t>(place);
    return targets_.dtype == ACL_INT32 ? load_unaligned<int32_t>(place)
                                       : load_unaligned<uint8_t>(place);
  }

  // Fails if a target is out of range, unless such targets are clamped.
  void check_targets_first(const Task& task) const;

  // Names the first target that is out of range: as a warning if it was clamped, or else by
  // failing.
  void report_bad_target(const Task& task) const;

  aclDataType dtype() const { return dtype_; }
  aclDataType target_dtype() const { return targets_.dtype; }
  bool is_weighted() const { return weights_.has_value(); }
  Reduction reduction() const { return reduction_; }
  bool follows_pytorch() const { return follows_pytorch_; }
  int slot(ViewIndex view) const { return slots_[view]; }
  int64_t count() const { return count_; }
  int64_t classes() const { return classes_; }

 private:
  LoopNest nest_;
  std::array<int, kViews> slots_;
  View targets_;
  std::optional<FirstElement> weights_;
  int64_t weight_stride_ = 0;  // In bytes.
  aclDataType dtype_;
  Reduction reduction_;
  bool follows_pytorch_;
  bool clamps_;
  int64_t count_;
  int64_t classes_;
  int64_t class_stride_;
  int64_t ignore_index_;
};

}  // namespace foothill
