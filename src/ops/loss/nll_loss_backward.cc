// The gradient is zero but for one element of each sample. That element is the sample's loss, if
// its gradient is taken as its score.
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "kernels/convert.h"
#include "ops/elementwise/loop.h"
#include "ops/loss/nll_samples.h"
#include "ops/plans.h"

namespace foothill {
namespace {

using enum NllSamples::ViewIndex;
using Run = NllSamples::Run;

// This much is cleared at a time, and is still in the cache when its elements are set.
constexpr int64_t kStretchBytes = 256 << 10;
constexpr int64_t kMostSamplesInAStretch = 8 * kNllBlockRows;
constexpr double kNanosecondsPerSample = 3;

class NllGradient {
 public:
  NllGradient(const NllSamples& samples, const Task& task, int total_weight_slot)
      : samples_(samples), task_(task), element_bytes_(bytes_of(samples.dtype())) {
    if (samples.reduction() != Reduction::kMean) return;
    conversion_pipeline(samples.dtype(), ACL_FLOAT)
        .run({.in = {first_element(task, total_weight_slot)},
              .out = reinterpret_cast<std::byte*>(&divisor_),
              .count = 1});
    if (any_observer()) {
      task.announce(total_weight_slot, task.plan().operands[total_weight_slot].bytes);
    }
  }

  // `clear_all` is for samples so wide that a block of them does not fit in the cache.
  void run(const Work& clear_all) const {
    const int64_t stretch =
        std::min(kMostSamplesInAStretch, kStretchBytes / element_bytes_ / samples_.classes() /
                                             kNllBlockRows * kNllBlockRows);
    if (stretch == 0) clear_all.run(task_);
    const int64_t step = std::max(stretch, kNllBlockRows);
    const int64_t count = samples_.count();
    const double nanoseconds =
        task_.plan().work.nanoseconds - (stretch == 0 ? clear_all.nanoseconds : 0);
    std::atomic<bool> clamped = false;
    parallel_for(ceil_div(count, kNllBlockRows), nanoseconds, [&](int64_t begin, int64_t end) {
      const int64_t last = std::min(count, end * kNllBlockRows);
      for (int64_t first = begin * kNllBlockRows; first < last; first += step) {
        const int64_t stop = std::min(last, first + step);
        if (stretch > 0) clear(first, stop - first);
        for (int64_t block = first; block < stop; block += kNllBlockRows) {
          if (set_block(block, std::min(kNllBlockRows, stop - block))) clamped = true;
        }
      }
    });
    if (clamped) samples_.report_bad_target(task_);
  }

 private:
  void clear(int64_t first, int64_t count) const {
    samples_.for_each_run(first, count, [&](const Run& run) {
      Plane plane = samples_.plane_of(task_, run, kScores);
      int64_t rows = run.count;
      int64_t columns = samples_.classes();
      if (columns == 1 || std::abs(plane.row_stride) < std::abs(plane.column_stride)) {
        std::swap(rows, columns);
        std::swap(plane.row_stride, plane.column_stride);
      }
      if (plane.column_stride != 1) {
        std::byte zero[sizeof(float)]{};
        return copy_plane_kernel(bits_of(samples_.dtype()))(plane, {zero, 0, 0, 0}, rows, columns);
      }
      if (plane.row_stride == columns) columns *= std::exchange(rows, 1);
      for (int64_t row = 0; row < rows; ++row) {
        std::memset(plane.data + (plane.offset + row * plane.row_stride) * element_bytes_, 0,
                    columns * element_bytes_);
      }
    });
  }

  // Returns whether a target was clamped.
  bool set_block(int64_t first, int64_t count) const {
    const NllKernels kernels = samples_.kernels();
    NllPicks picks;
    bool clamped = false;
    samples_.for_each_run(first, count, [&](const Run& run) {
      const NllInputs inputs = samples_.inputs_of(task_, run, kLosses);
      if (kernels.pick(inputs, run.first, run.count, picks, run.place)) clamped = true;
    });
    // The mean is then 0 whatever the scores are.
    if (divisor_ == 0 && !samples_.follows_pytorch()) return clamped;

    float values[kNllBlockRows];
    kernels.multiply(picks, count, values);
    for (int64_t i = 0; i < count; ++i) values[i] /= divisor_;
    auto* rounded = reinterpret_cast<std::byte*>(values);
    if (samples_.dtype() != ACL_FLOAT) {
      conversion_pipeline(ACL_FLOAT, samples_.dtype())
          .run({.in = {rounded}, .out = picks.scores, .count = static_cast<size_t>(count)});
      rounded = picks.scores;
    }
    samples_.for_each_run(first, count, [&](const Run& run) {
      element_bytes_ == 2 ? scatter<uint16_t>(run, rounded) : scatter<uint32_t>(run, rounded);
    });
    return clamped;
  }

  template <class Code>
  void scatter(const Run& run, const std::byte* values) const {
    const NllInputs in = samples_.inputs_of(task_, run, kScores);
    auto* gradients = const_cast<std::byte*>(in.scores);
    std::byte nowhere[sizeof(Code)];  // Saves a branch, as ignored samples are often scattered.
    for (int64_t i = 0, row = run.first, count = run.count; i < count; ++i, ++row) {
      const int64_t target = samples_.target_of(in, row);
      std::byte* place = gradients + row * in.row_stride + in.clamp(target) * in.class_stride;
      store_unaligned(load_unaligned<Code>(values + (run.place + i) * sizeof(Code)),
                      target == in.ignore_index ? nowhere : place);
    }
  }

  const NllSamples& samples_;
  const Task& task_;
  int64_t element_bytes_;
  float divisor_ = 1;
};

Work plan_gradient(const Rules& rules, const NllArguments& arguments, const Operand& grad_input) {
  check_nll_arguments(arguments);
  require_same_dtype(grad_input, arguments.self);
  require_same_shape(grad_input, arguments.self);
  const NllSamples samples(rules, arguments, grad_input);
  const Work clear_all = map_elements(zeros_pipeline(grad_input.dtype), {}, grad_input);
  return {.nanoseconds =
              clear_all.nanoseconds + static_cast<double>(samples.count()) * kNanosecondsPerSample,
          .run = [=, slot = arguments.total_weight.slot](const Task& task) {
            samples.check_targets_first(task);
            if (samples.classes() > 0) NllGradient(samples, task, slot).run(clear_all);
          }};
}

}  // namespace

Work plan_nll_loss_backward(const Rules& rules, const Operand& grad_output, const Operand& self,
                            const Operand& target, const Operand* weight, int64_t reduction,
                            int64_t ignore_index, const Operand& total_weight,
                            const Operand& grad_input) {
  return plan_gradient(
      rules, {false, self, target, weight, reduction, ignore_index, grad_output, total_weight},
      grad_input);
}

Work plan_nll_loss2d_backward(const Rules& rules, const Operand& grad_output, const Operand& self,
                              const Operand& target, const Operand* weight, int64_t reduction,
                              int64_t ignore_index, const Operand& total_weight,
                              const Operand& grad_input) {
  return plan_gradient(
      rules, {true, self, target, weight, reduction, ignore_index, grad_output, total_weight},
      grad_input);
}

}  // namespace foothill
