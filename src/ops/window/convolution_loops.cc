#include "ops/window/convolution_loops.h"

#include <algorithm>
#include <bit>

#include "loops/reduce/sums.h"
#include "opbase/steps.h"
#include "ops/window/direct.h"
#include "ops/window/pointwise.h"

namespace foothill {
namespace {

bool suit_direct_loops(const Operand& weight, std::initializer_list<const Operand*> others) {
  const auto suits = [](const Operand* operand) {
    return operand == nullptr || (has_float_plane_copies(operand->dtype) && operand->count() > 0);
  };
  return suits(&weight) && std::ranges::all_of(others, suits) && taps_of(weight) <= kMostDirectTaps;
}

// The loops that serve a call, the fastest first.
class Attempts {
 public:
  void add(std::optional<WatchedWork> work) {
    if (work) attempts_.push_back(std::move(*work));
  }
  bool empty() const { return attempts_.empty(); }

  // Runs them until one is content, and then `finish`. If none is, the general loop does the job.
  // That is planned only then.
  template <class Job>
  Work work_for(const Job& job, const std::optional<Work>& finish = {}) const {
    const auto run = [job, finish, attempts = attempts_](const Task& task) {
      const auto fails = [&](const WatchedWork& attempt) { return attempt.run(task); };
      if (std::ranges::all_of(attempts, fails)) return work_of(job).run(task);
      if (finish) finish->run(task);
    };
    return {.nanoseconds = attempts_[0].nanoseconds, .run = run};
  }

 private:
  std::vector<WatchedWork> attempts_;
};

// A small gradient of many windows is summed in parts, which gives the threads enough to share and
// keeps float32 accurate. The shapes alone decide the cuts.
int64_t parts_for(const WeightGradient& gradient) {
  constexpr int64_t kLeastWindowsInPart = 2 << 10;
  constexpr int64_t kMostParts = 32;
  constexpr int64_t kMostSums = 512 << 10;
  const int64_t windows = gradient.factors.count() / gradient.factors.dims[1];
  const int64_t most =
      std::min({windows / kLeastWindowsInPart, kMostSums / gradient.out.count(), kMostParts});
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::max<int64_t>(most, 1))));
}

Work sum_windows_by_loops(const WeightGradient& gradient) {
  const Operand& out = gradient.out;
  IntArray shape{parts_for(gradient)};
  shape.insert(shape.end(), out.shape().begin(), out.shape().end());
  Steps steps;
  const Operand sums = shape[0] > 1 ? steps.temporary(shape, ACL_FLOAT) : with_new_axis(out, 0);
  Attempts attempts;
  attempts.add(sum_windows_depthwise(gradient, sums));
  if (attempts.empty()) {
    attempts.add(sum_windows_in_bf16(gradient, sums));
    attempts.add(sum_windows_directly(gradient, sums));
  }
  if (attempts.empty()) return work_of(gradient);
  std::optional<Work> add_parts;
  if (shape[0] > 1) add_parts = sum_along(sums, 0b1, out);
  steps.add(attempts.work_for(gradient, add_parts));
  return steps.finish();
}

}  // namespace

Work convolve(const Convolution& convolution) {
  const Operand* bias = convolution.bias ? &*convolution.bias : nullptr;
  if (!suit_direct_loops(convolution.weight, {&convolution.input, bias, &convolution.out})) {
    return work_of(convolution);
  }
  if (std::optional<Work> product = convolve_pointwise(convolution))
    return not_in_place(std::move(*product));
  Steps steps;
  Attempts attempts;
  attempts.add(convolve_depthwise(convolution));
  attempts.add(convolve_few_filters(convolution));
  if (attempts.empty()) {
    attempts.add(convolve_in_bf16(convolution, steps));
    attempts.add(convolve_directly(convolution));
  }
  if (attempts.empty()) return work_of(convolution);
  steps.add(attempts.work_for(convolution));
  return steps.finish();
}

Work sum_windows(const WeightGradient& gradient) {
  const Operand& out = gradient.out;
  if (!suit_direct_loops(out, {&gradient.image, &gradient.factors})) return work_of(gradient);
  if (const std::optional<WeightGradient> turned = exchanged_pointwise(gradient)) {
    return sum_windows_by_loops(*turned);
  }
  return sum_windows_by_loops(gradient);
}

}  // namespace foothill
