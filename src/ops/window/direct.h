// The fast loops of convolution, for FLOAT, FLOAT16 and BF16 tensors, and what they share. Each
// stages a slice of the input once, and finds the taps in it through a table.
#pragma once

#include <functional>

#include "kernels/tile_product.h"
#include "opbase/steps.h"
#include "ops/window/convolution_product.h"
#include "ops/window/staging.h"
#include "ops/window/weight_gradient.h"

namespace foothill {

// Work that returns whether a more careful loop must do it again: a sum has overflowed on the way,
// or the values do not suit the bfloat16 instructions.
struct WatchedWork {
  double nanoseconds;
  std::function<bool(const Task&)> run;
};

// Each gives nothing for a call that it does not serve. No tensor is empty.
std::optional<WatchedWork> convolve_directly(const Convolution& convolution);
std::optional<WatchedWork> convolve_depthwise(const Convolution& convolution);
std::optional<WatchedWork> convolve_few_filters(const Convolution& convolution);
// Its temporary is in `steps`, to which the caller must add the work.
std::optional<WatchedWork> convolve_in_bf16(const Convolution& convolution, Steps& steps);

// `sums` has an axis before those of the gradient, and the batch is shared out along it.
std::optional<WatchedWork> sum_windows_directly(const WeightGradient& gradient,
                                                const Operand& sums);
std::optional<WatchedWork> sum_windows_depthwise(const WeightGradient& gradient,
                                                 const Operand& sums);
std::optional<WatchedWork> sum_windows_in_bf16(const WeightGradient& gradient, const Operand& sums);

// Null unless the processor has them, both factors are BF16, and a group's filters and a window's
// elements are enough to fill their tiles.
const TileKernels* bf16_kernels_for(const View& factor, const View& other_factor, int64_t filters,
                                    int64_t window_elements);

inline int64_t taps_of(const View& weight) {
  return weight.count() / weight.dims[0] / weight.dims[1];
}

// Beyond these, tables or slices would be too large. They count taps, and floats.
constexpr int64_t kMostDirectTaps = 1024;
constexpr int64_t kMostStagedFloats = 512 << 10;

// Halves the slices, down to about `least_outputs`, until they have at most `most_inputs`.
Slicing slicing_within(int64_t samples, const WindowAxes& window_axes, bool is_transposed,
                       int64_t most_outputs, int64_t least_outputs, int64_t most_inputs);

// The time that the products of these tensors take, and their staging.
double direct_nanoseconds(const View& image, const View& windows, const View& weight,
                          double nanoseconds_per_term = 0.02);

// One of `parts` nearly equal shares of `count`.
inline Places share_of(int64_t count, int64_t part, int64_t parts) {
  return {count * part / parts, count * (part + 1) / parts};
}

// One place along the first axis, without that axis.
Operand part_of(Operand sums, int64_t part);

// One thread's units of work, which lie in lines of equal length.
class UnitRuns {
 public:
  UnitRuns(int64_t begin, int64_t end, int64_t length) : next_(begin), end_(end), length_(length) {}

  // Moves to the next units, which are at most `most` neighbours in one line.
  bool take(int64_t most);

  int64_t line() const { return line_; }
  // What they cover, if each is `width` wide and the line ends at `end`.
  Places places(int64_t width, int64_t end) const {
    return {units_.first * width, std::min(units_.end * width, end)};
  }

 private:
  int64_t next_;
  int64_t end_;
  int64_t length_;
  int64_t line_ = 0;
  Places units_{};
};

// Shares `lines` lines of `length` units each among the threads. `serve` is called once a thread,
// and takes its units from `runs`. Returns whether a sum has overflowed.
bool share_units(int64_t lines, int64_t length, double nanoseconds,
                 FunctionRef<void(UnitRuns& runs)> serve);

}  // namespace foothill
