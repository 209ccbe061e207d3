// The gradient is zero but for one element of each sample. That element is the sample's loss, if
// its gradient is taken as its score.
#include <algorithm>
#include <atomic>

#include "base/arithmetic.h"
#include "base/number_formats.h"
#include "base/parallel.h"
#include "kernels/convert.h"
#include "kernels/one_hot.h"
#include "loops/elementwise/fill.h"
#include "ops/loss/nll_samples.h"
#include "ops/loss/plans.h"

namespace foothill {
namespace {

using enum NllSamples::ViewIndex;
using Run = NllSamples::Run;

// Samples this wide are cleared first, all together: there may be fewer of them than threads, and
// a large gradient is best written past the cache.
constexpr int64_t kWideSampleBytes = 8 << 10;
constexpr double kNanosecondsPerSample = 2;

class NllGradient {
 public:
  NllGradient(const NllSamples& samples, const Task& task, int total_weight_slot)
      : samples_(samples), task_(task), element_bytes_(bytes_of(samples.dtype())) {
    if (samples.reduction() != Reduction::kMean) return;
    divisor_ = value_of(total_weight_slot);
    if (any_observer()) {
      task.announce(total_weight_slot, task.plan().operands[total_weight_slot].bytes);
    }
  }

  void run(const Work& clear_all) const {
    const bool wide = samples_.classes() * element_bytes_ >= kWideSampleBytes;
    if (wide) clear_all.run(task_);
    const double nanoseconds = task_.plan().work.nanoseconds - (wide ? clear_all.nanoseconds : 0);
    std::atomic<bool> clamped = false;
    parallel_for(samples_.count(), nanoseconds, [&](int64_t begin, int64_t end) {
      if (write_samples(begin, end, wide)) clamped = true;
    });
    if (clamped) samples_.report_bad_target(task_);
  }

 private:
  // Returns whether a target was clamped.
  bool write_samples(int64_t begin, int64_t end, bool already_zero) const {
    const OneHotKernels kernels =
        one_hot_kernels(bits_of(samples_.dtype()), samples_.target_dtype());
    const bool all_alike = samples_.reduction() != Reduction::kNone && !samples_.is_weighted();
    bool clamped = false;
    int64_t hot[kOneHotSamples];
    std::byte values[kOneHotSamples * sizeof(float)];
    if (all_alike) repeat_value(std::min(kOneHotSamples, end - begin), values);
    for (int64_t first = begin; first < end; first += kOneHotSamples) {
      const int64_t count = std::min(kOneHotSamples, end - first);
      for (int64_t done = 0; !all_alike && done < count; done += kNllBlockRows) {
        find_values(first + done, std::min(kNllBlockRows, count - done),
                    values + done * element_bytes_);
      }
      samples_.for_each_run(first, count, [&](const Run& run) {
        const NllInputs in = samples_.inputs_of(task_, run, kScores);
        if (kernels.classes_of(in, run.first, run.count, hot)) clamped = true;
        kernels.write({.out = const_cast<std::byte*>(in.scores) + run.first * in.row_stride,
                       .sample_stride = in.row_stride,
                       .class_stride = in.class_stride,
                       .classes = in.classes,
                       .already_zero = already_zero,
                       .hot = hot,
                       .values = values + run.place * element_bytes_,
                       .count = run.count});
      });
    }
    return clamped;
  }

  void find_values(int64_t first, int64_t count, std::byte* values) const {
    const NllKernels kernels = samples_.kernels();
    NllPicks picks;
    samples_.for_each_run(first, count, [&](const Run& run) {
      kernels.pick(samples_.inputs_of(task_, run, kLosses), run.first, run.count, picks, run.place);
    });
    float losses[kNllBlockRows];
    kernels.multiply(picks, count, losses);
    for (int64_t i = 0; i < count; ++i) losses[i] = divided(losses[i]);
    round(losses, count, values);
  }

  void repeat_value(int64_t count, std::byte* values) const {
    float losses[kOneHotSamples];
    std::fill_n(losses, count, divided(-value_of(samples_.slot(kLosses))));
    round(losses, count, values);
  }

  // A mean with no weight is 0 whatever the scores are, unless it is PyTorch's.
  float divided(float loss) const {
    return divisor_ == 0 && !samples_.follows_pytorch() ? 0 : loss / divisor_;
  }

  float value_of(int slot) const {
    const std::byte* place = first_element(task_, slot);
    if (samples_.dtype() == ACL_FLOAT) return load_unaligned<float>(place);
    const auto code = load_unaligned<uint16_t>(place);
    return samples_.dtype() == ACL_FLOAT16 ? half_to_float(code) : bfloat16_to_float(code);
  }

  void round(const float* losses, int64_t count, std::byte* values) const {
    conversion_pipeline(ACL_FLOAT, samples_.dtype())
        .run({.in = {reinterpret_cast<const std::byte*>(losses)},
              .out = values,
              .count = static_cast<size_t>(count)});
  }

  const NllSamples& samples_;
  const Task& task_;
  int64_t element_bytes_;
  float divisor_ = 1;
};

Work plan_gradient(const Rules& rules, const NllArguments& arguments, Output result) {
  check_nll_arguments(arguments);
  const Operand& grad_input = result.like(arguments.self);
  require_same_dtype(grad_input, arguments.self);
  const NllSamples samples(rules, arguments, grad_input);
  const Work clear_all = fill_with(grad_input, Scalar{grad_input.dtype});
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
                            int64_t ignore_index, const Operand& total_weight, Output grad_input) {
  return plan_gradient(
      rules, {false, self, target, weight, reduction, ignore_index, grad_output, total_weight},
      grad_input);
}

Work plan_nll_loss2d_backward(const Rules& rules, const Operand& grad_output, const Operand& self,
                              const Operand& target, const Operand* weight, int64_t reduction,
                              int64_t ignore_index, const Operand& total_weight,
                              Output grad_input) {
  return plan_gradient(
      rules, {true, self, target, weight, reduction, ignore_index, grad_output, total_weight},
      grad_input);
}

}  // namespace foothill
