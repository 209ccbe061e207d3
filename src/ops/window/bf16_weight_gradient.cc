// The gradient of the weights in the processor's bfloat16 instructions: each filter's factors
// times the rows of windows.
#include <algorithm>

#include "base/arithmetic.h"
#include "ops/window/direct.h"
#include "ops/window/window_rows.h"

namespace foothill {
namespace {

class Bf16WeightGradient {
 public:
  Bf16WeightGradient(const WeightGradient& job, const Operand& sums, const TileKernels& kernels)
      : job_(job),
        kernels_(kernels),
        image_(job.image),
        factors_(job.factors),
        sums_(sums),
        channels_(job.out.dims[1]),
        filters_(job.out.dims[0] / job.groups),
        slicing_(slicing_within(job.image.dims[0], job.window_axes, false, kMostWindows,
                                kMostWindows / 4,
                                kSourceElements / std::min(channels_, kRunSlack))),
        phases_(slicing_),
        block_channels_(channels_in_rows(kernels, channels_, slicing_.taps())),
        blocks_(ceil_div(channels_, block_channels_)),
        block_filters_(kUnit *
                       equal_share(ceil_div(filters_, kUnit), kSumFloats / width() / kUnit)) {}

  bool fits() const { return slicing_.most_inputs() * block_channels_ <= kMostStagedFloats; }

  double nanoseconds() const {
    return direct_nanoseconds(job_.image, job_.factors, job_.out, kernels_.nanoseconds_per_product);
  }

  // Returns whether the values do not suit the instructions.
  bool operator()(const Task& task) const {
    SharedRange images;
    SharedRange factors;
    share_units(sums_.dims[0] * job_.groups * blocks_, ceil_div(filters_, kUnit), nanoseconds(),
                [&](UnitRuns& runs) { serve(task, runs, images, factors); });
    return !suits_bf16_instructions(images.get(), factors.get(),
                                    job_.factors.count() / job_.factors.dims[1]);
  }

 private:
  static constexpr int64_t kUnit = 32;  // The filters that threads share out.
  static constexpr int64_t kMostWindows = 256;
  static constexpr int64_t kSumFloats = 144 << 10;
  static constexpr int64_t kSourceElements = 128 << 10;

  // Of a block of the gradient, whose rows are filters.
  int64_t width() const { return slicing_.taps() * block_channels_; }

  void serve(const Task& task, UnitRuns& runs, SharedRange& images, SharedRange& factors) const {
    const int64_t most = slicing_.most_outputs();
    const int64_t row_pitch = WindowRows::pitch_for(width());
    const int64_t left_pitch = WindowRows::pitch_for(most);
    const auto [source, row_area, right, left_area, sums] =
        float_areas({WindowRows::scratch_floats(slicing_, block_channels_), most * row_pitch / 2,
                     kernels_.right_bytes(most, width()) / kPackedWordBytes,
                     block_filters_ * left_pitch / 2, block_filters_ * width()});
    auto* rows = reinterpret_cast<uint16_t*>(row_area);
    auto* left = reinterpret_cast<uint16_t*>(left_area);
    std::fill_n(left, block_filters_ * left_pitch, 0);
    WindowRows windows(slicing_, phases_, block_channels_, source);
    while (runs.take(block_filters_ / kUnit)) {
      const int64_t first = runs.line() % blocks_ * block_channels_;
      const int64_t group = runs.line() / blocks_ % job_.groups;
      const int64_t part = runs.line() / blocks_ / job_.groups;
      const Places channels{first, std::min(first + block_channels_, channels_)};
      const Places filters = runs.places(kUnit, filters_).shifted(group * filters_);
      const int64_t columns = slicing_.taps() * channels.count();
      const Places slices = share_of(slicing_.count(), part, sums_.dims[0]);
      std::fill_n(sums, filters.count() * columns, 0.0F);
      for (int64_t i = slices.first; i < slices.end; ++i) {
        const Slice slice = slicing_.at(i);
        const int64_t depth = positions_in(slice.outputs);
        images.include(windows.read(task, image_, slice, channels.shifted(group * channels_)));
        windows.gather(0, {0, depth}, rows, row_pitch);
        // The zeros after each row complete its last vector.
        kernels_.pack_right({reinterpret_cast<std::byte*>(rows), ACL_BF16, row_pitch}, depth,
                            round_up(columns, kernels_.column_step),
                            reinterpret_cast<std::byte*>(right));
        factors_.read(task, slice.outputs, filters, StagedAs<uint16_t>{left, 1, left_pitch});
        for (int64_t row = 0; row < filters.count(); ++row) {
          std::fill_n(left + row * left_pitch + depth, kRunSlack, 0);
        }
        factors.include(run_kernels().range_of(left, filters.count() * left_pitch));
        kernels_.multiply({.rows = filters.count(),
                           .columns = columns,
                           .depth = depth,
                           .left = reinterpret_cast<std::byte*>(left),
                           .left_pitch = 2 * left_pitch,
                           .right = reinterpret_cast<std::byte*>(right),
                           .sums = sums,
                           .sums_pitch = columns,
                           .addend = sums,
                           .addend_pitch = columns});
      }
      const StagedImages gradient(part_of(sums_, part));
      gradient.write(task, gradient.whole(filters), channels, {sums, channels.count()});
    }
  }

  WeightGradient job_;
  const TileKernels& kernels_;
  StagedImages image_;
  StagedImages factors_;
  Operand sums_;
  int64_t channels_;  // Of a group, as the filters are.
  int64_t filters_;
  Slicing slicing_;
  TapPhases phases_;
  int64_t block_channels_;
  int64_t blocks_;
  int64_t block_filters_;
};

}  // namespace

std::optional<WatchedWork> sum_windows_in_bf16(const WeightGradient& gradient,
                                               const Operand& sums) {
  const Operand& out = gradient.out;
  const TileKernels* kernels = bf16_kernels_for(
      gradient.image, gradient.factors, out.dims[0] / gradient.groups, out.count() / out.dims[0]);
  if (kernels == nullptr) return std::nullopt;
  const Bf16WeightGradient tiled(gradient, sums, *kernels);
  if (!tiled.fits()) return std::nullopt;
  return WatchedWork{tiled.nanoseconds(), tiled};
}

}  // namespace foothill
