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

std::span<WindowAxis> height_and_width_of(const Operand& image, const IntArray& kernel_size,
                                          WindowAxes& all) {
  if (image.rank != 3) require_rank(image, 4, "[C, H, W] or [N, C, H, W]");
  const std::span<WindowAxis> window_axes = window_axes_of(image, 2, all);
  set_each(window_axes, &WindowAxis::kernel, "kernelSize", kernel_size, 1);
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
                 bool is_transposed)
    : image_(image),
      planes_(Axes::of(image, (1U << (image.rank - axes)) - 1)),
      window_axes_(window_axes),
      as_(as),
      is_transposed_(is_transposed) {
  for (int back = 1; back <= axes; ++back) strides_[3 - back] = stride_of(image, image.rank - back);
}

std::optional<int64_t> Windows::source_of(int axis, int64_t position, int64_t tap) const {
  const WindowAxis& window_axis = window_axes_[axis];
  const int64_t shift = tap * window_axis.dilation - window_axis.padding;
  if (is_transposed_ && (position - shift) % window_axis.stride != 0) return std::nullopt;
  const int64_t source = is_transposed_ ? (position - shift) / window_axis.stride
                                        : position * window_axis.stride + shift;
  return source >= 0 && source < window_axis.input ? std::optional(source) : std::nullopt;
}

// Fills in those of `count` positions along the width, from `first` on, that the tap finds inside.
template <class Code>
void Windows::gather_line(const std::byte* line, int64_t tap, int64_t first, int64_t count,
                          Code* codes) const {
  const WindowAxis width = window_axes_[2];
  const int64_t step = strides_[2] * static_cast<int64_t>(sizeof(Code));
  const int64_t shift = tap * width.dilation - width.padding;
  if (width.stride == 1 && strides_[2] == 1) {
    const int64_t ahead = is_transposed_ ? -shift : shift;
    const int64_t begin = std::max(first, -ahead);
    const int64_t end = std::min(first + count, width.input - ahead);
    if (begin < end)
      std::memcpy(codes + begin - first, line + (begin + ahead) * step, (end - begin) * step);
    return;
  }
  int64_t position = 0;
  int64_t source = 0;
  if (is_transposed_) {
    source = ceil_div(std::max<int64_t>(first - shift, 0), width.stride);
    position = source * width.stride + shift;
  } else {
    position = std::max(first, ceil_div(std::max<int64_t>(-shift, 0), width.stride));
    source = position * width.stride + shift;
  }
  const int64_t position_step = is_transposed_ ? width.stride : 1;
  const int64_t source_step = is_transposed_ ? 1 : width.stride;
  for (; position < first + count && source < width.input;
       position += position_step, source += source_step) {
    codes[position - first] = load_unaligned<Code>(line + source * step);
  }
}

template <class Code>
void Windows::gather(const Task& task, const Tile& tile, Code* codes) const {
  constexpr int64_t kBytes = sizeof(Code);
  const WindowAxis& height = window_axes_[1];
  const WindowAxis& width = window_axes_[2];
  std::fill_n(codes, tile.size(), Code{});
  for (int64_t done = 0, count = 0; done < tile.columns; done += count) {
    const int64_t line = (tile.column + done) / width.output;
    const int64_t first = (tile.column + done) % width.output;
    const std::array<int64_t, 2> place{line / height.output, line % height.output};
    count = std::min(tile.columns - done, width.output - first);
    // The taps of one row of the window read the same line.
    for (int64_t row = 0, taps_here = 0; row < tile.rows; row += taps_here) {
      const int64_t window_row = (tile.row + row) / width.kernel;
      const int64_t first_tap = (tile.row + row) % width.kernel;
      const int64_t layer = window_row / height.kernel;
      taps_here = std::min(tile.rows - row, width.kernel - first_tap);
      const auto z = source_of(0, place[0], layer % window_axes_[0].kernel);
      const auto y = source_of(1, place[1], window_row % height.kernel);
      if (!z || !y) continue;
      const int64_t start = image_.offset + planes_.offset_of(layer / window_axes_[0].kernel) +
                            *z * strides_[0] + *y * strides_[1];
      for (int64_t i = 0; i < taps_here; ++i) {
        gather_line(task.data(image_.slot) + start * kBytes, first_tap + i, first, count,
                    codes + (row + i) * tile.columns + done);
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
