#include "ops/window/window_rows.h"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.h"

namespace foothill {

TapPhases::TapPhases(const Slicing& slicing) : taps_in_{1}, places_{{0, 0}} {
  for (int axis = 0; axis < 3; ++axis) {
    const WindowAxis& along = slicing.along(axis + 1);
    const int64_t period = periods_[axis] = slicing.is_transposed() ? along.tap_period() : 1;
    const int64_t phases = std::min(period, along.kernel);
    const auto taps_from = [&](int64_t first) { return ceil_div(along.kernel - first, period); };
    std::vector<int64_t> taps_in;
    for (const int64_t outer : taps_in_) {
      for (int64_t phase = 0; phase < phases; ++phase) taps_in.push_back(outer * taps_from(phase));
    }
    std::vector<TapPlace> places;
    for (const TapPlace outer : places_) {
      for (int64_t tap = 0; tap < along.kernel; ++tap) {
        places.push_back({outer.phase * phases + tap % period,
                          outer.place * taps_from(tap % period) + tap / period});
      }
    }
    taps_in_ = std::move(taps_in);
    places_ = std::move(places);
  }
}

Operand TapPhases::narrow(Operand weight, int64_t phase) const {
  for (int back = 1; back <= weight.rank - 2; ++back) {
    const int axis = weight.rank - back;
    const int64_t period = periods_[3 - back];
    const int64_t phases = std::min(period, weight.dims[axis]);
    const int64_t first = phase % phases;
    weight = narrowed(weight, axis, first, ceil_div(weight.dims[axis] - first, period), period);
    phase /= phases;
  }
  return weight;
}

int64_t WindowRows::scratch_floats(const Slicing& slicing, int64_t channels) {
  return ((slicing.most_inputs() + 1) * channels + 2 * kRunSlack) / 2;
}

WindowRows::WindowRows(const Slicing& slicing, const TapPhases& phases, int64_t channels,
                       float* scratch)
    : phases_(phases),
      kernels_(run_kernels()),
      patterns_(slicing, 1),
      source_{reinterpret_cast<uint16_t*>(scratch), channels},
      zeros_(static_cast<int32_t>(slicing.most_inputs() * channels)),
      line_(slicing.is_transposed() ? 1 : slicing.along(3).kernel),
      offsets_(phases.count()) {
  std::fill_n(source_.data, 2 * scratch_floats(slicing, channels), 0);
}

MagnitudeRange WindowRows::read(const Task& task, const StagedImages& images, const Slice& slice,
                                Places channels) {
  const int64_t pitch = source_.position_pitch;
  if (patterns_.move_to(slice, dense_strides(slice.inputs, pitch),
                        dense_strides(slice.outputs, 1))) {
    make_tables(positions_in(slice.outputs));
  }
  channels_ = channels.count();
  images.read(task, slice.inputs, channels, source_);
  range_.include(
      kernels_.range_of(source_.data, round_up(positions_in(slice.inputs) * pitch, kRunSlack)));
  return range_;
}

void WindowRows::make_tables(int64_t windows) {
  const auto phase_of = [&](const TapPattern& pattern) {
    if (!phases_.part_windows()) return int64_t{0};
    return pattern.taps.empty() ? phases_.count() : phases_.phase_of(pattern.taps[0].other);
  };
  first_rows_.assign(phases_.count() + 2, 0);
  for (const TapPattern& pattern : patterns_.all()) {
    first_rows_[phase_of(pattern) + 1] += std::ssize(pattern.windows);
  }
  std::partial_sum(first_rows_.begin(), first_rows_.end(), first_rows_.begin());
  for (int64_t phase = 0; phase < phases_.count(); ++phase) {
    offsets_[phase].assign(rows_of(phase).count() * phases_.taps_in(phase), zeros_);
  }
  rows_.resize(windows);
  std::vector<int64_t> next_rows = first_rows_;
  for (const TapPattern& pattern : patterns_.all()) {
    const int64_t phase = phase_of(pattern);
    for (const OffsetPair window : pattern.windows) {
      const int64_t row = phases_.part_windows() ? next_rows[phase]++ : window.other;
      rows_[window.other] = static_cast<int32_t>(row);
      for (const OffsetPair tap : pattern.taps) {
        const int64_t first = (row - first_rows_[phase]) * phases_.taps_in(phase);
        offsets_[phase][first + phases_.place_in_phase(tap.other)] = window.source + tap.source;
      }
    }
  }
}

void WindowRows::gather(int64_t phase, Places rows, uint16_t* to, int64_t pitch) const {
  const int64_t taps = phases_.taps_in(phase);
  kernels_.gather({.source = source_.data,
                   .offsets = offsets_[phase].data() + (rows.first - first_rows_[phase]) * taps,
                   .rows = rows.count(),
                   .runs = taps,
                   .length = channels_,
                   .line = line_,
                   .outside = zeros_,
                   .to = to,
                   .pitch = pitch});
}

int64_t channels_in_rows(const TileKernels& kernels, int64_t channels, int64_t taps) {
  constexpr int64_t kLeast = 8;
  const int64_t most = std::max(kernels.best_depth / taps, kLeast);
  if (most >= channels) return channels;
  const int64_t multiple = most >= kRunSlack ? kRunSlack : kLeast;
  return round_up(equal_share(channels, most / multiple * multiple), multiple);
}

}  // namespace foothill
