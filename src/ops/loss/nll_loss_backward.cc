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
constexpr double kNanosecondsPerGradient = 2;
constexpr double kNanosecondsPerZero = 0.08;

struct GradientJob {
  NllSamples samples;
  FirstElement grad_output;
  FirstElement total_weight;
  double nanoseconds;   // Without `clear_all`.
  Work clear_all = {};  // Only for wide samples.
};

// T is double for DOUBLE scores, and float for the others.
template <class T>
class NllGradient {
 public:
  NllGradient(const GradientJob& job, const Task& task)
      : job_(job), samples_(job.samples), task_(task), element_bytes_(bytes_of(samples_.dtype())) {
    if (samples_.reduction() != Reduction::kMean) return;
    const FirstElement& total = job.total_weight;
    const WideRange<T> divisor = value_of(total);
    factor_ = 1 / divisor;
    // A mean with no weight is 0 whatever the scores are, unless it is PyTorch's.
    all_zero_ = divisor == 0 && !samples_.follows_pytorch();
    if (any_observer()) {
      task.announce(total.slot, {total.byte_offset, total.byte_offset + element_bytes_});
    }
  }

  void run() const {
    const bool wide = static_cast<bool>(job_.clear_all.run);
    if (wide) job_.clear_all.run(task_);
    std::atomic<bool> clamped = false;
    parallel_for(samples_.count(), job_.nanoseconds, [&](int64_t begin, int64_t end) {
      if (write_samples(begin, end, wide)) clamped = true;
    });
    if (clamped) samples_.report_bad_target(task_);
  }

 private:
  // Returns whether a target was clamped.
  bool write_samples(int64_t begin, int64_t end, bool already_zero) const {
    const OneHotKernels kernels =
        one_hot_kernels(bits_of(samples_.dtype()), samples_.target_dtype());
    const bool all_alike =
        all_zero_ || (samples_.reduction() != Reduction::kNone && !samples_.is_weighted());
    bool clamped = false;
    int64_t hot[kOneHotSamples];
    std::byte values[kOneHotSamples * sizeof(T)];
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
    const NllKernels<T> kernels = nll_kernels<T>(samples_.dtype(), samples_.target_dtype());
    NllPicks picks;
    samples_.for_each_run(first, count, [&](const Run& run) {
      kernels.pick(samples_.inputs_of(task_, run, kLosses), run.first, run.count, picks, run.place);
    });
    T losses[kNllBlockRows];
    kernels.multiply_and_scale(picks, count, factor_, losses);
    round(losses, count, values);
  }

  void repeat_value(int64_t count, std::byte* values) const {
    T losses[kOneHotSamples];
    std::fill_n(losses, count,
                all_zero_ ? 0 : static_cast<T>(-value_of(job_.grad_output) * factor_));
    round(losses, count, values);
  }

  T value_of(const FirstElement& element) const {
    const std::byte* place = element.in(task_);
    if (samples_.dtype() == kDTypeOf<T>) return load_unaligned<T>(place);
    const auto code = load_unaligned<uint16_t>(place);
    return samples_.dtype() == ACL_FLOAT16 ? half_to_float(code) : bfloat16_to_float(code);
  }

  void round(const T* losses, int64_t count, std::byte* values) const {
    conversion_pipeline(kDTypeOf<T>, samples_.dtype())
        .run({.in = reinterpret_cast<const std::byte*>(losses),
              .out = values,
              .count = static_cast<size_t>(count)});
  }

  const GradientJob& job_;
  const NllSamples& samples_;
  const Task& task_;
  int64_t element_bytes_;
  WideRange<T> factor_ = 1;
  bool all_zero_ = false;
};

Work plan_gradient(const Rules& rules, const NllArguments& arguments, Output result) {
  check_nll_arguments(arguments);
  const Operand& grad_input = result.like(arguments.self);
  require_same_dtype(grad_input, arguments.self);
  GradientJob job{NllSamples(rules, arguments, grad_input), FirstElement(arguments.losses),
                  FirstElement(arguments.total_weight),
                  static_cast<double>(arguments.target.count()) * kNanosecondsPerGradient};
  if (job.samples.classes() >= kWideSampleBytes / bytes_of(grad_input.dtype)) {
    job.clear_all = fill_with(grad_input, Scalar{grad_input.dtype});
  } else {
    job.nanoseconds += static_cast<double>(grad_input.count()) * kNanosecondsPerZero;
  }
  return {.nanoseconds = job.nanoseconds + job.clear_all.nanoseconds,
          .run = [job](const Task& task) {
            job.samples.check_targets_first(task);
            if (job.samples.classes() == 0) return;
            job.samples.dtype() == ACL_DOUBLE ? NllGradient<double>(job, task).run()
                                              : NllGradient<float>(job, task).run();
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
