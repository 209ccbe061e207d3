#include <limits>
#include <vector>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "kernels/convert.h"
#include "ops/loss/nll_samples.h"
#include "ops/loss/plans.h"

namespace foothill {
namespace {

using enum NllSamples::ViewIndex;
using Run = NllSamples::Run;

// Samples are summed in chunks that depend on their number alone, and the chunks in order.
constexpr int64_t kMostChunks = 512;
constexpr double kNanosecondsPerSample = 4;

double nanoseconds_for(const NllSamples& samples) {
  return static_cast<double>(samples.count()) * kNanosecondsPerSample;
}

// T is double for DOUBLE scores, and float for the others.
template <class T>
class NllLoss {
 public:
  NllLoss(const NllSamples& samples, const Task& task) : samples_(samples), task_(task) {}

  void run(FirstElement out, FirstElement total_weight, bool hides_total_weight) const {
    const bool empty = samples_.count() == 0 || samples_.classes() == 0;
    const Reduction reduction = samples_.reduction();
    if (empty || reduction == Reduction::kNone) samples_.check_targets_first(task_);
    const NllSums<T> sums = empty ? NllSums<T>() : sum_samples();
    if (reduction == Reduction::kNone) {
      if (empty) clear_losses();
    } else if (reduction == Reduction::kSum) {
      write_value(out, sums.loss);
    } else if (empty) {
      write_value(out, std::numeric_limits<double>::quiet_NaN());
    } else {
      const bool divides = sums.weight != 0 || samples_.follows_pytorch();
      write_value(out, divides ? sums.loss / sums.weight : 0);
    }
    write_value(total_weight, hides_total_weight ? 0 : sums.weight);
  }

 private:
  NllSums<T> sum_samples() const {
    const int64_t count = samples_.count();
    const int64_t chunk = round_up(ceil_div(count, kMostChunks), kNllBlockRows);
    NllSums<T> total;
    if (count <= chunk) {
      total = sum_chunk(0, count);
    } else {
      std::vector<NllSums<T>> chunks(ceil_div(count, chunk));
      parallel_for(std::ssize(chunks), nanoseconds_for(samples_), [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          chunks[i] = sum_chunk(i * chunk, std::min(count, (i + 1) * chunk));
        }
      });
      for (const NllSums<T>& part : chunks) total.add(part);
    }
    if (total.clamped) samples_.report_bad_target(task_);
    if (task_.submission() != nullptr && samples_.slot(kScores) >= 0) announce_scores();
    return total;
  }

  NllSums<T> sum_chunk(int64_t begin, int64_t end) const {
    const NllKernels<T> kernels = nll_kernels<T>(samples_.dtype(), samples_.target_dtype());
    NllSums<T> sums;
    NllPicks picks;
    T losses[kNllBlockRows];
    for (int64_t first = begin; first < end; first += kNllBlockRows) {
      const int64_t count = std::min(kNllBlockRows, end - first);
      samples_.for_each_run(first, count, [&](const Run& run) {
        const NllInputs inputs = samples_.inputs_of(task_, run, kScores);
        if (kernels.pick(inputs, run.first, run.count, picks, run.place)) sums.clamped = true;
      });
      sums.add(kernels.multiply(picks, count, losses));
      if (samples_.reduction() == Reduction::kNone) write_losses(losses, first, count);
    }
    return sums;
  }

  void write_losses(const T* losses, int64_t first, int64_t count) const {
    std::byte rounded[kNllBlockRows * sizeof(T)];
    conversion_pipeline(kDTypeOf<T>, samples_.dtype())
        .run({.in = reinterpret_cast<const std::byte*>(losses),
              .out = rounded,
              .count = static_cast<size_t>(count)});
    copy_to_losses(rounded, 1, first, count);
  }

  void clear_losses() const {
    std::byte zero[sizeof(T)]{};
    copy_to_losses(zero, 0, 0, samples_.count());
  }

  void copy_to_losses(std::byte* values, int64_t stride, int64_t first, int64_t count) const {
    const CopyPlane copy = copy_plane_kernel(bits_of(samples_.dtype()));
    samples_.for_each_run(first, count, [&](const Run& run) {
      const Plane losses = samples_.plane_of(task_, run, kLosses);
      copy({losses.data, losses.offset, 0, losses.row_stride},
           {values, run.place * stride, 0, stride}, 1, run.count);
    });
  }

  void write_value(FirstElement place, WideRange<T> wide) const {
    const auto value = static_cast<double>(wide);
    if (samples_.dtype() == kDTypeOf<T>)
      return store_unaligned(static_cast<T>(value), place.in(task_));
    conversion_pipeline(ACL_DOUBLE, samples_.dtype())
        .run(
            {.in = reinterpret_cast<const std::byte*>(&value), .out = place.in(task_), .count = 1});
  }

  void announce_scores() const {
    using Picks = Footprint::Picks;
    const int slot = samples_.slot(kScores);
    OperandUse& scores = task_.submission()->operand_uses[slot];
    if (samples_.classes() >= Picks::kNone) return scores.announced.push_back(scores.bound);
    Picks picks{bytes_of(samples_.dtype()), 0, 0};
    picks.columns.resize(samples_.count());
    samples_.for_each_run(0, samples_.count(), [&](const Run& run) {
      const NllInputs in = samples_.inputs_of(task_, run, kScores);
      picks.row_step = in.row_stride;
      picks.column_step = in.class_stride;
      picks.lines.push_back({scores.offset + (in.scores - task_.data(slot)), run.count});
      uint32_t* columns = picks.columns.data() + run.place;
      for (int64_t row = 0; row < run.count; ++row) {
        const int64_t target = samples_.target_of(in, row);
        columns[row] = target == in.ignore_index ? Picks::kNone : in.clamp(target);
      }
    });
    scores.announced.push_back(
        {Usage::kRead, Footprint(std::move(picks), scores.bound.bytes.extent())});
  }

  const NllSamples& samples_;
  const Task& task_;
};

Work plan_loss(const Rules& rules, bool of_images, const Operand& self, const Operand& target,
               const Operand* weight, int64_t reduction, int64_t ignore_index, Output out,
               Output total_weight) {
  const bool reduces = reduction != static_cast<int64_t>(Reduction::kNone);
  const NllArguments arguments{
      of_images,
      self,
      target,
      weight,
      reduction,
      ignore_index,
      out.given_or(target.shape().first(reduces ? 0 : target.rank), self.dtype),
      total_weight.given_or({}, self.dtype)};
  check_nll_arguments(arguments);
  const NllSamples samples(rules, arguments, arguments.self);
  const bool hides_total_weight =
      rules.follows_pytorch() && arguments.self.rank > 1 && samples.reduction() == Reduction::kNone;
  return {.nanoseconds = nanoseconds_for(samples),
          .run = [=, loss = FirstElement(arguments.losses),
                  total = FirstElement(arguments.total_weight)](const Task& task) {
            if (samples.dtype() == ACL_DOUBLE) {
              NllLoss<double>(samples, task).run(loss, total, hides_total_weight);
            } else {
              NllLoss<float>(samples, task).run(loss, total, hides_total_weight);
            }
          }};
}

}  // namespace

Work plan_nll_loss(const Rules& rules, const Operand& self, const Operand& target,
                   const Operand* weight, int64_t reduction, int64_t ignore_index, Output out,
                   Output total_weight_out) {
  return plan_loss(rules, false, self, target, weight, reduction, ignore_index, out,
                   total_weight_out);
}

Work plan_nll_loss2d(const Rules& rules, const Operand& self, const Operand& target,
                     const Operand* weight, int64_t reduction, int64_t ignore_index, Output out,
                     Output total_weight_out) {
  return plan_loss(rules, true, self, target, weight, reduction, ignore_index, out,
                   total_weight_out);
}

}  // namespace foothill
