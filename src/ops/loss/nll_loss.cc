#include "kernels/nll_loss.h"

#include <limits>
#include <vector>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "base/report.h"
#include "kernels/convert.h"
#include "kernels/copy_plane.h"
#include "ops/plans.h"

namespace foothill {
namespace {

enum class Reduction { kNone, kMean, kSum };

// Rows are summed in chunks that depend on their number alone, and the chunks in order.
constexpr int64_t kMostChunks = 512;
constexpr double kNanosecondsPerRow = 4;

std::byte* first_element(const Task& task, const Operand& operand) {
  return task.data(operand.slot) + operand.offset * bytes_of(operand.dtype);
}

// The slots are the operands' places in the task's plan.
struct NllLoss {
  int self_slot;
  int target_slot;
  std::optional<int> weight_slot;
  int out_slot;
  int total_weight_slot;
  Reduction reduction;
  int64_t ignore_index;

  void operator()(const Task& task) const;
};

class NllRun {
 public:
  NllRun(const NllLoss& loss, const Task& task)
      : loss_(loss),
        task_(task),
        self_(task.plan().operands[loss.self_slot]),
        target_(task.plan().operands[loss.target_slot]),
        out_(task.plan().operands[loss.out_slot]) {}

  void run() {
    const bool empty = self_.count() == 0;
    const NllSums sums = empty ? NllSums() : sum_rows();
    if (loss_.reduction == Reduction::kNone) {
      if (empty) clear_losses();
    } else if (loss_.reduction == Reduction::kSum) {
      write_value(out_, sums.loss);
    } else if (empty) {
      write_value(out_, std::numeric_limits<double>::quiet_NaN());
    } else {
      write_value(out_, sums.weight != 0 ? sums.loss / sums.weight : 0);
    }
    write_value(task_.plan().operands[loss_.total_weight_slot], sums.weight);
  }

 private:
  NllInputs inputs() const {
    const bool batched = self_.rank == 2;
    NllInputs inputs{.scores = first_element(task_, self_),
                     .row_stride = batched ? self_.byte_stride(0) : 0,
                     .class_stride = self_.byte_stride(self_.rank - 1),
                     .targets = first_element(task_, target_),
                     .target_stride = batched ? target_.byte_stride(0) : 0,
                     .weights = nullptr,
                     .weight_stride = 0,
                     .rows = target_.count(),
                     .classes = self_.dims[self_.rank - 1],
                     .ignore_index = loss_.ignore_index};
    if (loss_.weight_slot) {
      const Operand& weight = task_.plan().operands[*loss_.weight_slot];
      inputs.weights = first_element(task_, weight);
      inputs.weight_stride = weight.byte_stride(0);
    }
    return inputs;
  }

  NllSums sum_rows() const {
    const NllInputs in = inputs();
    const int64_t chunk_rows = round_up(ceil_div(in.rows, kMostChunks), kNllBlockRows);
    NllSums total;
    if (in.rows <= chunk_rows) {
      total = sum_chunk(in, 0, in.rows);
    } else {
      std::vector<NllSums> chunks(ceil_div(in.rows, chunk_rows));
      parallel_for(
          std::ssize(chunks), task_.plan().work.nanoseconds, [&](int64_t begin, int64_t end) {
            for (int64_t i = begin; i < end; ++i) {
              chunks[i] = sum_chunk(in, i * chunk_rows, std::min(in.rows, (i + 1) * chunk_rows));
            }
          });
      for (const NllSums& chunk : chunks) total.add(chunk);
    }
    if (total.clamped) warn_of_first_bad_target(in);
    if (any_observer()) announce_scores(in);
    return total;
  }

  NllSums sum_chunk(const NllInputs& in, int64_t begin, int64_t end) const {
    const NllKernel kernel = nll_kernel(self_.dtype, target_.dtype);
    NllSums sums;
    float losses[kNllBlockRows];
    for (int64_t row = begin; row < end; row += kNllBlockRows) {
      const int64_t count = std::min(kNllBlockRows, end - row);
      sums.add(kernel(in, row, count, losses));
      if (loss_.reduction == Reduction::kNone) write_losses(losses, row, count);
    }
    return sums;
  }

  Plane losses_from(int64_t row) const {
    const int64_t stride = out_.count() > 1 ? out_.strides[0] : 0;
    return {task_.data(out_.slot), out_.offset + row * stride, 0, stride};
  }

  void write_losses(const float* losses, int64_t row, int64_t count) const {
    std::byte rounded[kNllBlockRows * sizeof(float)];
    conversion_pipeline(ACL_FLOAT, out_.dtype)
        .run({.in = {reinterpret_cast<const std::byte*>(losses)},
              .out = rounded,
              .count = static_cast<size_t>(count)});
    copy_plane_kernel(bits_of(out_.dtype))(losses_from(row), {rounded, 0, 0, 1}, 1, count);
  }

  void clear_losses() const {
    if (out_.count() == 0) return;
    std::byte zero[sizeof(float)]{};
    copy_plane_kernel(bits_of(out_.dtype))(losses_from(0), {zero, 0, 0, 0}, 1, out_.count());
  }

  void write_value(const Operand& output, double value) const {
    conversion_pipeline(ACL_DOUBLE, output.dtype)
        .run({.in = {reinterpret_cast<const std::byte*>(&value)},
              .out = first_element(task_, output),
              .count = 1});
  }

  int64_t target_of(const NllInputs& in, int64_t row) const {
    const std::byte* place = in.targets + row * in.target_stride;
    return target_.dtype == ACL_INT32 ? load_unaligned<int32_t>(place)
                                      : load_unaligned<int64_t>(place);
  }

  void warn_of_first_bad_target(const NllInputs& in) const {
    for (int64_t row = 0; row < in.rows; ++row) {
      const int64_t target = target_of(in, row);
      if (target == in.ignore_index || target == in.clamp(target)) continue;
      return print_first_of_kind(
          {Severity::kWarning,
           "target-out-of-range",
           text("{}: target[{}] is {}, but must be from 0 to {} or ignoreIndex ({})",
                task_.plan().name, row, target, in.classes - 1, in.ignore_index),
           {text("It counts as {}. Later ones are clamped without a warning.", in.clamp(target))}});
    }
  }

  void announce_scores(const NllInputs& in) const {
    for (int64_t row = 0; row < in.rows; ++row) {
      const int64_t target = target_of(in, row);
      if (target == in.ignore_index) continue;
      const int64_t place = in.scores - task_.data(self_.slot) + row * in.row_stride +
                            in.clamp(target) * in.class_stride;
      task_.announce(self_.slot, {place, place + bytes_of(self_.dtype)});
    }
  }

  const NllLoss& loss_;
  const Task& task_;
  const Operand& self_;
  const Operand& target_;
  const Operand& out_;
};

void NllLoss::operator()(const Task& task) const { NllRun(*this, task).run(); }

void check_shapes(const Operand& self, const Operand& target, const Operand* weight,
                  Reduction reduction, const Operand& out, const Operand& total_weight) {
  if (self.rank != 1 && self.rank != 2) {
    refuse("self has shape {}, but it must be [C] or [N, C]", list_text(self.shape()));
  }
  const std::span<const int64_t> batch = self.shape().first(self.rank - 1);
  require_shape(target, batch, "one entry for each row of self");
  if (weight != nullptr) require_shape(*weight, self.shape().last(1), "one entry for each class");
  if (reduction == Reduction::kNone && self.rank == 2) {
    require_shape(out, batch, "one entry for each row of self");
  } else if (out.count() != 1) {
    refuse("out has shape {}, but it must have one element", list_text(out.shape()));
  }
  if (total_weight.rank > 1 || total_weight.count() != 1) {
    refuse("totalWeightOut has shape {}, but it must be [1] or []",
           list_text(total_weight.shape()));
  }
}

}  // namespace

Work plan_nll_loss(const Rules& /*rules*/, const Operand& self, const Operand& target,
                   const Operand* weight, int64_t reduction, int64_t ignore_index,
                   const Operand& out, const Operand& total_weight_out) {
  for (const Operand* operand : {weight, &out, &total_weight_out}) {
    if (operand != nullptr) require_same_dtype(*operand, self);
  }
  if (reduction < 0 || reduction > 2) {
    refuse("reduction is {}, but must be 0 (none), 1 (mean) or 2 (sum)", reduction);
  }
  const NllLoss loss{self.slot,
                     target.slot,
                     weight != nullptr ? std::optional(weight->slot) : std::nullopt,
                     out.slot,
                     total_weight_out.slot,
                     static_cast<Reduction>(reduction),
                     ignore_index};
  check_shapes(self, target, weight, loss.reduction, out, total_weight_out);
  return {.nanoseconds = static_cast<double>(target.count()) * kNanosecondsPerRow, .run = loss};
}

}  // namespace foothill
