// A convolution with too few filters to fill a vector, such as the gradient of a network's input.
// Here a vector holds several taps. Each place of the input first gets what it gives through each
// tap and filter, and each window then adds up its own shares.
#include <algorithm>

#include "base/arithmetic.h"
#include "ops/window/direct.h"

namespace foothill {
namespace {

class FewFilters {
 public:
  FewFilters(const Convolution& job, int64_t taps)
      : job_(job),
        kernels_(indirect_kernels()),
        input_(job.input),
        weight_(job.weight, 1, job.is_transposed),
        out_(job.out),
        channels_(job.input.dims[1]),
        filters_(job.out.dims[1]),
        columns_(taps * filters_),
        pitch_(spread_pitch(columns_)),
        block_channels_(equal_share(channels_, kMostChannels)),
        slicing_(
            slicing_within(job.out.dims[0], job.window_axes, job.is_transposed,
                           std::min(kMostOutputs, ceil_div(job.out.count() / filters_, kFewSlices)),
                           kLeastOutputs, kShareFloats / std::max(pitch_, block_channels_))) {}

  bool fits() const {
    return slicing_.most_inputs() * std::max(pitch_, block_channels_) <= kMostStagedFloats;
  }

  double nanoseconds() const {
    return job_.is_transposed ? direct_nanoseconds(job_.out, job_.input, job_.weight)
                              : direct_nanoseconds(job_.input, job_.out, job_.weight);
  }

  bool operator()(const Task& task) const {
    return share_units(slicing_.count(), 1, nanoseconds(),
                       [&](UnitRuns& runs) { serve(task, runs); });
  }

 private:
  static constexpr int64_t kMostChannels = 64;
  static constexpr int64_t kMostOutputs = 16 << 10;
  static constexpr int64_t kLeastOutputs = 256;
  static constexpr int64_t kFewSlices = 4;
  // Neighbouring slices both compute the shares of the lines between them, so slices are large.
  static constexpr int64_t kShareFloats = 256 << 10;

  struct Workspace {
    Staged source;
    float* weights;
    float* panel;
    float* shares;
    std::vector<OffsetPair> places;
    std::vector<OffsetPair> channels;
  };

  void serve(const Task& task, UnitRuns& runs) const {
    const int64_t lanes = kernels_.lanes;
    const int64_t inputs = slicing_.most_inputs();
    const int64_t source_pitch = spread_pitch(block_channels_);
    const auto [source, weights, panel, shares, sums, bias, ones] = float_areas(
        {inputs * source_pitch, block_channels_ * columns_, block_channels_ * kernels_.strip_width,
         inputs * pitch_ + lanes, slicing_.most_outputs() * lanes, lanes, lanes});
    const Workspace work{{source, source_pitch},
                         weights,
                         panel,
                         shares,
                         multiples_of(source_pitch, pitch_, inputs),
                         multiples_of(1, kernels_.strip_width, block_channels_)};
    read_padded(task, job_.bias, {0, filters_}, bias, lanes);
    // The other lanes hold the shares of other taps.
    for (int64_t lane = 0; lane < lanes; ++lane) ones[lane] = lane < filters_ ? 1 : 0;
    TapPatterns patterns(slicing_, filters_);
    std::vector<OffsetPair> terms;
    while (runs.take(1)) {
      const Slice slice = slicing_.at(runs.line());
      compute_shares(task, work, slice.inputs);
      patterns.move_to(slice, dense_strides(slice.inputs, pitch_),
                       dense_strides(slice.outputs, lanes));
      for (const TapPattern& pattern : patterns.all()) {
        terms.clear();
        for (const OffsetPair tap : pattern.taps) terms.push_back({tap.source + tap.other, 0});
        kernels_.depthwise({shares, ones, sums, pattern.windows, terms, lanes, bias});
      }
      out_.write(task, slice.outputs, {0, filters_}, {sums, lanes});
    }
  }

  void compute_shares(const Task& task, const Workspace& work, const Box& inputs) const {
    const int64_t places = positions_in(inputs);
    const int64_t strip = kernels_.strip_width;
    std::fill_n(work.shares, places * pitch_ + kernels_.lanes, 0.0F);
    for (int64_t first = 0; first < channels_; first += block_channels_) {
      const Places channels{first, std::min(first + block_channels_, channels_)};
      input_.read(task, inputs, channels, work.source);
      weight_.read(task, {0, {0, filters_}, channels}, work.weights, filters_);
      for (int64_t column = 0; column < columns_; column += strip) {
        const int64_t width = std::min(strip, columns_ - column);
        if (width < strip) std::fill_n(work.panel, channels.count() * strip, 0.0F);
        for (int64_t row = 0; row < channels.count(); ++row) {
          std::copy_n(work.weights + row * columns_ + column, width, work.panel + row * strip);
        }
        kernels_.dense({.source = work.source.data,
                        .panel = work.panel,
                        .sums = work.shares + column,
                        .rows = std::span(work.places).first(places),
                        .terms = std::span(work.channels).first(channels.count()),
                        .columns = round_up(width, kernels_.lanes)});
      }
    }
  }

  Convolution job_;
  IndirectKernels kernels_;
  StagedImages input_;
  StagedWeights weight_;
  StagedImages out_;
  int64_t channels_;
  int64_t filters_;
  int64_t columns_;  // A place's shares.
  int64_t pitch_;
  int64_t block_channels_;
  Slicing slicing_;
};

}  // namespace

std::optional<WatchedWork> convolve_few_filters(const Convolution& convolution) {
  constexpr int64_t kLeastChannels = 8;
  // An ordinary stride would leave most shares unused.
  const auto uses_all_shares = [&](const WindowAxis& along) {
    return convolution.is_transposed || along.stride == 1;
  };
  const int64_t taps = taps_of(convolution.weight);
  if (convolution.groups > 1 || taps == 1 || convolution.input.dims[1] < kLeastChannels ||
      2 * convolution.out.dims[1] > indirect_kernels().lanes ||
      !std::ranges::all_of(convolution.window_axes, uses_all_shares)) {
    return std::nullopt;
  }
  const FewFilters loop(convolution, taps);
  if (!loop.fits()) return std::nullopt;
  return WatchedWork{loop.nanoseconds(), loop};
}

}  // namespace foothill
