#include "ops/window/depthwise.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/arithmetic.h"
#include "base/overflow_watch.h"
#include "base/parallel.h"
#include "loops/float_or_double.h"
#include "loops/matrix/factor.h"

namespace foothill {
namespace {

enum LaneArea { kSourceArea, kWeightArea, kResultArea, kStagingArea, kLaneAreas };

constexpr int64_t kChannelLanes = 16;
constexpr int64_t kFewestChannels = 4;
constexpr int64_t kMostPlaneElements = 1 << 16;
constexpr double kNanosecondsPerTap = 0.1;
constexpr double kNanosecondsPerTransposed = 0.3;

// One element from each of several channels.
template <class T>
using Lanes = std::array<T, kChannelLanes>;

int64_t plane_size(const View& view) { return view.count() / view.dims[0] / view.dims[1]; }

bool are_depthwise(const View& image, const View& other_image, const View& weight, int64_t groups) {
  return groups >= kFewestChannels && weight.dims[0] == groups && weight.dims[1] == 1 &&
         std::max({plane_size(image), plane_size(other_image), plane_size(weight)}) <=
             kMostPlaneElements;
}

// An operand with a column for each channel, which is read and written kChannelLanes at a time.
template <class T>
class ChannelColumns {
 public:
  ChannelColumns(const Operand& operand, int channel_axis)
      : rows_(Rows::along(operand, 1U << channel_axis, kDTypeOf<T>)) {}

  // Lanes past the last channel are 0.
  const Lanes<T>* read(const TileScratch& scratch, int64_t row, int64_t rows, int64_t channel,
                       int area) const {
    const Tile tile = tile_at(row, rows, channel);
    if (tile.columns == kChannelLanes) return rows_.read<Lanes<T>>(scratch, tile, area);
    const T* narrow = rows_.read<T>(scratch, tile, kStagingArea);
    auto* lanes = scratch.area<Lanes<T>>(area);
    for (int64_t i = 0; i < rows; ++i) {
      lanes[i] = {};
      std::copy_n(narrow + i * tile.columns, tile.columns, lanes[i].begin());
    }
    return lanes;
  }

  // It spoils the area.
  void write(const TileScratch& scratch, int64_t row, int64_t rows, int64_t channel,
             int area) const {
    const Tile tile = tile_at(row, rows, channel);
    close_gaps<T>({scratch.area<T>(area), kChannelLanes}, rows, tile.columns);
    rows_.write(scratch, tile, scratch.area<T>(area));
  }

 private:
  Tile tile_at(int64_t row, int64_t rows, int64_t channel) const {
    return {row, rows, channel, std::min(kChannelLanes, rows_.columns().count() - channel)};
  }

  Rows rows_;
};

// Neighbouring windows of a line, in all of which one tap is inside the image.
struct TapRun {
  int64_t tap;
  int64_t window;  // The first, counted through the plane.
  int64_t place;   // Where its tap is in the plane.
  int64_t count;
};

class TapRuns {
 public:
  explicit TapRuns(const WindowAxes& window_axes) : window_axes_(window_axes) {
    const WindowAxis& width = window_axes[2];
    for (int64_t tap = 0; tap < width.kernel; ++tap) {
      const auto [first, end] = width.positions_inside(tap);
      const int64_t place = first * width.stride + tap * width.dilation - width.padding;
      if (first < end) in_a_line_.push_back({tap, first, place, end - first});
    }
  }

  int64_t stride() const { return window_axes_[2].stride; }

  template <class Visit>
  void for_each(const Visit& visit) const {
    const auto [depth, height, width] = window_axes_;
    for (int64_t line = 0; line < depth.output * height.output; ++line) {
      const int64_t front = line / height.output * depth.stride - depth.padding;
      const int64_t top = line % height.output * height.stride - height.padding;
      for (int64_t layer = 0; layer < depth.kernel; ++layer) {
        const int64_t z = front + layer * depth.dilation;
        for (int64_t row = 0; row < height.kernel && z >= 0 && z < depth.input; ++row) {
          const int64_t y = top + row * height.dilation;
          if (y < 0 || y >= height.input) continue;
          for (const TapRun& run : in_a_line_) {
            visit(TapRun{(layer * height.kernel + row) * width.kernel + run.tap,
                         line * width.output + run.window,
                         (z * height.input + y) * width.input + run.place, run.count});
          }
        }
      }
    }
  }

 private:
  WindowAxes window_axes_;
  std::vector<TapRun> in_a_line_;
};

template <class T>
void add_multiples(const Lanes<T> weight, const Lanes<T>* __restrict from, int64_t from_step,
                   Lanes<T>* __restrict to, int64_t to_step, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t lane = 0; lane < kChannelLanes; ++lane) {
      to[i * to_step][lane] += weight[lane] * from[i * from_step][lane];
    }
  }
}

template <class T>
void add_dot(const Lanes<T>* factors, const Lanes<T>* image, int64_t step, int64_t count,
             Lanes<T>& total) {
  Lanes<T> sum{};
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t lane = 0; lane < kChannelLanes; ++lane) {
      sum[lane] += factors[i][lane] * image[i * step][lane];
    }
  }
  for (int64_t lane = 0; lane < kChannelLanes; ++lane) total[lane] += sum[lane];
}

// Calls `compute` for each of `parts` and each block of channels. Both it and this return whether
// a sum has overflowed.
bool for_each_block(const Task& task, int64_t parts, int64_t channels, int64_t most_rows,
                    double nanoseconds,
                    FunctionRef<bool(const TileScratch&, int64_t part, int64_t channel)> compute) {
  const int64_t blocks = ceil_div(channels, kChannelLanes);
  std::atomic<bool> has_overflowed = false;
  parallel_for(parts * blocks, nanoseconds, [&](int64_t begin, int64_t end) {
    // An area is sized for COMPLEX128, and no element here is wider than half of that.
    const TileScratch scratch(task, kLaneAreas, most_rows * kChannelLanes / 2);
    for (int64_t i = begin; i < end; ++i) {
      if (compute(scratch, i / blocks, i % blocks * kChannelLanes)) has_overflowed = true;
    }
  });
  return has_overflowed;
}

template <class T>
bool convolve_in(const Task& task, const Convolution& job, double nanoseconds) {
  const ChannelColumns<T> input(job.input, 1);
  const ChannelColumns<T> weight(job.weight, 0);
  const ChannelColumns<T> out(job.out, 1);
  std::optional<ChannelColumns<T>> bias;
  if (job.bias) bias.emplace(*job.bias, 0);
  const int64_t inputs = plane_size(job.input);
  const int64_t outputs = plane_size(job.out);
  const int64_t taps = plane_size(job.weight);
  const TapRuns runs(job.is_transposed ? reversed(job.window_axes) : job.window_axes);
  const auto compute = [&](const TileScratch& scratch, int64_t sample, int64_t channel) {
    auto* sums = scratch.area<Lanes<T>>(kResultArea);
    std::fill_n(sums, outputs,
                bias ? *bias->read(scratch, 0, 1, channel, kWeightArea) : Lanes<T>{});
    const Lanes<T>* from = input.read(scratch, sample * inputs, inputs, channel, kSourceArea);
    const Lanes<T>* weights = weight.read(scratch, 0, taps, channel, kWeightArea);
    const OverflowWatch watch;
    runs.for_each([&](const TapRun& run) {
      if (job.is_transposed) {
        add_multiples(weights[run.tap], from + run.window, 1, sums + run.place, runs.stride(),
                      run.count);
      } else {
        add_multiples(weights[run.tap], from + run.place, runs.stride(), sums + run.window, 1,
                      run.count);
      }
    });
    const bool has_overflowed = watch.has_overflowed();
    out.write(scratch, sample * outputs, outputs, channel, kResultArea);
    return has_overflowed;
  };
  return for_each_block(task, job.out.dims[0], job.groups, std::max({inputs, outputs, taps}),
                        nanoseconds, compute);
}

template <class T>
bool sum_windows_in(const Task& task, const WeightGradient& job, const Operand& partial_sums,
                    double nanoseconds) {
  const ChannelColumns<T> image(job.image, 1);
  const ChannelColumns<T> factors(job.factors, 1);
  const ChannelColumns<T> out(partial_sums, 1);
  const int64_t parts = partial_sums.dims[0];
  const int64_t places = plane_size(job.image);
  const int64_t windows = plane_size(job.factors);
  const int64_t taps = plane_size(job.out);
  const TapRuns runs(job.window_axes);
  const auto compute = [&](const TileScratch& scratch, int64_t part, int64_t channel) {
    auto* sums = scratch.area<Lanes<T>>(kResultArea);
    std::fill_n(sums, taps, Lanes<T>{});
    const OverflowWatch watch;
    for (int64_t sample = part; sample < job.image.dims[0]; sample += parts) {
      const Lanes<T>* from = image.read(scratch, sample * places, places, channel, kSourceArea);
      const Lanes<T>* by = factors.read(scratch, sample * windows, windows, channel, kWeightArea);
      runs.for_each([&](const TapRun& run) {
        add_dot(by + run.window, from + run.place, runs.stride(), run.count, sums[run.tap]);
      });
    }
    const bool has_overflowed = watch.has_overflowed();
    out.write(scratch, part * taps, taps, channel, kResultArea);
    return has_overflowed;
  };
  return for_each_block(task, parts, job.groups, std::max({places, windows, taps}), nanoseconds,
                        compute);
}

double depthwise_nanoseconds(const View& image, const View& other_image, const View& weight) {
  const auto [fewer, more] = std::minmax({image.count(), other_image.count()});
  return static_cast<double>(fewer) * static_cast<double>(plane_size(weight)) * kNanosecondsPerTap +
         (static_cast<double>(fewer) + static_cast<double>(more)) * kNanosecondsPerTransposed;
}

}  // namespace

bool suits_depthwise_loop(const Convolution& convolution) {
  return convolution.computes_in == ACL_FLOAT &&
         are_depthwise(convolution.input, convolution.out, convolution.weight, convolution.groups);
}

bool suits_depthwise_loop(const WeightGradient& gradient) {
  return float_or_double({&gradient.image, &gradient.factors, &gradient.out}) == ACL_FLOAT &&
         are_depthwise(gradient.image, gradient.factors, gradient.out, gradient.groups);
}

Work convolve_depthwise(const Convolution& convolution) {
  const double nanoseconds =
      depthwise_nanoseconds(convolution.input, convolution.out, convolution.weight);
  const auto run = [=](const Task& task) {
    if (convolve_in<float>(task, convolution, nanoseconds)) {
      convolve_in<double>(task, convolution, nanoseconds);
    }
  };
  return {.nanoseconds = nanoseconds, .run = run};
}

Work sum_windows_depthwise(const WeightGradient& gradient, const Operand& sums) {
  const double nanoseconds = depthwise_nanoseconds(gradient.image, gradient.factors, gradient.out);
  const auto run = [=](const Task& task) {
    if (sum_windows_in<float>(task, gradient, sums, nanoseconds)) {
      sum_windows_in<double>(task, gradient, sums, nanoseconds);
    }
  };
  return {.nanoseconds = nanoseconds, .run = run};
}

}  // namespace foothill
