#include "ops/loss/nll_samples.h"

#include <atomic>

#include "base/parallel.h"
#include "base/report.h"
#include "runtime/findings.h"

namespace foothill {
namespace {

constexpr double kNanosecondsToCheckATarget = 0.3;

int class_axis(const View& scores) { return scores.rank > 1 ? 1 : 0; }

View without_classes(View scores) {
  const int axis = class_axis(scores);
  std::shift_left(scores.dims.begin() + axis, scores.dims.end(), 1);
  std::shift_left(scores.strides.begin() + axis, scores.strides.end(), 1);
  --scores.rank;
  return scores;
}

bool has_a_loss_for_each_sample(const NllArguments& arguments) {
  return static_cast<Reduction>(arguments.reduction) == Reduction::kNone && arguments.self.rank > 1;
}

LoopNest nest_of(const NllArguments& arguments, const Operand& scores) {
  std::array<View, NllSamples::kViews> views{arguments.target, without_classes(scores),
                                             arguments.losses};
  if (!has_a_loss_for_each_sample(arguments)) views[NllSamples::kLosses].strides = {};
  // The strides of an empty view may be anything.
  if (scores.count() == 0) views[NllSamples::kScores] = {};
  if (arguments.target.count() == 0) views = {};
  return LoopNest(views);
}

}  // namespace

void check_nll_arguments(const NllArguments& arguments) {
  const Operand& self = arguments.self;
  const Operand& losses = arguments.losses;
  const Operand& total_weight = arguments.total_weight;
  for (const Operand* operand : {arguments.weight, &losses, &total_weight}) {
    if (operand != nullptr) require_same_dtype(*operand, self);
  }
  reduction_from(arguments.reduction);
  if (arguments.of_images ? self.rank != 4 : self.rank != 1 && self.rank != 2) {
    refuse("self has shape {}, but it must be {}", list_text(self.shape()),
           arguments.of_images ? "[N, C, H, W]" : "[C] or [N, C]");
  }
  const View samples = without_classes(self);
  const char* reason =
      arguments.of_images ? "one entry for each pixel of self" : "one entry for each row of self";
  require_shape(arguments.target, samples.shape(), reason);
  if (arguments.weight != nullptr) {
    require_shape(*arguments.weight, self.shape().subspan(class_axis(self), 1),
                  "one entry for each class");
  }
  if (has_a_loss_for_each_sample(arguments)) {
    require_shape(losses, samples.shape(), reason);
  } else if (losses.count() != 1) {
    refuse("{} has shape {}, but it must have one element", losses.name, list_text(losses.shape()));
  }
  if (total_weight.rank > 1 || total_weight.count() != 1) {
    refuse("{} has shape {}, but it must be [1] or []", total_weight.name,
           list_text(total_weight.shape()));
  }
}

NllSamples::NllSamples(const Rules& rules, const NllArguments& arguments, const Operand& scores)
    : nest_(nest_of(arguments, scores)),
      slots_{arguments.target.slot, scores.slot, arguments.losses.slot},
      targets_(arguments.target),
      dtype_(scores.dtype),
      reduction_(static_cast<Reduction>(arguments.reduction)),
      follows_pytorch_(rules.follows_pytorch()),
      clamps_(rules.clamps_indices && !rules.follows_pytorch()),
      count_(arguments.target.count()),
      classes_(scores.dims[class_axis(scores)]),
      class_stride_(classes_ > 1 && count_ > 0 ? scores.strides[class_axis(scores)] : 0),
      ignore_index_(arguments.ignore_index) {
  if (arguments.weight != nullptr && classes_ > 0) {
    weights_.emplace(*arguments.weight);
    weight_stride_ = arguments.weight->byte_stride(0);
  }
}

Plane NllSamples::plane_of(const Task& task, const Run& run, ViewIndex view) const {
  const int64_t stride = nest_.axes[0].strides[view];
  return {task.data(slots_[view]), run.line_offsets[view] + run.first * stride, stride,
          view == kScores ? class_stride_ : 0};
}

NllInputs NllSamples::inputs_of(const Task& task, const Run& run, ViewIndex view) const {
  const int64_t bytes = bytes_of(dtype_);
  const int64_t target_bytes = bytes_of(targets_.dtype);
  const LoopNest::Axis& line = nest_.axes[0];
  return {.scores = task.data(slots_[view]) + run.line_offsets[view] * bytes,
          .row_stride = line.strides[view] * bytes,
          .class_stride = view == kScores ? class_stride_ * bytes : 0,
          .targets = task.data(slots_[kTargets]) + run.line_offsets[kTargets] * target_bytes,
          .target_stride = line.strides[kTargets] * target_bytes,
          .weights = weights_ ? weights_->in(task) : nullptr,
          .weight_stride = weight_stride_,
          .rows = line.length,
          .classes = classes_,
          .ignore_index = ignore_index_};
}

void NllSamples::check_targets_first(const Task& task) const {
  if (clamps_) return;
  std::atomic<bool> found = false;
  const double nanoseconds = static_cast<double>(count_) * kNanosecondsToCheckATarget;
  parallel_for(count_, nanoseconds, [&](int64_t begin, int64_t end) {
    for_each_run(begin, end - begin, [&](const Run& run) {
      const NllInputs inputs = inputs_of(task, run, kScores);
      if (has_target_out_of_range(targets_.dtype, inputs, run.first, run.count)) found = true;
    });
  });
  if (found) report_bad_target(task);
}

void NllSamples::report_bad_target(const Task& task) const {
  NllInputs inputs{};
  inputs.classes = classes_;
  inputs.ignore_index = ignore_index_;
  std::vector<int64_t> index(targets_.rank);
  for (int64_t sample = 0; sample < count_; ++sample) {
    inputs.targets = task.data(slots_[kTargets]) + targets_.offset * bytes_of(targets_.dtype);
    int64_t rest = sample;
    for (int axis = targets_.rank - 1; axis >= 0; --axis) {
      index[axis] = rest % targets_.dims[axis];
      rest /= targets_.dims[axis];
      inputs.targets += index[axis] * targets_.byte_stride(axis);
    }
    const int64_t target = target_of(inputs, 0);
    if (!inputs.is_out_of_range(target)) continue;
    const std::string problem =
        text("target{} is {}, but must be from 0 to {} or ignoreIndex ({})",
             index.empty() ? "" : list_text(index), target, classes_ - 1, ignore_index_);
    if (!clamps_) throw Error::of_index(ACLNN_ERR_PARAM_INVALID, problem);
    if (is_checked(Check::kIndexOutOfRange) && task.submission() != nullptr) {
      return report_finding(Check::kIndexOutOfRange, problem);
    }
    return print_first_of_kind({Severity::kWarning,
                                "target-out-of-range",
                                text("{}: {}", task.plan().name, problem),
                                {text("It counts as {}. Later ones are clamped without a warning.",
                                      inputs.clamp(target))}});
  }
}

}  // namespace foothill
