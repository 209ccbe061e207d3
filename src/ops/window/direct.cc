#include "ops/window/direct.h"

#include <algorithm>
#include <atomic>

#include "base/overflow_watch.h"
#include "base/parallel.h"

namespace foothill {

const TileKernels* bf16_kernels_for(const View& factor, const View& other_factor, int64_t filters,
                                    int64_t window_elements) {
  constexpr int64_t kTileSide = 16;
  const bool suits = factor.dtype == ACL_BF16 && other_factor.dtype == ACL_BF16 &&
                     std::min(filters, window_elements) >= kTileSide;
  return suits ? bf16_tile_kernels() : nullptr;
}

Slicing slicing_within(int64_t samples, const WindowAxes& window_axes, bool is_transposed,
                       int64_t most_outputs, int64_t least_outputs, int64_t most_inputs) {
  for (;; most_outputs /= 2) {
    const Slicing slicing(samples, window_axes, is_transposed, most_outputs);
    if (slicing.most_inputs() <= most_inputs || most_outputs <= least_outputs) return slicing;
  }
}

double direct_nanoseconds(const View& image, const View& windows, const View& weight,
                          double nanoseconds_per_term) {
  constexpr double kNanosecondsPerStaged = 0.25;
  const auto size = [](const View& view) { return static_cast<double>(view.count()); };
  return size(windows) * size(weight) / static_cast<double>(weight.dims[0]) * nanoseconds_per_term +
         (size(image) + size(windows) + size(weight)) * kNanosecondsPerStaged;
}

Operand part_of(Operand sums, int64_t part) {
  sums.offset += part * stride_of(sums, 0);
  std::shift_left(sums.dims.begin(), sums.dims.end(), 1);
  std::shift_left(sums.strides.begin(), sums.strides.end(), 1);
  --sums.rank;
  return sums;
}

bool UnitRuns::take(int64_t most) {
  if (next_ == end_) return false;
  line_ = next_ / length_;
  const int64_t first = next_ % length_;
  units_ = {first, first + equal_share(std::min(end_ - next_, length_ - first), most)};
  next_ += units_.count();
  return true;
}

bool share_units(int64_t lines, int64_t length, double nanoseconds,
                 FunctionRef<void(UnitRuns& runs)> serve) {
  std::atomic<bool> has_overflowed = false;
  parallel_for(lines * length, nanoseconds, [&](int64_t begin, int64_t end) {
    const OverflowWatch watch;
    UnitRuns runs(begin, end, length);
    serve(runs);
    if (watch.has_overflowed()) has_overflowed = true;
  });
  return has_overflowed;
}

}  // namespace foothill
