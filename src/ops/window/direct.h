// Convolutions of FLOAT, FLOAT16 and BF16 tensors that gather no windows. A slice of the input is
// staged once, and the kernels find each tap in it through a table. A vector holds several filters.
#pragma once

#include <functional>

#include "ops/window/convolution_product.h"
#include "ops/window/staging.h"
#include "ops/window/weight_gradient.h"

namespace foothill {

// Work in float32 that returns whether a sum has overflowed on the way.
struct WatchedWork {
  double nanoseconds;
  std::function<bool(const Task&)> run;
};

// Each gives nothing for a call that it does not serve. No tensor is empty.
std::optional<WatchedWork> convolve_directly(const Convolution& convolution);
std::optional<WatchedWork> convolve_depthwise(const Convolution& convolution);

// `sums` has an axis before those of the gradient, and the batch is shared out along it.
std::optional<WatchedWork> sum_windows_directly(const WeightGradient& gradient,
                                                const Operand& sums);
std::optional<WatchedWork> sum_windows_depthwise(const WeightGradient& gradient,
                                                 const Operand& sums);

// Beyond these, tables or slices would be too large. They count taps, and floats.
constexpr int64_t kMostDirectTaps = 1024;
constexpr int64_t kMostStagedFloats = 512 << 10;

// Halves the slices, down to about `least_outputs`, until they have at most `most_inputs`.
Slicing slicing_within(int64_t samples, const WindowAxes& window_axes, bool is_transposed,
                       int64_t most_outputs, int64_t least_outputs, int64_t most_inputs);

// The time that the products of these tensors take, and their staging.
double direct_nanoseconds(const View& image, const View& windows, const View& weight);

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
