// A block of the gradient stays in the second cache while the slices of the batch pass by. Its rows
// are channels and taps, and the terms of its sums are windows.
#include <algorithm>

#include "base/arithmetic.h"
#include "ops/window/direct.h"

namespace foothill {
namespace {

class DirectWeightGradient {
 public:
  DirectWeightGradient(const WeightGradient& job, const Operand& sums)
      : kernels_(indirect_kernels()),
        image_(job.image),
        factors_(job.factors),
        sums_(sums),
        groups_(job.groups),
        channels_(job.out.dims[1]),
        filters_(job.out.dims[0] / groups_),
        taps_(taps_of(job.out)),
        strip_(std::min(kernels_.strip_width, round_up(filters_, kernels_.lanes))),
        unit_(std::min(strip_, kWidestUnit)),
        slicing_(slicing_within(job.image.dims[0], job.window_axes, false, kMostWindows,
                                kMostWindows / 2,
                                kSourceFloats / std::min(channels_, kManyChannels))),
        block_channels_(equal_share(
            channels_, std::min(std::max<int64_t>(kMostRows / taps_, IndirectKernels::kTileRows),
                                kSourceFloats / slicing_.most_inputs()))),
        block_filters_(std::min(round_up(filters_, unit_),
                                round_up(kSumFloats / (block_channels_ * taps_), strip_))),
        nanoseconds_(direct_nanoseconds(job.image, job.factors, job.out)) {}

  bool fits() const { return slicing_.most_inputs() <= kMostStagedFloats; }
  double nanoseconds() const { return nanoseconds_; }

  bool operator()(const Task& task) const {
    return share_units(sums_.dims[0] * groups_ * ceil_div(channels_, block_channels_),
                       ceil_div(filters_, unit_), nanoseconds_,
                       [&](UnitRuns& runs) { serve(task, runs); });
  }

 private:
  static constexpr int64_t kWidestUnit = 32;  // The filters that threads share out.
  static constexpr int64_t kMostWindows = 256;
  static constexpr int64_t kMostRows = 576;
  static constexpr int64_t kSumFloats = 36 << 10;
  static constexpr int64_t kSourceFloats = 48 << 10;
  static constexpr int64_t kManyChannels = 16;
  static constexpr int64_t kFewWindows = 4;

  // What one call of the kernel adds.
  struct Pass {
    std::vector<OffsetPair> rows;
    std::vector<OffsetPair> terms;
  };

  struct Workspace {
    Staged source;
    float* panel;
    Staged sums;
    TapPatterns patterns;
    std::vector<Pass> passes;
    int64_t channels;  // That the passes are for.
  };

  // Many channels fill the kernel's tiles by themselves, so each tap takes all its windows in one
  // pass. With few, each pattern takes all its taps, unless the patterns have few windows.
  void plan_passes(Workspace& work) const {
    const int64_t pitch = work.sums.position_pitch;
    const std::span<const TapPattern> patterns = work.patterns.all();
    const std::vector<OffsetPair> channels =
        multiples_of(work.source.channel_pitch, taps_ * pitch, work.channels);
    if (block_channels_ < kManyChannels &&
        std::ssize(patterns) * kFewWindows <= slicing_.most_outputs()) {
      work.passes.resize(patterns.size());
      for (size_t i = 0; i < patterns.size(); ++i) {
        add_all_pairs(channels, patterns[i].taps, work.passes[i].rows);
        work.passes[i].terms = patterns[i].windows;
      }
      return;
    }
    work.passes.resize(taps_);
    for (int64_t tap = 0; tap < taps_; ++tap) {
      const OffsetPair row{0, static_cast<int32_t>(tap * pitch)};
      add_all_pairs({&row, 1}, channels, work.passes[tap].rows);
      work.passes[tap].terms.clear();
    }
    for (const TapPattern& pattern : patterns) {
      for (const OffsetPair tap : pattern.taps) {
        std::vector<OffsetPair>& terms = work.passes[tap.other / pitch].terms;
        const auto added =
            terms.insert(terms.end(), pattern.windows.begin(), pattern.windows.end());
        std::for_each(added, terms.end(), [&](OffsetPair& term) { term.source += tap.source; });
      }
    }
  }

  void serve(const Task& task, UnitRuns& runs) const {
    const int64_t plane = spread_pitch(slicing_.most_inputs());
    const int64_t pitch = block_filters_ > strip_ ? spread_pitch(block_filters_) : strip_;
    const auto [source, panel, sums] =
        float_areas({block_channels_ * plane, slicing_.most_outputs() * strip_,
                     block_channels_ * taps_ * pitch});
    Workspace work{{source, 1, plane}, panel, {sums, pitch}, {slicing_, pitch}, {}, 0};
    const int64_t blocks = ceil_div(channels_, block_channels_);
    const int64_t parts = sums_.dims[0];
    while (runs.take(block_filters_ / unit_)) {
      const int64_t first = runs.line() % blocks * block_channels_;
      const int64_t part = runs.line() / blocks / groups_;
      const WeightBlock block{runs.line() / blocks % groups_,
                              runs.places(unit_, filters_),
                              {first, std::min(first + block_channels_, channels_)}};
      std::fill_n(sums, block.channels.count() * taps_ * pitch, 0.0F);
      const Places slices = share_of(slicing_.count(), part, parts);
      for (int64_t i = slices.first; i < slices.end; ++i)
        add_slice(task, work, slicing_.at(i), block);
      StagedWeights(part_of(sums_, part), groups_, false).write(task, block, sums, pitch);
    }
  }

  void add_slice(const Task& task, Workspace& work, const Slice& slice,
                 const WeightBlock& block) const {
    if (work.patterns.move_to(slice, dense_strides(slice.inputs, 1),
                              dense_strides(slice.outputs, strip_)) ||
        work.channels != block.channels.count()) {
      work.channels = block.channels.count();
      plan_passes(work);
    }
    image_.read(task, slice.inputs, block.channels.shifted(block.group * channels_), work.source);
    for (int64_t filter = block.filters.first; filter < block.filters.end; filter += strip_) {
      const Places strip{filter, std::min(filter + strip_, block.filters.end)};
      const int64_t columns = round_up(strip.count(), kernels_.lanes);
      if (columns > strip.count()) std::fill_n(work.panel, slicing_.most_outputs() * strip_, 0.0F);
      factors_.read(task, slice.outputs, strip.shifted(block.group * filters_),
                    {work.panel, strip_});
      for (const Pass& pass : work.passes) {
        kernels_.dense({.source = work.source.data,
                        .panel = work.panel,
                        .sums = work.sums.data + (filter - block.filters.first),
                        .rows = pass.rows,
                        .terms = pass.terms,
                        .columns = columns});
      }
    }
  }

  IndirectKernels kernels_;
  StagedImages image_;
  StagedImages factors_;
  Operand sums_;
  int64_t groups_;
  int64_t channels_;  // Of a group, as the filters are.
  int64_t filters_;
  int64_t taps_;
  int64_t strip_;
  int64_t unit_;
  Slicing slicing_;
  int64_t block_channels_;
  int64_t block_filters_;
  double nanoseconds_;
};

}  // namespace

std::optional<WatchedWork> sum_windows_directly(const WeightGradient& gradient,
                                                const Operand& sums) {
  const DirectWeightGradient direct(gradient, sums);
  if (!direct.fits()) return std::nullopt;
  return WatchedWork{direct.nanoseconds(), direct};
}

}  // namespace foothill
