// Windows that slide over the last axes of an image, as a matrix that is never made whole: a row
// for each channel and place in the window, and a column for each position of the window.
#pragma once

#include <numeric>
#include <span>

#include "loops/rows/rows.h"
#include "opbase/descriptors.h"

namespace foothill {

// The numbers from `first` to just before `end`.
struct Places {
  int64_t first;
  int64_t end;

  int64_t count() const { return end - first; }
  Places shifted(int64_t by) const { return {first + by, end + by}; }
};

// How the window moves along one axis. At position p, its tap t reads the place
// p * stride + t * dilation - padding.
struct WindowAxis {
  int64_t input = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t padding = 0;
  int64_t dilation = 1;
  int64_t output = 1;

  int64_t reach() const { return dilation * (kernel - 1) + 1; }
  // In a transposed convolution, tap t takes input i to output i * stride + t * dilation - padding.
  // Taps that are this far apart reach the same outputs. Together with those they form a phase.
  int64_t tap_period() const { return stride / std::gcd(stride, dilation); }
  // Sets `output`, and fails if no window fits. With `rounds_up`, the last may hang over the end.
  void fit(const Operand& image, bool rounds_up = false);
  // The positions at which a tap is inside the input.
  Places positions_inside(int64_t tap) const;
};

// Depth, height and width. An image with fewer axes has the last ones.
using WindowAxes = std::array<WindowAxis, 3>;

// The last `axes` of `all`, with their `input` taken from the last axes of `image`.
std::span<WindowAxis> window_axes_of(const Operand& image, int axes, WindowAxes& all);

// The image's shape must be [C] or [N, C], and then `axes` more, which is 2 or 3.
void require_channels_and(int axes, const Operand& image);

// window_axes_of for such an image.
std::span<WindowAxis> axes_after_channels(const Operand& image, int axes, WindowAxes& all);

// With each input and output exchanged, as a gradient needs them.
WindowAxes reversed(WindowAxes window_axes);

// Sets one member of each from `values`, which has an entry for each or one for all.
void set_each(std::span<WindowAxis> window_axes, int64_t WindowAxis::*member, const char* name,
              const IntArray& values, int64_t least);

// `leading`, and then each axis's output.
IntArray shape_after(std::span<const int64_t> leading, std::span<const WindowAxis> window_axes);

class Windows {
 public:
  // Whether the image's first axis numbers rows, as its channels do, or columns.
  enum class Samples { kInRows, kInColumns };

  // Tiles have elements of `as`. What lies outside the image counts as 0. In a transposed
  // convolution the stride is between the inputs and not between the windows.
  Windows(const Operand& image, int axes, const WindowAxes& window_axes, aclDataType as,
          Samples samples, bool is_transposed = false);

  int64_t taps() const {
    return window_axes_[0].kernel * window_axes_[1].kernel * window_axes_[2].kernel;
  }

  // Rows count through the planes of the image, and each plane's taps.
  const void* read(const TileScratch& scratch, const Tile& tile, int area) const;

 private:
  // Positions along the width that one tap finds inside the image, and the first place it reads.
  struct Run {
    int64_t position;
    int64_t source;
    int64_t count;
  };

  void join_lines();
  template <class Code>
  void gather(const Task& task, const Tile& tile, Code* codes) const;
  template <class Code>
  void copy_run(const std::byte* from, int64_t count, Code* codes) const;
  // Of the `count` positions from `first` on.
  Run run_of(int64_t tap, int64_t first, int64_t count) const;
  // The place in the image that a tap reads, or nothing if that is outside.
  std::optional<int64_t> source_of(int axis, int64_t position, int64_t tap) const;
  int64_t offset_of_plane(int64_t plane) const {
    return plane < planes_.run_length() ? plane * planes_.run_stride() : planes_.offset_of(plane);
  }

  Operand image_;
  Axes samples_;
  Axes planes_;
  WindowAxes window_axes_;
  std::array<int64_t, 3> strides_{};
  aclDataType as_;
  bool is_transposed_;
};

}  // namespace foothill
