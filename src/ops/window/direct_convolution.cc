// The sums of a slice stay in the second cache while the channels pass by in blocks. A strip of
// the weights is staged just before its use, so nothing is kept for the whole call.
#include <algorithm>

#include "base/arithmetic.h"
#include "ops/window/direct.h"

namespace foothill {
namespace {

class DirectConvolution {
 public:
  explicit DirectConvolution(const Convolution& job)
      : kernels_(indirect_kernels()),
        input_(job.input),
        weight_(job.weight, job.groups, job.is_transposed),
        bias_(job.bias),
        out_(job.out),
        groups_(job.groups),
        channels_(job.input.dims[1] / groups_),
        filters_(job.out.dims[1] / groups_),
        taps_(taps_of(job.weight)),
        strip_(std::min(kernels_.strip_width, round_up(filters_, kernels_.lanes))),
        unit_(std::min(strip_, kWidestUnit)),
        block_filters_(std::min<int64_t>(round_up(filters_, unit_), taps_ > 1 ? 128 : 256)),
        slicing_(choose_slicing(job)),
        block_channels_(choose_block_channels()),
        nanoseconds_(job.is_transposed ? direct_nanoseconds(job.out, job.input, job.weight)
                                       : direct_nanoseconds(job.input, job.out, job.weight)) {}

  bool fits() const { return slicing_.most_inputs() <= kMostStagedFloats; }
  double nanoseconds() const { return nanoseconds_; }

  bool operator()(const Task& task) const {
    return share_units(slicing_.count() * groups_, ceil_div(filters_, unit_), nanoseconds_,
                       [&](UnitRuns& runs) { serve(task, runs); });
  }

 private:
  static constexpr int64_t kWidestUnit = 32;  // The filters that threads share out.
  static constexpr int64_t kFewUnits = 8;
  static constexpr int64_t kSumFloats = 64 << 10;
  static constexpr int64_t kSourceFloats = 48 << 10;
  // The terms of a sum in one block of channels.
  static constexpr int64_t kLeastTerms = 128;
  static constexpr int64_t kMostTerms = 288;
  static constexpr int64_t kFewChannels = 8;  // Fewer are not worth transposing.

  struct Workspace {
    Staged source;
    float* panel;
    Staged sums;
    float* bias;
    TapPatterns patterns;
    std::vector<std::vector<OffsetPair>>
        terms;  // Each pattern's taps, for one channel after another.
  };

  Slicing choose_slicing(const Convolution& job) const {
    constexpr int64_t kMostOutputs = 1024;
    constexpr int64_t kEnoughOutputs = 256;  // For staging the weights to count for little.
    const int64_t units = job.out.count() / filters_ * ceil_div(filters_, unit_);
    const int64_t outputs = std::clamp(std::min(units / kFewUnits, kSumFloats / block_filters_),
                                       kEnoughOutputs, kMostOutputs);
    const int64_t least_channels = std::min(channels_, ceil_div(kLeastTerms, taps_));
    return slicing_within(job.out.dims[0], job.window_axes, job.is_transposed, outputs,
                          kEnoughOutputs / 2, kSourceFloats / least_channels);
  }

  int64_t choose_block_channels() const {
    // A transposed stride gives each window only some of the taps.
    int64_t used_taps = 1;
    for (int axis = 1; axis < 4; ++axis) {
      const WindowAxis& along = slicing_.along(axis);
      used_taps *= slicing_.is_transposed() ? ceil_div(along.kernel, along.stride) : along.kernel;
    }
    const int64_t most = std::min(
        {kMostTerms / used_taps, 8 * kMostTerms / taps_, kSourceFloats / slicing_.most_inputs()});
    if (most >= channels_ || most < kFewChannels) return equal_share(channels_, most);
    return round_up(equal_share(channels_, most / kFewChannels * kFewChannels), kFewChannels);
  }

  void serve(const Task& task, UnitRuns& runs) const {
    const int64_t plane = spread_pitch(slicing_.most_inputs());
    const int64_t sum_pitch = block_filters_ > strip_ ? spread_pitch(block_filters_) : strip_;
    const int64_t source_pitch =
        block_channels_ > 32 ? spread_pitch(block_channels_) : block_channels_;
    const auto [source, panel, sums, bias] =
        float_areas({plane * source_pitch, block_channels_ * taps_ * strip_,
                     slicing_.most_outputs() * sum_pitch, sum_pitch});
    const bool is_planar = block_channels_ < kFewChannels && !input_.has_channels_last();
    Workspace work{is_planar ? Staged{source, 1, plane} : Staged{source, source_pitch},
                   panel,
                   {sums, sum_pitch},
                   bias,
                   {slicing_, strip_},
                   {}};
    const std::vector<OffsetPair> channels =
        multiples_of(work.source.channel_pitch, taps_ * strip_, block_channels_);
    while (runs.take(block_filters_ / unit_)) {
      const Slice slice = slicing_.at(runs.line() / groups_);
      if (work.patterns.move_to(slice, dense_strides(slice.inputs, work.source.position_pitch),
                                dense_strides(slice.outputs, sum_pitch))) {
        const std::span<const TapPattern> patterns = work.patterns.all();
        work.terms.resize(std::max(work.terms.size(), patterns.size()));
        for (size_t i = 0; i < patterns.size(); ++i) {
          add_all_pairs(channels, patterns[i].taps, work.terms[i]);
        }
      }
      compute(task, work, slice, runs.line() % groups_, runs.places(unit_, filters_));
    }
  }

  void compute(const Task& task, const Workspace& work, const Slice& slice, int64_t group,
               Places filters) const {
    const Places outputs = filters.shifted(group * filters_);
    read_padded(task, bias_, outputs, work.bias, work.sums.position_pitch);
    for (int64_t first = 0; first < channels_; first += block_channels_) {
      const Places channels{first, std::min(first + block_channels_, channels_)};
      input_.read(task, slice.inputs, channels.shifted(group * channels_), work.source);
      for (int64_t filter = filters.first; filter < filters.end; filter += strip_) {
        const Places strip{filter, std::min(filter + strip_, filters.end)};
        add_strip(task, work, {group, strip, channels}, filter - filters.first);
      }
    }
    out_.write(task, slice.outputs, outputs, work.sums);
  }

  void add_strip(const Task& task, const Workspace& work, const WeightBlock& block,
                 int64_t column) const {
    const int64_t channels = block.channels.count();
    const int64_t columns = round_up(block.filters.count(), kernels_.lanes);
    if (columns > block.filters.count()) std::fill_n(work.panel, channels * taps_ * strip_, 0.0F);
    weight_.read(task, block, work.panel, strip_);
    const std::span<const TapPattern> patterns = work.patterns.all();
    for (size_t i = 0; i < patterns.size(); ++i) {
      kernels_.dense({.source = work.source.data,
                      .panel = work.panel,
                      .sums = work.sums.data + column,
                      .rows = patterns[i].windows,
                      .terms = std::span(work.terms[i]).first(channels * patterns[i].taps.size()),
                      .columns = columns,
                      .start = block.channels.first == 0 ? work.bias + column : nullptr});
    }
  }

  IndirectKernels kernels_;
  StagedImages input_;
  StagedWeights weight_;
  std::optional<Operand> bias_;
  StagedImages out_;
  int64_t groups_;
  int64_t channels_;  // Of a group, as the filters are.
  int64_t filters_;
  int64_t taps_;
  int64_t strip_;
  int64_t unit_;
  int64_t block_filters_;
  Slicing slicing_;
  int64_t block_channels_;
  double nanoseconds_;
};

}  // namespace

std::optional<WatchedWork> convolve_directly(const Convolution& convolution) {
  const DirectConvolution direct(convolution);
  if (!direct.fits()) return std::nullopt;
  return WatchedWork{direct.nanoseconds(), direct};
}

}  // namespace foothill
