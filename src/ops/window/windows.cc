#include "ops/window/windows.h"

#include <algorithm>
#include <cstring>

#include "base/arithmetic.h"
#include "kernels/convert.h"

namespace foothill {
namespace {

// So that no product of two overflows.
constexpr int64_t kLargestSize = (int64_t{1} << 31) - 1;

}  // namespace

void WindowAxis::fit(const Operand& image, bool rounds_up) {
  const int64_t room = input + 2 * padding - reach() + (rounds_up ? stride - 1 : 0);
  if (room < 0) {
    refuse("{} has shape {}, but a window that spans {} must fit its padded length of {}",
           image.name, list_text(image.shape()), reach(), input + 2 * padding);
  }
  output = room / stride + 1;
  if (rounds_up && (output - 1) * stride >= input + padding) --output;
}

Places WindowAxis::positions_inside(int64_t tap) const {
  const auto first_at = [&](int64_t place) {
    return std::min(ceil_div(std::max<int64_t>(place + padding - tap * dilation, 0), stride),
                    output);
  };
  return {first_at(0), first_at(input)};
}

std::span<WindowAxis> window_axes_of(const Operand& image, int axes, WindowAxes& all) {
  const std::span<WindowAxis> window_axes = std::span(all).last(axes);
  for (int i = 0; i < axes; ++i) {
    window_axes[i].input = image.dims[image.rank - axes + i];
    if (window_axes[i].input < 1 || window_axes[i].input > kLargestSize) {
      refuse("{} has shape {}, but its last {} axes must have lengths from 1 to {}", image.name,
             list_text(image.shape()), axes, kLargestSize);
    }
  }
  return window_axes;
}

void require_channels_and(int axes, const Operand& image) {
  if (image.rank != axes + 1) {
    require_rank(image, axes + 2,
                 axes == 2 ? "[C, H, W] or [N, C, H, W]" : "[C, D, H, W] or [N, C, D, H, W]");
  }
}

std::span<WindowAxis> axes_after_channels(const Operand& image, int axes, WindowAxes& all) {
  require_channels_and(axes, image);
  return window_axes_of(image, axes, all);
}

WindowAxes reversed(WindowAxes window_axes) {
  for (WindowAxis& window_axis : window_axes) std::swap(window_axis.input, window_axis.output);
  return window_axes;
}

void set_each(std::span<WindowAxis> window_axes, int64_t WindowAxis::*member, const char* name,
              const IntArray& values, int64_t least) {
  if ((values.size() != 1 && values.size() != window_axes.size()) ||
      std::ranges::min(values) < least || std::ranges::max(values) > kLargestSize) {
    refuse("{} is {}, but must have {} entries or one for all, from {} to {}", name,
           list_text(values), window_axes.size(), least, kLargestSize);
  }
  for (size_t i = 0; i < window_axes.size(); ++i)
    window_axes[i].*member = values[i % values.size()];
}

IntArray shape_after(std::span<const int64_t> leading, std::span<const WindowAxis> window_axes) {
  IntArray shape(leading.begin(), leading.end());
  for (const WindowAxis& window_axis : window_axes) shape.push_back(window_axis.output);
  return shape;
}

Windows::Windows(const Operand& image, int axes, const WindowAxes& window_axes, aclDataType as,
                 Samples samples, bool is_transposed)
    : image_(image), window_axes_(window_axes), as_(as), is_transposed_(is_transposed) {
  const uint32_t in_columns = samples == Samples::kInColumns ? 1 : 0;
  samples_ = Axes::of(image, in_columns);
  planes_ = Axes::of(image, (1U << (image.rank - axes)) - 1 - in_columns);
  for (int back = 1; back <= axes; ++back) strides_[3 - back] = stride_of(image, image.rank - back);
  join_lines();
}

// Where each window is one pixel, lines that follow each other are read as one.
void Windows::join_lines() {
  const auto is_plain = [](const WindowAxis& along) {
    return along.kernel == 1 && along.stride == 1 && along.padding == 0 &&
           along.input == along.output;
  };
  auto& [depth, height, width] = window_axes_;
  if (!is_plain(height) || !is_plain(width) || strides_[1] != width.input * strides_[2]) return;
  width.input = width.output = width.input * height.input;
  height = {};
}

std::optional<int64_t> Windows::source_of(int axis, int64_t position, int64_t tap) const {
  const WindowAxis& window_axis = window_axes_[axis];
  const int64_t shift = tap * window_axis.dilation - window_axis.padding;
  if (is_transposed_ && (position - shift) % window_axis.stride != 0) return std::nullopt;
  const int64_t source = is_transposed_ ? (position - shift) / window_axis.stride
                                        : position * window_axis.stride + shift;
  return source >= 0 && source < window_axis.input ? std::optional(source) : std::nullopt;
}

Windows::Run Windows::run_of(int64_t tap, int64_t first, int64_t count) const {
  const WindowAxis& width = window_axes_[2];
  const int64_t shift = tap * width.dilation - width.padding;
  const auto strides_to = [&](int64_t distance) {
    if (distance <= 0) return int64_t{0};
    return width.stride == 1 ? distance : ceil_div(distance, width.stride);
  };
  if (is_transposed_) {
    const int64_t source = strides_to(first - shift);
    return {source * width.stride + shift, source,
            std::min(strides_to(first + count - shift), width.input) - source};
  }
  const int64_t position = std::max(first, strides_to(-shift));
  return {position, position * width.stride + shift,
          std::min(first + count, strides_to(width.input - shift)) - position};
}

template <class Code>
void Windows::copy_run(const std::byte* from, int64_t count, Code* codes) const {
  constexpr int64_t kBytes = sizeof(Code);
  const int64_t stride = window_axes_[2].stride;
  if (stride == 1 && strides_[2] == 1) {
    std::memcpy(codes, from, count * kBytes);
    return;
  }
  const int64_t to_step = is_transposed_ ? stride : 1;
  const int64_t from_step = is_transposed_ || count == 1 ? strides_[2] : strides_[2] * stride;
  for (int64_t i = 0; i < count; ++i) {
    codes[i * to_step] = load_unaligned<Code>(from + i * from_step * kBytes);
  }
}

template <class Code>
void Windows::gather(const Task& task, const Tile& tile, Code* codes) const {
  constexpr int64_t kBytes = sizeof(Code);
  const auto [depth, height, width] = window_axes_;
  const std::byte* data = task.data(image_.slot);
  // Later rows have the taps of these, in other planes.
  const int64_t period = std::min(tile.rows, taps());
  std::fill_n(codes, tile.size(), Code{});
  for (int64_t done = 0, count = 0; done < tile.columns; done += count) {
    const int64_t line = (tile.column + done) / width.output;
    const int64_t first = (tile.column + done) % width.output;
    const int64_t slice = line / height.output;
    const std::array<int64_t, 2> place{slice % depth.output, line % height.output};
    const int64_t sample = image_.offset + samples_.offset_of(slice / depth.output);
    count = std::min(tile.columns - done, width.output - first);
    // The taps of one row of the window read the same line.
    for (int64_t row = 0, taps_here = 0; row < period; row += taps_here) {
      const int64_t window_row = (tile.row + row) / width.kernel;
      const int64_t first_tap = (tile.row + row) % width.kernel;
      const int64_t layer = window_row / height.kernel;
      const int64_t first_plane = layer / depth.kernel;
      taps_here = std::min(period - row, width.kernel - first_tap);
      const auto z = source_of(0, place[0], layer % depth.kernel);
      const auto y = source_of(1, place[1], window_row % height.kernel);
      if (!z || !y) continue;
      for (int64_t i = 0; i < taps_here; ++i) {
        const Run run = run_of(first_tap + i, first, count);
        if (run.count <= 0) continue;
        const int64_t start =
            sample + *z * strides_[0] + *y * strides_[1] + run.source * strides_[2];
        for (int64_t at = row + i, plane = first_plane; at < tile.rows; at += period, ++plane) {
          copy_run(data + (start + offset_of_plane(plane)) * kBytes, run.count,
                   codes + at * tile.columns + done + run.position - first);
        }
      }
    }
  }
}

const void* Windows::read(const TileScratch& scratch, const Tile& tile, int area) const {
  auto* result = scratch.area<std::byte>(area);
  void* codes = image_.dtype == as_ ? result : scratch.spare();
  switch (bytes_of(image_.dtype)) {
    case 1:
      gather(scratch.task(), tile, static_cast<uint8_t*>(codes));
      break;
    case 2:
      gather(scratch.task(), tile, static_cast<uint16_t*>(codes));
      break;
    case 4:
      gather(scratch.task(), tile, static_cast<uint32_t*>(codes));
      break;
    case 8:
      gather(scratch.task(), tile, static_cast<uint64_t*>(codes));
      break;
    default:
      gather(scratch.task(), tile, static_cast<std::array<uint64_t, 2>*>(codes));
      break;
  }
  if (image_.dtype != as_) {
    conversion_pipeline(image_.dtype, as_)
        .run({.in = scratch.spare(), .out = result, .count = static_cast<size_t>(tile.size())});
  }
  return result;
}

}  // namespace foothill
