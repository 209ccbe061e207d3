#include "ops/window/slices.h"

#include <algorithm>

#include "base/arithmetic.h"

namespace foothill {
namespace {

OffsetPair offset_pair(int64_t source, int64_t other) {
  return {static_cast<int32_t>(source), static_cast<int32_t>(other)};
}

// The taps of one window that are inside the image, along one axis.
struct TapsInside {
  int64_t first = 0;
  int64_t count = 0;
  int64_t place = 0;  // What the first one reads.
};

// How far apart such taps are, and how far apart what they read is.
struct TapSpacing {
  int64_t taps;
  int64_t places;
};

TapSpacing tap_spacing(const WindowAxis& along, bool is_transposed) {
  if (!is_transposed) return {1, along.dilation};
  return {along.tap_period(), -along.tap_period() * along.dilation / along.stride};
}

TapsInside taps_inside(const WindowAxis& along, int64_t position) {
  const int64_t start = position * along.stride - along.padding;
  if (start >= 0 && start + along.reach() <= along.input) return {0, along.kernel, start};
  const int64_t first = ceil_div(std::max<int64_t>(-start, 0), along.dilation);
  const int64_t end =
      std::min(ceil_div(std::max<int64_t>(along.input - start, 0), along.dilation), along.kernel);
  if (first >= end) return {};
  return {first, end - first, start + first * along.dilation};
}

TapsInside transposed_taps_inside(const WindowAxis& along, int64_t position, TapSpacing spacing) {
  const int64_t distance = position + along.padding;
  const int64_t beyond = distance - (along.input - 1) * along.stride;
  const int64_t end = std::min(distance / along.dilation + 1, along.kernel);
  for (int64_t tap = ceil_div(std::max<int64_t>(beyond, 0), along.dilation); tap < end; ++tap) {
    const int64_t rest = distance - tap * along.dilation;
    if (rest % along.stride == 0) {
      return {tap, ceil_div(end - tap, spacing.taps), rest / along.stride};
    }
  }
  return {};
}

bool differ_only_in_samples(const Box& a, const Box& b) {
  const auto same = [](Places x, Places y) { return x.first == y.first && x.end == y.end; };
  return a[0].count() == b[0].count() && std::equal(a.begin() + 1, a.end(), b.begin() + 1, same);
}

}  // namespace

int64_t positions_in(const Box& box) {
  return box[0].count() * box[1].count() * box[2].count() * box[3].count();
}

BoxStrides dense_strides(const Box& box, int64_t pitch) {
  BoxStrides strides;
  for (int axis = 3; axis >= 0; --axis) {
    strides[axis] = pitch;
    pitch *= box[axis].count();
  }
  return strides;
}

int64_t equal_share(int64_t length, int64_t most) {
  return ceil_div(length, ceil_div(length, std::max<int64_t>(most, 1)));
}

Slicing::Slicing(int64_t samples, const WindowAxes& window_axes, bool is_transposed,
                 int64_t most_outputs)
    : along_{{{.input = samples, .output = samples},
              window_axes[0],
              window_axes[1],
              window_axes[2]}},
      is_transposed_(is_transposed) {
  for (int axis = 3; axis >= 0; --axis) {
    lengths_[axis] = equal_share(along_[axis].output, most_outputs);
    most_outputs /= along_[axis].output;
  }
}

int64_t Slicing::count() const {
  int64_t count = 1;
  for (int axis = 0; axis < 4; ++axis) count *= ceil_div(along_[axis].output, lengths_[axis]);
  return count;
}

Slice Slicing::at(int64_t index) const {
  Slice slice;
  for (const int axis : {0, 3, 2, 1}) {
    const int64_t parts = ceil_div(along_[axis].output, lengths_[axis]);
    const int64_t first = index % parts * lengths_[axis];
    index /= parts;
    slice.outputs[axis] = {first, std::min(first + lengths_[axis], along_[axis].output)};
    slice.inputs[axis] = inputs_of(axis, slice.outputs[axis]);
  }
  return slice;
}

// All outputs take all inputs, also those that no window reaches, so that lines stay joined.
Places Slicing::inputs_of(int axis, Places outputs) const {
  const WindowAxis& along = along_[axis];
  if (outputs.count() == along.output) return {0, along.input};
  Places places{outputs.first * along.stride - along.padding,
                (outputs.end - 1) * along.stride - along.padding + along.reach()};
  if (is_transposed_) {
    const int64_t first = outputs.first + along.padding - along.reach() + 1;
    places = {ceil_div(std::max<int64_t>(first, 0), along.stride),
              (outputs.end - 1 + along.padding) / along.stride + 1};
  }
  const int64_t first = std::clamp<int64_t>(places.first, 0, along.input);
  return {first, std::clamp(places.end, first, along.input)};
}

int64_t Slicing::most_outputs() const {
  return lengths_[0] * lengths_[1] * lengths_[2] * lengths_[3];
}

int64_t Slicing::most_inputs() const {
  constexpr int64_t kSaturated = int64_t{1} << 31;
  int64_t count = lengths_[0];
  for (int axis = 1; axis < 4; ++axis) {
    const WindowAxis& along = along_[axis];
    const int64_t length = lengths_[axis];
    const int64_t reached = is_transposed_ ? (length + along.reach() - 2) / along.stride + 1
                                           : (length - 1) * along.stride + along.reach();
    const int64_t inputs = length == along.output ? along.input : std::min(reached, along.input);
    count = std::min(count * std::min(inputs, kSaturated), kSaturated);
  }
  return count;
}

std::span<const TapPattern> TapPatterns::patterns_along(int axis, const Slice& slice,
                                                        int64_t input_stride, int64_t output_stride,
                                                        int64_t tap_stride) {
  const WindowAxis& along = slicing_.along(axis);
  const TapSpacing spacing = tap_spacing(along, slicing_.is_transposed());
  const Places outputs = slice.outputs[axis];
  std::vector<TapPattern>& patterns = by_axis_[axis];
  size_t count = 0;
  for (int64_t position = outputs.first; position < outputs.end; ++position) {
    const TapsInside taps = slicing_.is_transposed()
                                ? transposed_taps_inside(along, position, spacing)
                                : taps_inside(along, position);
    const auto has_them = [&](const TapPattern& pattern) {
      return std::ssize(pattern.taps) == taps.count &&
             (taps.count == 0 || pattern.taps[0].other == taps.first * tap_stride);
    };
    size_t found = count;
    while (found > 0 && !has_them(patterns[found - 1])) --found;
    if (found == 0) {
      found = ++count;
      if (count > patterns.size()) patterns.emplace_back();
      TapPattern& added = patterns[found - 1];
      added.windows.clear();
      added.taps.clear();
      for (int64_t i = 0; i < taps.count; ++i) {
        added.taps.push_back(offset_pair(i * spacing.places * input_stride,
                                         (taps.first + i * spacing.taps) * tap_stride));
      }
    }
    const int64_t place = taps.count > 0 ? taps.place - slice.inputs[axis].first : 0;
    patterns[found - 1].windows.push_back(
        offset_pair(place * input_stride, (position - outputs.first) * output_stride));
  }
  return {patterns.data(), count};
}

bool TapPatterns::move_to(const Slice& slice, const BoxStrides& input_strides,
                          const BoxStrides& output_strides) {
  if (outputs_ && differ_only_in_samples(*outputs_, slice.outputs)) return false;
  outputs_ = slice.outputs;
  std::array<std::span<const TapPattern>, 4> along;
  int64_t tap_stride = tap_pitch_;
  for (int axis = 3; axis >= 0; --axis) {
    along[axis] =
        patterns_along(axis, slice, input_strides[axis], output_strides[axis], tap_stride);
    tap_stride *= slicing_.along(axis).kernel;
  }
  const auto combine = [](const TapPattern& outer, const TapPattern& inner, TapPattern& both) {
    add_all_pairs(outer.windows, inner.windows, both.windows);
    add_all_pairs(outer.taps, inner.taps, both.taps);
  };
  count_ = along[1].size() * along[2].size() * along[3].size();
  if (count_ > patterns_.size()) patterns_.resize(count_);
  TapPattern layers;
  TapPattern lines;
  TapPattern* next = patterns_.data();
  for (const TapPattern& depth : along[1]) {
    combine(along[0][0], depth, layers);
    for (const TapPattern& down : along[2]) {
      combine(layers, down, lines);
      for (const TapPattern& across : along[3]) combine(lines, across, *next++);
    }
  }
  return true;
}

void add_all_pairs(std::span<const OffsetPair> outer, std::span<const OffsetPair> inner,
                   std::vector<OffsetPair>& sums) {
  sums.resize(outer.size() * inner.size());
  OffsetPair* next = sums.data();
  for (const OffsetPair a : outer) {
    for (const OffsetPair b : inner) *next++ = {a.source + b.source, a.other + b.other};
  }
}

std::vector<OffsetPair> multiples_of(int64_t source_step, int64_t other_step, int64_t count) {
  std::vector<OffsetPair> pairs(count);
  for (int64_t i = 0; i < count; ++i) pairs[i] = offset_pair(i * source_step, i * other_step);
  return pairs;
}

}  // namespace foothill
