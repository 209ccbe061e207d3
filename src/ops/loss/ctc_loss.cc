// Connectionist temporal classification. A sequence of S labels has 2S + 1 states: the labels, with
// a blank before, between and after them. A path stays in its state, moves to the next, or skips a
// blank between two different labels. Each sequence of the batch is one thread's work, in doubles.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>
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
  if (a < b) std::swap(a, b);
  if (a < c) std::swap(a, c);
  if (a == kImpossible) return a + b + c;
  // Most states have a term or two that need no exponential.
  const auto share_of = [=](double x) { return x == kImpossible ? 0 : std::exp(x - a); };
  const double sum = (std::isfinite(a) ? 1 : share_of(a)) + share_of(b) + share_of(c);
  return sum == 1 ? a : std::log(sum) + a;
}

// A row for each step of each sequence in turn, from a tensor [T, N, C].
Rows steps_of_sequences(const Operand& operand) {
  return {operand, Axes::of(operand, 0b010).add(operand, 0), Axes::of(operand, 0b100), ACL_DOUBLE};
}

// The arguments that the loss and its gradient share.
class CtcBatch {
 public:
  CtcBatch(Steps& steps, const Operand& log_probs, const Operand& targets,
           const IntArray& input_lengths, const IntArray& target_lengths, int64_t blank)
      : log_probs_(of_rank_three(log_probs)),
        rows_(steps_of_sequences(log_probs)),
        input_lengths_(input_lengths),
        target_lengths_(target_lengths),
        blank_(blank) {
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

  // How many steps are read or written together, if each has the classes or `states`.
  int64_t steps_at_once(int64_t states) const {
    constexpr int64_t kTileElements = 2 << 10;
    return std::max<int64_t>(kTileElements / std::max(classes(), states), 1);
  }

  Tile tile_of(int64_t sequence, int64_t first_step, int64_t count, int64_t columns) const {
    return {sequence * steps() + first_step, count, 0, columns};
  }

  // It uses area 0.
  const double* log_probs_of(const TileScratch& scratch, int64_t sequence, int64_t first_step,
                             int64_t count) const {
    return rows_.read<double>(scratch, tile_of(sequence, first_step, count, classes()), 0);
  }

  // Work that checks every label, and then calls visit(batch, scratch, sequence). The scratch has
  // three areas, each with room for steps_at_once(states) steps.
  template <class Visit>
  Work for_each_sequence(int64_t states, Visit visit) const {
    const double nanoseconds = static_cast<double>(steps()) * static_cast<double>(size()) *
                               (static_cast<double>(most_states()) * kNanosecondsPerState +
                                static_cast<double>(classes()) * kNanosecondsPerClass);
    return {.nanoseconds = nanoseconds, .run = [=, batch = *this](const Task& task) {
              batch.check_labels(task);
              parallel_for(batch.size(), nanoseconds, [&](int64_t begin, int64_t end) {
                const TileScratch scratch(
                    task, 3, batch.steps_at_once(states) * std::max(batch.classes(), states));
                for (int64_t i = begin; i < end; ++i) visit(batch, scratch, i);
              });
            }};
  }

 private:
  static View of_rank_three(const Operand& log_probs) {
    require_rank(log_probs, 3, "[T, N, C]");
    return log_probs;
  }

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
    const int64_t steps = batch.steps_of(sequence);
    const int64_t at_once = batch.steps_at_once(width);
    auto* alpha = scratch.area<double>(1);
    auto* results = scratch.area<double>(2);
    for (int64_t first = 0; first < batch.steps(); first += at_once) {
      const Tile tile =
          batch.tile_of(sequence, first, std::min(at_once, batch.steps() - first), width);
      const int64_t used = std::clamp<int64_t>(steps - first, 0, tile.rows);
      const double* log_probs = batch.log_probs_of(scratch, sequence, first, used);
      std::fill_n(results, tile.size(), kImpossible);
      for (int64_t i = 0; i < used; ++i) {
        advance_paths(states, log_probs + i * batch.classes(), first + i == 0, alpha);
        std::copy_n(alpha, states.size(), results + i * width);
      }
      log_alpha.write(scratch, tile, results);
    }
    double loss = last == 0 ? 0 : -kImpossible;
    if (steps > 0) loss = -log_sum(alpha[last], last > 0 ? alpha[last - 1] : kImpossible);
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
    const int64_t classes = batch.classes();
    const int64_t at_once = batch.steps_at_once(batch.most_states());
    auto* gradients = scratch.area<double>(2);
    for (int64_t end = batch.steps(); end > 0; end -= at_once) {
      const int64_t first = std::max<int64_t>(end - at_once, 0);
      const int64_t used = std::clamp<int64_t>(steps - first, 0, end - first);
      const double* all_log_probs = batch.log_probs_of(scratch, sequence, first, used);
      const auto* alphas =
          log_alpha.read<double>(scratch, batch.tile_of(sequence, first, used, count), 1);
      std::fill(gradients + used * classes, gradients + (end - first) * classes, 0);
      for (int64_t i = used - 1; i >= 0; --i) {
        const double* log_probs = all_log_probs + i * classes;
        const double* alpha = alphas + i * count;
        double* gradient = gradients + i * classes;
        advance_paths(reversed, log_probs, first + i == steps - 1, beta.data());
        for (int64_t c = 0; c < classes; ++c) gradient[c] = std::exp(log_probs[c]) * scale;
        // Both alpha and beta count this step's probability.
        for (int64_t s = 0; s < count; ++s) {
          gradient[reversed[s]] -=
              std::exp(alpha[count - 1 - s] + beta[s] + loss - log_probs[reversed[s]]) * scale;
        }
      }
      grad_input.write(scratch, batch.tile_of(sequence, first, end - first, classes), gradients);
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
                  steps_of_sequences(grad_input.like(log_probs)), zero_infinity}));
  return steps.finish();
}

}  // namespace foothill
