// Connectionist temporal classification. A sequence of S labels has 2S + 1 states: the labels, with
// a blank before, between and after them. A path stays in its state, moves to the next, or skips a
// blank between two different labels. Each sequence of the batch is one thread's work, in doubles.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "base/parallel.h"
#include "loops/elementwise/copy.h"
#include "loops/rows/rows.h"
#include "opbase/steps.h"
#include "ops/loss/plans.h"

namespace foothill {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();
constexpr double kNanosecondsPerState = 30;
constexpr double kNanosecondsPerClass = 6;

// log(e^a + e^b + e^c)
double log_sum(double a, double b, double c = kImpossible) {
  const double most = std::max({a, b, c});
  if (most == kImpossible) return a + b + c;
  return std::log(std::exp(a - most) + std::exp(b - most) + std::exp(c - most)) + most;
}

// The arguments that the loss and its gradient share.
class CtcBatch {
 public:
  CtcBatch(Steps& steps, const Operand& log_probs, const Operand& targets,
           const IntArray& input_lengths, const IntArray& target_lengths, int64_t blank)
      : log_probs_(log_probs),
        rows_(Rows::along_last_axes(with_an_axis(log_probs), 1, ACL_DOUBLE)),
        input_lengths_(input_lengths),
        target_lengths_(target_lengths),
        blank_(blank) {
    require_rank(log_probs, 3, "[T, N, C]");
    if (blank < 0 || blank >= classes()) {
      refuse("blank is {}, but must be from 0 to {}", blank, classes() - 1);
    }
    check_lengths("inputLengths", input_lengths, log_probs.dims[0]);
    locate_targets(targets);
    const Operand labels = steps.temporary(targets.shape(), ACL_INT64);
    steps.add(plan_copy(targets, labels));
    labels_slot_ = labels.slot;
  }

  int64_t steps() const { return log_probs_.dims[0]; }
  int64_t size() const { return log_probs_.dims[1]; }
  int64_t classes() const { return log_probs_.dims[2]; }
  int64_t most_states() const { return 2 * longest_target_ + 1; }
  int64_t steps_of(int64_t sequence) const { return input_lengths_[sequence]; }

  // It may have room for more states, which torch_npu gives it.
  void check_log_alpha(const Operand& log_alpha) const {
    if (log_alpha.rank != 3 || log_alpha.dims[0] != size() || log_alpha.dims[1] != steps() ||
        log_alpha.dims[2] < most_states()) {
      refuse("logAlpha has shape {}, but it must be [{}, {}, at least {}]",
             list_text(log_alpha.shape()), size(), steps(), most_states());
    }
  }

  // The class of each state.
  std::vector<int64_t> states_of(const Task& task, int64_t sequence) const {
    std::vector<int64_t> states(2 * target_lengths_[sequence] + 1, blank_);
    for (int64_t i = 0; i < target_lengths_[sequence]; ++i) {
      states[2 * i + 1] = label(task, sequence, i);
    }
    return states;
  }

  Tile tile_at(int64_t step, int64_t sequence) const {
    return {step * size() + sequence, 1, 0, classes()};
  }

  // It uses area 0.
  const double* log_probs_at(const TileScratch& scratch, int64_t step, int64_t sequence) const {
    return rows_.read<double>(scratch, tile_at(step, sequence), 0);
  }

  // Work that checks every label, and then calls visit(batch, scratch, sequence). The scratch has
  // three areas, each with room for the classes or for `states`.
  template <class Visit>
  Work for_each_sequence(int64_t states, Visit visit) const {
    const double nanoseconds = static_cast<double>(steps()) * static_cast<double>(size()) *
                               (static_cast<double>(most_states()) * kNanosecondsPerState +
                                static_cast<double>(classes()) * kNanosecondsPerClass);
    return {.nanoseconds = nanoseconds, .run = [=, batch = *this](const Task& task) {
              batch.check_labels(task);
              parallel_for(batch.size(), nanoseconds, [&](int64_t begin, int64_t end) {
                const TileScratch scratch(task, 3, std::max(batch.classes(), states));
                for (int64_t i = begin; i < end; ++i) visit(batch, scratch, i);
              });
            }};
  }

 private:
  void check_lengths(const char* name, const IntArray& lengths, int64_t most) const {
    if (std::ssize(lengths) != size()) {
      refuse("{} has {} entries, but it must have {}, one for each sequence", name, lengths.size(),
             size());
    }
    for (size_t i = 0; i < lengths.size(); ++i) {
      if (lengths[i] < 0 || lengths[i] > most) {
        refuse("{}[{}] is {}, but must be from 0 to {}", name, i, lengths[i], most);
      }
    }
  }

  void locate_targets(const Operand& targets) {
    const bool is_padded = targets.rank == 2 && targets.dims[0] == size();
    if (!is_padded && targets.rank != 1) {
      refuse("targets has shape {}, but it must have one axis, or be [{}, S]",
             list_text(targets.shape()), size());
    }
    check_lengths("targetLengths", target_lengths_, targets.dims[targets.rank - 1]);
    int64_t start = 0;
    for (const int64_t length : target_lengths_) {
      if (length > targets.count() - start) {
        refuse("targets has {} labels, but targetLengths adds up to more", targets.count());
      }
      starts_.push_back(start);
      start += is_padded ? targets.dims[1] : length;
      longest_target_ = std::max(longest_target_, length);
    }
  }

  int64_t label(const Task& task, int64_t sequence, int64_t place) const {
    return reinterpret_cast<const int64_t*>(task.data(labels_slot_))[starts_[sequence] + place];
  }

  void check_labels(const Task& task) const {
    for (int64_t sequence = 0; sequence < size(); ++sequence) {
      for (int64_t i = 0; i < target_lengths_[sequence]; ++i) {
        const int64_t value = label(task, sequence, i);
        if (value >= 0 && value < classes()) continue;
        throw Error::of_index(
            ACLNN_ERR_PARAM_INVALID,
            text("label {} of sequence {} in targets is {}, but must be from 0 to {}", i, sequence,
                 value, classes() - 1));
      }
    }
  }

  View log_probs_;
  Rows rows_;
  IntArray input_lengths_;
  IntArray target_lengths_;
  int64_t blank_;
  IntArray starts_;  // Of each sequence's labels.
  int64_t longest_target_ = 0;
  int labels_slot_ = 0;
};

// Takes the log-probability of being in each state one step on. With the states reversed, it takes
// it one step back.
void advance_paths(const std::vector<int64_t>& states, const double* log_probs, bool is_first,
                   double* paths) {
  for (int64_t s = std::ssize(states) - 1; s >= 0; --s) {
    const bool may_skip = s > 1 && states[s] != states[s - 2];
    const double start = s < 2 ? 0 : kImpossible;
    const double before = is_first ? start
                                   : log_sum(paths[s], s > 0 ? paths[s - 1] : kImpossible,
                                             may_skip ? paths[s - 2] : kImpossible);
    paths[s] = before + log_probs[states[s]];
  }
}

struct CtcForward {
  Rows losses;
  Rows log_alpha;

  void operator()(const CtcBatch& batch, const TileScratch& scratch, int64_t sequence) const {
    const std::vector<int64_t> states = batch.states_of(scratch.task(), sequence);
    const int64_t last = std::ssize(states) - 1;
    const int64_t width = log_alpha.columns().count();
    auto* alpha = scratch.area<double>(1);
    std::fill_n(alpha, width, kImpossible);
    double loss = last == 0 ? 0 : -kImpossible;
    for (int64_t step = 0; step < batch.steps(); ++step) {
      if (step < batch.steps_of(sequence)) {
        advance_paths(states, batch.log_probs_at(scratch, step, sequence), step == 0, alpha);
        loss = -log_sum(alpha[last], last > 0 ? alpha[last - 1] : kImpossible);
      } else {
        std::fill_n(alpha, width, kImpossible);
      }
      log_alpha.write(scratch, {sequence * batch.steps() + step, 1, 0, width}, alpha);
    }
    losses.write(scratch, {sequence, 1, 0, 1}, &loss);
  }
};

struct CtcBackward {
  Rows grad_output;
  Rows losses;
  Rows log_alpha;
  Rows grad_input;
  bool zero_infinity;

  void operator()(const CtcBatch& batch, const TileScratch& scratch, int64_t sequence) const {
    const double scale = *grad_output.read<double>(scratch, {sequence, 1, 0, 1}, 1);
    const double loss = *losses.read<double>(scratch, {sequence, 1, 0, 1}, 1);
    const int64_t steps = zero_infinity && loss == -kImpossible ? 0 : batch.steps_of(sequence);
    std::vector<int64_t> reversed = batch.states_of(scratch.task(), sequence);
    std::ranges::reverse(reversed);
    const int64_t count = std::ssize(reversed);
    std::vector<double> beta(count);
    auto* gradient = scratch.area<double>(2);
    std::fill_n(gradient, batch.classes(), 0);
    for (int64_t step = batch.steps() - 1; step >= 0; --step) {
      if (step < steps) {
        const double* log_probs = batch.log_probs_at(scratch, step, sequence);
        const double* alpha =
            log_alpha.read<double>(scratch, {sequence * batch.steps() + step, 1, 0, count}, 1);
        advance_paths(reversed, log_probs, step == steps - 1, beta.data());
        for (int64_t c = 0; c < batch.classes(); ++c) gradient[c] = std::exp(log_probs[c]) * scale;
        // Both alpha and beta count this step's probability.
        for (int64_t s = 0; s < count; ++s) {
          gradient[reversed[s]] -=
              std::exp(alpha[count - 1 - s] + beta[s] + loss - log_probs[reversed[s]]) * scale;
        }
      }
      grad_input.write(scratch, batch.tile_at(step, sequence), gradient);
    }
  }
};

Rows one_for_each_sequence(const Operand& operand, const CtcBatch& batch) {
  require_shape(operand, std::array{batch.size()}, "an entry for each sequence");
  return Rows::along(operand, 0, ACL_DOUBLE);
}

}  // namespace

// An infinite loss is kept whatever zeroInfinity says, since it is how the gradient knows.
Work plan_ctc_loss(const Operand& log_probs, const Operand& targets, const IntArray& input_lengths,
                   const IntArray& target_lengths, int64_t blank, bool /*zero_infinity*/,
                   Output neg_log_likelihood, Output log_alpha) {
  Steps steps;
  const CtcBatch batch(steps, log_probs, targets, input_lengths, target_lengths, blank);
  const Operand& losses = neg_log_likelihood.given_or(std::array{batch.size()}, log_probs.dtype);
  const Operand& alpha = log_alpha.given_or(
      std::array{batch.size(), batch.steps(), batch.most_states()}, log_probs.dtype);
  batch.check_log_alpha(alpha);
  steps.add(batch.for_each_sequence(alpha.dims[2],
                                    CtcForward{one_for_each_sequence(losses, batch),
                                               Rows::along_last_axes(alpha, 1, ACL_DOUBLE)}));
  return steps.finish();
}

Work plan_ctc_loss_backward(const Operand& grad_output, const Operand& log_probs,
                            const Operand& targets, const IntArray& input_lengths,
                            const IntArray& target_lengths, const Operand& neg_log_likelihood,
                            const Operand& log_alpha, int64_t blank, bool zero_infinity,
                            Output grad_input) {
  Steps steps;
  const CtcBatch batch(steps, log_probs, targets, input_lengths, target_lengths, blank);
  batch.check_log_alpha(log_alpha);
  steps.add(batch.for_each_sequence(
      batch.most_states(),
      CtcBackward{one_for_each_sequence(grad_output, batch),
                  one_for_each_sequence(neg_log_likelihood, batch),
                  Rows::along_last_axes(log_alpha, 1, ACL_DOUBLE),
                  Rows::along_last_axes(grad_input.like(log_probs), 1, ACL_DOUBLE),
                  zero_infinity}));
  return steps.finish();
}

}  // namespace foothill
