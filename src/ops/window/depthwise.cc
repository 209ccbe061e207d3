// Convolutions in which each group is one channel with one filter. A vector holds several channels.
#include <algorithm>

#include "base/arithmetic.h"
#include "ops/window/direct.h"

namespace foothill {
namespace {

// How an image and the elements that it has for each window are cut up.
struct ChannelBlocks {
  static constexpr int64_t kUnit = 16;  // The channels that threads share out: whole vectors.

  ChannelBlocks(const Operand& image_operand, const Operand& windows_operand,
                const WindowAxes& window_axes, bool is_transposed)
      : image(image_operand),
        windows(windows_operand),
        channels(image_operand.dims[1]),
        width(choose_width(std::max(image_operand.count(), windows_operand.count()))),
        slicing(choose_slicing(windows_operand, window_axes, is_transposed)) {}

  // Blocks are wide where that makes the runs in the tensors longer.
  int64_t choose_width(int64_t elements) const {
    constexpr int64_t kWidest = 128;
    constexpr int64_t kFirstCacheFloats = 4 << 10;
    const int64_t positions = elements / channels;
    const int64_t most = image.has_channels_last() ? kWidest : kFirstCacheFloats / positions;
    return kUnit * equal_share(ceil_div(channels, kUnit), std::min(most, kWidest) / kUnit);
  }

  Slicing choose_slicing(const Operand& operand, const WindowAxes& window_axes,
                         bool is_transposed) const {
    constexpr int64_t kSliceFloats = 32 << 10;
    constexpr int64_t kEnoughWindows = 256;  // Only so few are worth joining samples for.
    const int64_t plane = operand.count() / operand.dims[0] / channels;
    return slicing_within(operand.dims[0], window_axes, is_transposed,
                          std::min(std::max(plane, kEnoughWindows), kSliceFloats / width),
                          kEnoughWindows / 2, kSliceFloats / width);
  }

  bool fits() const { return slicing.most_inputs() * width <= kMostStagedFloats; }
  int64_t units() const { return ceil_div(channels, kUnit); }

  StagedImages image;
  StagedImages windows;
  int64_t channels;
  int64_t width;
  Slicing slicing;
};

// One thread's way to a block of channels: where it lies in the tensor, or else in scratch.
class ChannelVectors {
 public:
  ChannelVectors(const Task& task, const ChannelBlocks& blocks, const StagedImages& images,
                 float* scratch, int64_t lanes)
      : task_(task),
        images_(images),
        staged_{scratch, blocks.width},
        lanes_(lanes),
        is_in_place_(blocks.channels % lanes == 0 && images.serves_in_place(task)) {}

  BoxStrides strides(const Box& box) const {
    return is_in_place_ ? images_.strides() : dense_strides(box, staged_.position_pitch);
  }

  float* place_of(const Box& box, Places channels) const {
    return is_in_place_ ? images_.place_of(task_, box, channels.first) : staged_.data;
  }

  // Lanes past the last channel are 0.
  const float* read(const Box& box, Places channels) const {
    if (channels.count() % lanes_ != 0) {
      std::fill_n(staged_.data, positions_in(box) * staged_.position_pitch, 0.0F);
    }
    if (!is_in_place_) images_.read(task_, box, channels, staged_);
    return place_of(box, channels);
  }

  // What has been put at place_of.
  void write(const Box& box, Places channels) const {
    if (!is_in_place_) images_.write(task_, box, channels, staged_);
  }

 private:
  const Task& task_;
  const StagedImages& images_;
  Staged staged_;
  int64_t lanes_;
  bool is_in_place_;
};

void convolve_blocks(const Task& task, const Convolution& job, const ChannelBlocks& blocks,
                     UnitRuns& runs) {
  const IndirectKernels kernels = indirect_kernels();
  const Slicing& slicing = blocks.slicing;
  const int64_t width = blocks.width;
  const auto [source, sums, panel, bias] =
      float_areas({slicing.most_inputs() * width, slicing.most_outputs() * width,
                   slicing.taps() * width, width});
  const ChannelVectors input(task, blocks, blocks.image, source, kernels.lanes);
  const ChannelVectors out(task, blocks, blocks.windows, sums, kernels.lanes);
  const StagedWeights weight(job.weight, 1, false);
  TapPatterns patterns(slicing, width);
  std::fill_n(panel, slicing.taps() * width, 0.0F);
  while (runs.take(width / ChannelBlocks::kUnit)) {
    const Slice slice = slicing.at(runs.line());
    const Places channels = runs.places(ChannelBlocks::kUnit, blocks.channels);
    patterns.move_to(slice, input.strides(slice.inputs), out.strides(slice.outputs));
    weight.read(task, {0, channels, {0, 1}}, panel, width);
    read_padded(task, job.bias, channels, bias, width);
    IndirectSums pass{.source = input.read(slice.inputs, channels),
                      .panel = panel,
                      .sums = out.place_of(slice.outputs, channels),
                      .rows = {},
                      .terms = {},
                      .columns = round_up(channels.count(), kernels.lanes),
                      .start = bias};
    for (const TapPattern& pattern : patterns.all()) {
      pass.rows = pattern.windows;
      pass.terms = pattern.taps;
      kernels.depthwise(pass);
    }
    out.write(slice.outputs, channels);
  }
}

// A thread keeps the sums of many blocks, so that a slice's patterns serve them all.
void sum_blocks(const Task& task, const Operand& partial_sums, const ChannelBlocks& blocks,
                UnitRuns& runs) {
  constexpr int64_t kBlocksAtOnce = 8;
  const IndirectKernels kernels = indirect_kernels();
  const Slicing& slicing = blocks.slicing;
  const int64_t width = blocks.width;
  const int64_t pitch = spread_pitch(kBlocksAtOnce * width);
  const auto [source, panel, sums] = float_areas(
      {slicing.most_inputs() * width, slicing.most_outputs() * width, slicing.taps() * pitch});
  const ChannelVectors image(task, blocks, blocks.image, source, kernels.lanes);
  const ChannelVectors factors(task, blocks, blocks.windows, panel, kernels.lanes);
  TapPatterns patterns(slicing, pitch);
  while (runs.take(kBlocksAtOnce * width / ChannelBlocks::kUnit)) {
    const Places all = runs.places(ChannelBlocks::kUnit, blocks.channels);
    const Places slices = share_of(slicing.count(), runs.line(), partial_sums.dims[0]);
    std::fill_n(sums, slicing.taps() * pitch, 0.0F);
    for (int64_t i = slices.first; i < slices.end; ++i) {
      const Slice slice = slicing.at(i);
      patterns.move_to(slice, image.strides(slice.inputs), factors.strides(slice.outputs));
      for (int64_t first = all.first; first < all.end; first += width) {
        const Places channels{first, std::min(first + width, all.end)};
        IndirectSums pass{.source = image.read(slice.inputs, channels),
                          .panel = factors.read(slice.outputs, channels),
                          .sums = sums + (first - all.first),
                          .rows = {},
                          .terms = {},
                          .columns = round_up(channels.count(), kernels.lanes)};
        for (const TapPattern& pattern : patterns.all()) {
          pass.rows = pattern.taps;
          pass.terms = pattern.windows;
          kernels.depthwise(pass);
        }
      }
    }
    StagedWeights(part_of(partial_sums, runs.line()), 1, false)
        .write(task, {0, all, {0, 1}}, sums, pitch);
  }
}

bool has_a_filter_for_each_channel(const View& weight, int64_t groups) {
  return groups > 1 && weight.dims[0] == groups && weight.dims[1] == 1;
}

}  // namespace

std::optional<WatchedWork> convolve_depthwise(const Convolution& convolution) {
  if (!has_a_filter_for_each_channel(convolution.weight, convolution.groups)) return std::nullopt;
  const ChannelBlocks blocks(convolution.input, convolution.out, convolution.window_axes,
                             convolution.is_transposed);
  if (!blocks.fits()) return std::nullopt;
  const double nanoseconds =
      direct_nanoseconds(convolution.input, convolution.out, convolution.weight);
  const auto run = [=](const Task& task) {
    return share_units(blocks.slicing.count(), blocks.units(), nanoseconds,
                       [&](UnitRuns& runs) { convolve_blocks(task, convolution, blocks, runs); });
  };
  return WatchedWork{nanoseconds, run};
}

std::optional<WatchedWork> sum_windows_depthwise(const WeightGradient& gradient,
                                                 const Operand& sums) {
  if (!has_a_filter_for_each_channel(gradient.out, gradient.groups)) return std::nullopt;
  const ChannelBlocks blocks(gradient.image, gradient.factors, gradient.window_axes, false);
  if (!blocks.fits()) return std::nullopt;
  const double nanoseconds = direct_nanoseconds(gradient.image, gradient.factors, gradient.out);
  const auto run = [=](const Task& task) {
    return share_units(sums.dims[0], blocks.units(), nanoseconds,
                       [&](UnitRuns& runs) { sum_blocks(task, sums, blocks, runs); });
  };
  return WatchedWork{nanoseconds, run};
}

}  // namespace foothill
