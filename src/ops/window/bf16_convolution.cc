// A convolution in the processor's bfloat16 instructions: rows of windows times packed weights.
#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/arithmetic.h"
#include "ops/window/direct.h"
#include "ops/window/window_rows.h"

namespace foothill {
namespace {

// The instructions take subnormal numbers for zero, and adding this little could make one.
bool is_tiny(float value) { return value != 0 && std::abs(value) < 0x1p-100F; }

class Bf16Convolution {
 public:
  Bf16Convolution(const Convolution& job, const TileKernels& kernels)
      : job_(job),
        kernels_(kernels),
        input_(job.input),
        out_(job.out),
        channels_(job.input.dims[1] / job.groups),
        filters_(job.out.dims[1] / job.groups),
        unit_(kernels.panel_columns),
        block_filters_(unit_ * equal_share(ceil_div(filters_, unit_), kMostFilters / unit_)),
        slicing_(slicing_within(job.out.dims[0], job.window_axes, job.is_transposed,
                                std::min(kSumFloats / block_filters_, kMostOutputs), kChunkRows,
                                kSourceElements / std::min(channels_, kRunSlack))),
        phases_(slicing_),
        block_channels_(channels_in_rows(kernels, channels_, phases_.taps_in(0))),
        blocks_(ceil_div(channels_, block_channels_)),
        phase_offsets_{0} {
    for (int64_t phase = 0; phase < phases_.count(); ++phase) {
      const int64_t bytes = kernels.right_bytes(phases_.taps_in(phase) * block_channels_, filters_);
      phase_offsets_.push_back(phase_offsets_.back() + bytes);
    }
  }

  bool fits() const { return slicing_.most_inputs() * block_channels_ <= kMostStagedFloats; }
  int64_t packed_bytes() const { return job_.groups * blocks_ * phase_offsets_.back(); }

  double nanoseconds() const {
    return direct_nanoseconds(job_.is_transposed ? job_.out : job_.input,
                              job_.is_transposed ? job_.input : job_.out, job_.weight,
                              kernels_.nanoseconds_per_product);
  }

  // Returns whether the values do not suit the instructions.
  bool run(const Task& task, std::byte* packed) const {
    const int64_t units = ceil_div(filters_, unit_);
    SharedRange weights;
    SharedRange inputs;
    std::atomic<bool> has_tiny_bias = false;
    share_units(job_.groups * blocks_, units,
                static_cast<double>(job_.weight.count()) * kNanosecondsPerPackedWeight,
                [&](UnitRuns& runs) { weights.include(pack_weights(task, runs, packed)); });
    share_units(slicing_.count() * job_.groups, units, nanoseconds(),
                [&](UnitRuns& runs) { inputs.include(serve(task, runs, packed, has_tiny_bias)); });
    return has_tiny_bias ||
           !suits_bf16_instructions(inputs.get(), weights.get(), channels_ * slicing_.taps());
  }

 private:
  static constexpr int64_t kMostFilters = 256;
  static constexpr int64_t kMostOutputs = 1024;
  static constexpr int64_t kSumFloats = 96 << 10;
  static constexpr int64_t kSourceElements = 128 << 10;
  static constexpr int64_t kChunkRows = 96;  // They are gathered and multiplied together.
  static constexpr double kNanosecondsPerPackedWeight = 0.3;

  Places channels_of(int64_t block) const {
    return {block * block_channels_, std::min((block + 1) * block_channels_, channels_)};
  }

  // `filter` starts a panel.
  int64_t packed_offset(int64_t group, int64_t block, int64_t phase, int64_t filter) const {
    return (group * blocks_ + block) * phase_offsets_.back() + phase_offsets_[phase] +
           kernels_.right_bytes(phases_.taps_in(phase) * channels_of(block).count(), filter);
  }

  // As images: a group's filters, its channels, and the taps of a phase.
  Operand filters_of(int64_t group, int64_t phase) const {
    const int64_t count = job_.weight.dims[0] / job_.groups;
    Operand weight = narrowed(phases_.narrow(job_.weight, phase), 0, group * count, count);
    if (job_.is_transposed) {
      std::swap(weight.dims[0], weight.dims[1]);
      std::swap(weight.strides[0], weight.strides[1]);
    }
    return weight;
  }

  MagnitudeRange pack_weights(const Task& task, UnitRuns& runs, std::byte* packed) const {
    const auto [area] = float_areas({unit_ * phases_.taps_in(0) * block_channels_ / 2 + 1});
    MagnitudeRange range;
    while (runs.take(1)) {
      const int64_t group = runs.line() / blocks_;
      const int64_t block = runs.line() % blocks_;
      const Places filters = runs.places(unit_, filters_);
      const Places channels = channels_of(block);
      for (int64_t phase = 0; phase < phases_.count(); ++phase) {
        const StagedImages weight(filters_of(group, phase));
        const int64_t depth = phases_.taps_in(phase) * channels.count();
        weight.read(task, weight.whole(filters), channels,
                    StagedAs<uint16_t>{reinterpret_cast<uint16_t*>(area), channels.count()});
        range.include(kernels_.pack_right(
            {reinterpret_cast<std::byte*>(area), ACL_BF16, 1, depth}, depth, filters.count(),
            packed + packed_offset(group, block, phase, filters.first)));
      }
    }
    return range;
  }

  MagnitudeRange serve(const Task& task, UnitRuns& runs, const std::byte* packed,
                       std::atomic<bool>& has_tiny_bias) const {
    const int64_t pitch = spread_pitch(block_filters_);
    const int64_t row_pitch = WindowRows::pitch_for(phases_.taps_in(0) * block_channels_);
    const int64_t sum_floats = slicing_.most_outputs() * pitch;
    const auto [source, chunk, bias, sums, ordered] = float_areas(
        {WindowRows::scratch_floats(slicing_, block_channels_), kChunkRows * row_pitch / 2, pitch,
         sum_floats, phases_.part_windows() ? sum_floats : 0});
    WindowRows windows(slicing_, phases_, block_channels_, source);
    MagnitudeRange range;
    while (runs.take(block_filters_ / unit_)) {
      const Slice slice = slicing_.at(runs.line() / job_.groups);
      const int64_t group = runs.line() % job_.groups;
      const Places filters = runs.places(unit_, filters_);
      const Places outputs = filters.shifted(group * filters_);
      read_padded(task, job_.bias, outputs, bias, pitch);
      if (std::any_of(bias, bias + pitch, is_tiny)) has_tiny_bias = true;
      for (int64_t block = 0; block < blocks_; ++block) {
        range = windows.read(task, input_, slice, channels_of(block).shifted(group * channels_));
        for (int64_t phase = 0; phase < phases_.count(); ++phase) {
          const Places all = windows.rows_of(phase);
          for (int64_t row = all.first; row < all.end; row += kChunkRows) {
            const Places rows{row, std::min(row + kChunkRows, all.end)};
            windows.gather(phase, rows, reinterpret_cast<uint16_t*>(chunk), row_pitch);
            kernels_.multiply({.rows = rows.count(),
                               .columns = round_up(filters.count(), kernels_.column_step),
                               .depth = phases_.taps_in(phase) * channels_of(block).count(),
                               .left = reinterpret_cast<const std::byte*>(chunk),
                               .left_pitch = 2 * row_pitch,
                               .right = packed + packed_offset(group, block, phase, filters.first),
                               .sums = sums + row * pitch,
                               .sums_pitch = pitch,
                               .addend = block == 0 ? bias : sums + row * pitch,
                               .addend_pitch = block == 0 ? 0 : pitch});
          }
        }
      }
      if (phases_.part_windows()) {
        const Places without_taps = windows.rows_of(phases_.count());
        for (int64_t window = 0; window < without_taps.end; ++window) {
          const int64_t row = windows.row_of(window);
          std::copy_n(row < without_taps.first ? sums + row * pitch : bias, filters.count(),
                      ordered + window * pitch);
        }
      }
      out_.write(task, slice.outputs, outputs, {phases_.part_windows() ? ordered : sums, pitch});
    }
    return range;
  }

  Convolution job_;
  const TileKernels& kernels_;
  StagedImages input_;
  StagedImages out_;
  int64_t channels_;  // Of a group, as the filters are.
  int64_t filters_;
  int64_t unit_;
  int64_t block_filters_;
  Slicing slicing_;
  TapPhases phases_;
  int64_t block_channels_;
  int64_t blocks_;
  std::vector<int64_t> phase_offsets_;  // In the packed weights of a block of channels.
};

}  // namespace

std::optional<WatchedWork> convolve_in_bf16(const Convolution& convolution, Steps& steps) {
  const int64_t filters = convolution.out.dims[1] / convolution.groups;
  const TileKernels* kernels =
      bf16_kernels_for(convolution.input, convolution.weight, filters,
                       convolution.weight.count() / convolution.out.dims[1]);
  if (kernels == nullptr) return std::nullopt;
  const Bf16Convolution tiled(convolution, *kernels);
  if (!tiled.fits()) return std::nullopt;
  const int slot = steps.temporary_bytes(tiled.packed_bytes());
  return WatchedWork{tiled.nanoseconds(),
                     [=](const Task& task) { return tiled.run(task, task.data(slot)); }};
}

}  // namespace foothill
