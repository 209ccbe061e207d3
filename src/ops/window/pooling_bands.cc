#include "ops/window/pooling_bands.h"

#include <atomic>
#include <limits>
#include <optional>
#include <utility>

#include "base/arithmetic.h"
#include "base/overflow_watch.h"
#include "base/parallel.h"
#include "kernels/float_planes.h"

namespace foothill {
namespace {

class PoolingBands {
 public:
  PoolingBands(const PoolingShape& shape, const PoolingEnds& ends)
      : along_(shape.along),
        is_gradient_(ends.is_gradient),
        source_(planes_as_columns(shape, ends.source, ACL_FLOAT)),
        results_(planes_as_columns(shape, ends.results, ACL_FLOAT)),
        planes_(source_.columns().count()),
        cut_axis_(along_[0].input > 1 || along_[0].output > 1 ? 0 : 1),
        source_line_(source_.rows().count() / source_length(cut_axis_)),
        result_line_(results_.rows().count() / result_length(cut_axis_)),
        block_planes_(choose_block_planes()),
        band_lines_(result_length(cut_axis_)) {
    if (ends.source.dtype == ACL_BF16 && !is_gradient_) {
      bf16_source_ = planes_as_columns(shape, ends.source, ACL_BF16);
    }
    while (band_lines_ > 1 && band_positions() > kBandFloats / block_planes_) {
      band_lines_ = ceil_div<int64_t>(band_lines_, 2);
    }
  }

  bool fits() const {
    return planes_ >= kFewestPlanes && band_positions() <= kMostBandFloats / block_planes_ &&
           source_.rows().count() <= std::numeric_limits<int32_t>::max();
  }

  double nanoseconds() const {
    constexpr double kNanosecondsPerBandElement = 0.4;
    const auto positions = static_cast<double>(source_.rows().count() + results_.rows().count());
    return positions * static_cast<double>(planes_) * kNanosecondsPerBandElement;
  }

  // Returns whether a sum has overflowed.
  bool run(const Task& task, const BandRule& rule) const {
    const AllWindows windows{windows_along(0), windows_along(1), windows_along(2)};
    const int64_t bands = ceil_div(result_length(cut_axis_), band_lines_);
    const int64_t blocks = ceil_div(planes_, block_planes_);
    std::atomic<bool> has_overflowed = false;
    parallel_for(blocks * bands, nanoseconds(), [&](int64_t begin, int64_t end) {
      // An area is sized for COMPLEX128, and no element here is wider than half of that.
      const TileScratch scratch(task, PoolingBand::kFreeArea + 1,
                                band_positions() * block_planes_ / 2 + kPooledLanes);
      const OverflowWatch watch;
      for (int64_t i = begin; i < end; ++i) {
        const PoolingBand band = read_band(scratch, windows, i / bands * block_planes_, i % bands);
        rule(band);
        results_.write(scratch, band.results, band.lanes.results);
      }
      if (watch.has_overflowed()) has_overflowed = true;
    });
    return has_overflowed;
  }

 private:
  static constexpr int64_t kFewestPlanes = 3;
  static constexpr int64_t kBandFloats = 16 << 10;
  static constexpr int64_t kMostBandFloats = 256 << 10;

  using AllWindows = std::array<std::vector<WindowPlaces>, 3>;

  int64_t source_length(int axis) const {
    return is_gradient_ ? along_[axis].output : along_[axis].input;
  }
  int64_t result_length(int axis) const {
    return is_gradient_ ? along_[axis].input : along_[axis].output;
  }

  // Blocks are wide where that makes the runs in the tensors longer.
  int64_t choose_block_planes() const {
    constexpr int64_t kWidest = 256;
    constexpr int64_t kFirstCacheFloats = 4 << 10;
    const Rows& image = is_gradient_ ? results_ : source_;
    const int64_t channels = image.columns().run_length();
    if (image.columns().run_stride() == 1 && channels >= kPooledLanes) {
      return channels <= kWidest ? channels : kWidest / 2;
    }
    const int64_t most = kFirstCacheFloats / image.rows().count() / kPooledLanes * kPooledLanes;
    return std::min(std::clamp(most, kPooledLanes, kWidest), planes_);
  }

  // The most that a band has, in the source or in the results.
  int64_t band_positions() const {
    const PoolingAxis& along = along_[cut_axis_];
    const int64_t sources = source_length(cut_axis_);
    int64_t lines = (band_lines_ - 1) * along.stride + along.reach();
    if (along.is_adaptive) {
      lines = ceil_div(band_lines_ * sources, result_length(cut_axis_)) + 1;
    } else if (is_gradient_) {
      lines = ceil_div(band_lines_ + along.kernel - 1, along.stride);
    }
    return std::max(std::min(lines, sources) * source_line_, band_lines_ * result_line_);
  }

  std::vector<WindowPlaces> windows_along(int axis) const {
    std::vector<WindowPlaces> windows(result_length(axis));
    for (int64_t i = 0; i < std::ssize(windows); ++i) {
      const Places places = is_gradient_ ? along_[axis].windows_over(i) : along_[axis].window(i);
      windows[i] = {places.first, places.end};
    }
    return windows;
  }

  // The tile's elements and their type. The kernels can read whole vectors of BF16 where they lie.
  std::pair<const void*, aclDataType> read_source(const TileScratch& scratch,
                                                  const Tile& tile) const {
    const bool is_ragged = tile.columns % kPooledLanes != 0;
    if (bf16_source_ && !is_ragged) {
      if (const std::byte* dense = bf16_source_->dense_place_of(scratch.task(), tile))
        return {dense, ACL_BF16};
    }
    const auto* values = source_.read<float>(scratch, tile, PoolingBand::kSourceArea);
    if (!is_ragged) return {values, ACL_FLOAT};
    auto* own = scratch.area<float>(PoolingBand::kSourceArea);
    if (values != own) std::copy_n(values, tile.size(), own);
    std::fill_n(own + tile.size(), kPooledLanes, 0.0F);
    return {own, ACL_FLOAT};
  }

  PoolingBand read_band(const TileScratch& scratch, const AllWindows& all, int64_t plane,
                        int64_t index) const {
    const int64_t first_line = index * band_lines_;
    const int64_t lines = std::min(band_lines_, result_length(cut_axis_) - first_line);
    std::array<std::span<const WindowPlaces>, 3> windows{all[0], all[1], all[2]};
    windows[cut_axis_] = windows[cut_axis_].subspan(first_line, lines);
    Places read{source_length(cut_axis_), 0};
    for (const WindowPlaces window : windows[cut_axis_]) {
      if (window.first >= window.end) continue;
      read = {std::min(read.first, window.first), std::max(read.end, window.end)};
    }
    if (read.count() < 0) read = {};
    const int64_t planes = std::min(block_planes_, planes_ - plane);
    const Tile source{read.first * source_line_, read.count() * source_line_, plane, planes};
    const auto [values, dtype] = read_source(scratch, source);
    const Tile results{first_line * result_line_, lines * result_line_, plane, planes};
    std::byte* in_place =
        planes % kPooledLanes == 0 ? results_.dense_place_of(scratch.task(), results) : nullptr;
    return {scratch,
            {.planes = planes,
             .source = values,
             .source_dtype = dtype,
             .first_place = source.row,
             .height = source_length(1),
             .width = source_length(2),
             .windows = windows,
             .steps = {along_[0].dilation, along_[1].dilation, along_[2].dilation},
             .results =
                 in_place != nullptr ? reinterpret_cast<float*>(in_place) : scratch.area<float>(1)},
            source,
            results};
  }

  std::array<PoolingAxis, 3> along_;
  bool is_gradient_;
  Rows source_;
  std::optional<Rows> bf16_source_;
  Rows results_;
  int64_t planes_;
  int cut_axis_;
  int64_t source_line_;  // The positions at one place along that axis.
  int64_t result_line_;
  int64_t block_planes_;
  int64_t band_lines_;
};

}  // namespace

Work for_each_band(const PoolingShape& shape, const PoolingEnds& ends,
                   std::function<BandRule()> make_rule, Work by_rows) {
  for (const Operand* operand : {&ends.source, &ends.results}) {
    if (!has_float_plane_copies(operand->dtype) || operand->count() == 0) return by_rows;
  }
  const PoolingBands bands(shape, ends);
  if (!bands.fits()) return by_rows;
  const auto run = [bands, make_rule = std::move(make_rule),
                    run_by_rows = std::move(by_rows.run)](const Task& task) {
    if (bands.run(task, make_rule())) run_by_rows(task);
  };
  return {.nanoseconds = bands.nanoseconds(), .run = run};
}

Rows planes_as_columns(const PoolingShape& shape, const Operand& operand, aclDataType as) {
  return Rows::along(operand, (1U << (operand.rank - shape.axes)) - 1, as);
}

}  // namespace foothill
