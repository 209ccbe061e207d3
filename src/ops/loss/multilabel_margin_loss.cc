// Each sample's target lists its classes, up to the first -1. The loss sums, over each listed class
// and each other class, how far the first fails to lead the second by 1.
#include <algorithm>
#include <array>

#include "base/parallel.h"
#include "loops/elementwise/copy.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/sums.h"
#include "loops/rows/rows.h"
#include "opbase/steps.h"
#include "ops/loss/plans.h"
#include "ops/loss/reduction.h"

namespace foothill {
namespace {

// Its operands are contiguous temporaries.
struct MarginSums {
  Operand scores;
  Operand labels;
  Operand is_listed;
  Operand losses;
  int64_t classes;

  double nanoseconds() const {
    return static_cast<double>(scores.count()) *
           static_cast<double>(std::min<int64_t>(classes, 16));
  }

  double loss_of(const double* score, const int64_t* label, bool* listed) const {
    const std::span<const int64_t> list(label, std::find(label, label + classes, -1));
    std::fill_n(listed, classes, false);
    for (const int64_t own : list) listed[own] = true;
    double sum = 0;
    for (const int64_t own : list) {
      for (int64_t other = 0; other < classes; ++other) {
        const double shortfall = 1 - score[own] + score[other];
        if (!listed[other] && shortfall > 0) sum += shortfall;
      }
    }
    return sum / static_cast<double>(classes);
  }

  void operator()(const Task& task) const {
    const auto* label = reinterpret_cast<const int64_t*>(task.data(labels.slot));
    for (int64_t i = 0; i < labels.count(); ++i) {
      if (label[i] < -1 || label[i] >= classes) {
        refuse("element {} of target is {}, but must be from -1 to {}", i, label[i], classes - 1);
      }
    }
    const auto* score = reinterpret_cast<const double*>(task.data(scores.slot));
    auto* listed = reinterpret_cast<bool*>(task.data(is_listed.slot));
    auto* loss = reinterpret_cast<double*>(task.data(losses.slot));
    parallel_for(losses.count(), nanoseconds(), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        loss[i] = loss_of(score + i * classes, label + i * classes, listed + i * classes);
      }
    });
  }
};

}  // namespace

Work plan_multilabel_margin_loss(const Operand& self, const Operand& target, int64_t reduction,
                                 Output out, Output is_target) {
  const Reduction mode = reduction_from(reduction);
  const int64_t classes = self.rank == 0 ? 1 : self.dims[self.rank - 1];
  if (self.rank > 2 || classes == 0) {
    refuse("self has shape {}, but it must be [C] or [N, C], with at least one class",
           list_text(self.shape()));
  }
  const bool both_are_one_number = std::max(self.rank, target.rank) < 2 && classes == 1;
  if (!both_are_one_number || target.count() != 1) require_same_shape(target, self);
  const auto samples = self.shape().first(self.rank == 2 ? 1 : 0);
  // For an empty batch, torch_npu gives it the shape [0].
  const Operand& marks = is_target.given_or(target.shape(), self.dtype);
  if (marks.count() > 0 || target.count() > 0) require_same_shape(marks, target);

  Steps steps;
  const MarginSums sums{
      steps.temporary(self.shape(), ACL_DOUBLE), steps.temporary(target.shape(), ACL_INT64),
      steps.temporary(target.shape(), ACL_BOOL), steps.temporary(samples, ACL_DOUBLE), classes};
  steps.add(plan_copy(self, sums.scores));
  steps.add(plan_copy(target, sums.labels));
  steps.add({.nanoseconds = sums.nanoseconds(), .run = sums});
  if (marks.count() > 0) steps.add(plan_copy(sums.is_listed, marks));
  if (mode == Reduction::kNone) {
    steps.add(plan_copy(sums.losses, out.with_shape(samples, self.dtype, "one for each sample")));
  } else {
    const auto reduce = mode == Reduction::kMean ? mean_along : sum_along;
    steps.add(reduce(sums.losses, Axes::kAll,
                     reduced_output(out, sums.losses, Axes::kAll, false, self.dtype)));
  }
  return steps.finish();
}

}  // namespace foothill
