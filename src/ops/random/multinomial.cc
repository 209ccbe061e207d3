#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

#include "base/parallel.h"
#include "loops/elementwise/copy.h"
#include "opbase/steps.h"
#include "ops/random/plans.h"
#include "ops/random/stretches.h"

namespace foothill {
namespace {

constexpr double kLargestDouble = std::numeric_limits<double>::max();

// Sample i is where draw i falls among the running sums of the weights.
void pick_independently(std::span<double> weights, DrawReader draws, std::span<int64_t> picks) {
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  for (int64_t& pick : picks) {
    const double mark = fraction_of(draws.next()) * weights.back();
    pick = std::ranges::upper_bound(weights, mark) - weights.begin();
  }
}

// Each category waits for an exponential time whose rate is its weight, and the first ones win.
void pick_distinct(std::span<double> weights, DrawReader draws, std::span<int64_t> picks) {
  const std::span<double> times = weights;
  for (size_t i = 0; i < times.size(); ++i) {
    const double rest = 1 - fraction_of(draws.next());
    times[i] = weights[i] > 0 ? std::min(-std::log(rest) / weights[i], kLargestDouble) : HUGE_VAL;
  }
  std::vector<int64_t> order(times.size());
  std::iota(order.begin(), order.end(), int64_t{0});
  std::partial_sort_copy(order.begin(), order.end(), picks.begin(), picks.end(),
                         [&](int64_t left, int64_t right) {
                           return std::pair(times[left], left) < std::pair(times[right], right);
                         });
}

class Sampling {
 public:
  // `picks` is a temporary.
  Sampling(const Operand& weights, const Operand& picks, bool is_independent,
           const Generator& generator)
      : weights_(Rows::along_last_axes(weights, 1, ACL_DOUBLE)),
        picks_slot_(picks.slot),
        samples_(picks.dims[picks.rank - 1]),
        is_independent_(is_independent),
        generator_(generator) {}

  double nanoseconds() const {
    return static_cast<double>(rows()) *
           (static_cast<double>(categories()) * (is_independent_ ? 3 : 10) +
            static_cast<double>(samples_) * 30);
  }

  void operator()(const Task& task) const {
    auto* all_picks = reinterpret_cast<int64_t*>(task.data(picks_slot_));
    const RandomStream stream = generator_.stream(task);
    parallel_for(rows(), nanoseconds(), [&](int64_t begin, int64_t end) {
      const TileScratch scratch(task, 1, Stretch::kLongest);
      std::vector<double> weights(categories());
      for (int64_t row = begin; row < end; ++row) {
        const std::span picks(all_picks + row * samples_, samples_);
        if (!read_row(scratch, row, weights)) {
          picks[0] = kNoWeight;
        } else if (is_independent_) {
          pick_independently(weights, {stream, row * samples_}, picks);
        } else {
          pick_distinct(weights, {stream, row * categories()}, picks);
        }
      }
    });
    for (int64_t row = 0; row < rows(); ++row) {
      if (all_picks[row * samples_] != kNoWeight) continue;
      refuse("row {} of self has only zeros, but must have a positive weight", row);
    }
  }

 private:
  static constexpr int64_t kNoWeight = -1;

  int64_t rows() const { return weights_.rows().count(); }
  int64_t categories() const { return weights_.columns().count(); }

  // Divided by the largest, so that their sum cannot overflow. False if all are 0.
  bool read_row(const TileScratch& scratch, int64_t row, std::vector<double>& weights) const {
    for (int64_t first = 0; first < categories(); first += Stretch::kLongest) {
      const Tile tile{row, 1, first, std::min(Stretch::kLongest, categories() - first)};
      std::copy_n(weights_.read<double>(scratch, tile, 0), tile.columns, weights.begin() + first);
    }
    const double largest = std::ranges::max(weights);
    if (largest == 0) return false;
    for (double& weight : weights) weight /= largest;
    return true;
  }

  Rows weights_;
  int picks_slot_;
  int64_t samples_;
  bool is_independent_;
  Generator generator_;
};

Work samples_by_weight(const Operand& self, int64_t samples, bool replacement,
                       const Generator& generator, Output out) {
  if (self.rank < 1 || self.rank > 2 || self.dims[self.rank - 1] == 0) {
    refuse("self has shape {}, but it must be [C] or [N, C], with at least one category",
           list_text(self.shape()));
  }
  const int64_t categories = self.dims[self.rank - 1];
  if (samples < 1) refuse("numsamples is {}, but must be positive", samples);
  if (!replacement && samples > categories) {
    refuse("numsamples is {}, but without replacement it must be at most the {} categories",
           samples, categories);
  }
  View shape = self;
  shape.dims[self.rank - 1] = samples;
  const Operand& result =
      out.with_shape(shape.shape(), ACL_INT64, "which has numsamples for each row of self");
  Steps steps;
  const Operand picks = steps.temporary(result.shape(), ACL_INT64);
  const Sampling sampling(self, picks, replacement || samples == 1, generator);
  steps.add(check_elements(self, 0, kLargestDouble, "finite and at least 0"));
  steps.add({.nanoseconds = sampling.nanoseconds(), .run = sampling});
  steps.add(plan_copy(picks, result));
  return steps.finish();
}

}  // namespace

Work plan_multinomial(const Operand& self, int64_t numsamples, bool replacement, int64_t seed,
                      int64_t offset, Output out) {
  return samples_by_weight(self, numsamples, replacement, {seed, offset}, out);
}

Work plan_multinomial_tensor(const Operand& self, int64_t numsamples, bool replacement,
                             const Operand& seed_tensor, const Operand& offset_tensor,
                             int64_t offset, Output out) {
  return samples_by_weight(self, numsamples, replacement, {seed_tensor, offset_tensor, offset},
                           out);
}

}  // namespace foothill
