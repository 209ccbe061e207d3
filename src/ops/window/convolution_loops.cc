#include "ops/window/convolution_loops.h"

#include <algorithm>
#include <bit>

#include "loops/reduce/sums.h"
#include "opbase/steps.h"
#include "ops/window/direct.h"

namespace foothill {
namespace {

bool suit_direct_loops(const Operand& weight, std::initializer_list<const Operand*> others) {
  const auto suits = [](const Operand* operand) {
    return operand == nullptr || (has_float_plane_copies(operand->dtype) && operand->count() > 0);
  };
  return suits(&weight) && std::ranges::all_of(others, suits) &&
         weight.count() / weight.dims[0] / weight.dims[1] <= kMostDirectTaps;
}

// The general loops mend a sum that overflows on the way. They are planned only if one does.
template <class Job>
Work redone_if_overflowed(WatchedWork work, const Job& job) {
  const auto run = [job, first_try = std::move(work.run)](const Task& task) {
    if (first_try(task)) work_of(job).run(task);
  };
  return {.nanoseconds = work.nanoseconds, .run = run};
}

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

}  // namespace

Work convolve(const Convolution& convolution) {
  const Operand* bias = convolution.bias ? &*convolution.bias : nullptr;
  if (suit_direct_loops(convolution.weight, {&convolution.input, bias, &convolution.out})) {
    for (const auto plan : {convolve_depthwise, convolve_directly}) {
      if (auto work = plan(convolution)) return redone_if_overflowed(std::move(*work), convolution);
    }
  }
  return work_of(convolution);
}

Work sum_windows(const WeightGradient& gradient) {
  const Operand& out = gradient.out;
  if (!suit_direct_loops(out, {&gradient.image, &gradient.factors})) return work_of(gradient);
  IntArray shape{parts_for(gradient)};
  shape.insert(shape.end(), out.shape().begin(), out.shape().end());
  Steps steps;
  const Operand sums = shape[0] > 1 ? steps.temporary(shape, ACL_FLOAT) : with_new_axis(out, 0);
  for (const auto plan : {sum_windows_depthwise, sum_windows_directly}) {
    std::optional<WatchedWork> work = plan(gradient, sums);
    if (!work) continue;
    if (shape[0] > 1) {
      work->run = [fill = work->run, add = sum_along(sums, 0b1, out)](const Task& task) {
        if (fill(task)) return true;
        add.run(task);
        return false;
      };
    }
    steps.add(redone_if_overflowed(std::move(*work), gradient));
    return steps.finish();
  }
  return work_of(gradient);
}

}  // namespace foothill
