// A batch of images in slices that fit a cache, and the taps that each window of a slice has inside
// the image. Loops that go by these need neither padding nor the zeros of a transposed stride.
#pragma once

#include <optional>
#include <vector>

#include "kernels/indirect_sums.h"
#include "ops/window/windows.h"

namespace foothill {

// Samples, depth, height and width. Its positions are numbered in that order.
using Box = std::array<Places, 4>;
using BoxStrides = std::array<int64_t, 4>;

int64_t positions_in(const Box& box);
// For positions that lie `pitch` apart.
BoxStrides dense_strides(const Box& box, int64_t pitch);

// The length of the fewest equal parts that are at most `most` long.
int64_t equal_share(int64_t length, int64_t most);

// Some windows, and the part of the input that they read.
struct Slice {
  Box outputs;
  Box inputs;
};

class Slicing {
 public:
  Slicing(int64_t samples, const WindowAxes& window_axes, bool is_transposed, int64_t most_outputs);

  int64_t count() const;
  // Slices that differ only in their samples follow each other.
  Slice at(int64_t index) const;

  // The most positions that any slice has. The inputs saturate at 2^31.
  int64_t most_outputs() const;
  int64_t most_inputs() const;

  const WindowAxis& along(int axis) const { return along_[axis]; }
  bool is_transposed() const { return is_transposed_; }
  int64_t taps() const { return along_[1].kernel * along_[2].kernel * along_[3].kernel; }

 private:
  Places inputs_of(int axis, Places outputs) const;

  std::array<WindowAxis, 4> along_;  // As in a Box.
  std::array<int64_t, 4> lengths_;
  bool is_transposed_;
};

// Windows that have the same taps inside the image. Where a tap of a window lies in the input is
// the sum of their `source` offsets. `other` is a window's own place, or a tap's.
struct TapPattern {
  std::vector<OffsetPair> windows;
  std::vector<OffsetPair> taps;
};

// The patterns of one slice at a time. Each of its windows is in one, which may have no taps.
class TapPatterns {
 public:
  // Taps are numbered through the whole kernel, and lie `tap_pitch` apart.
  TapPatterns(const Slicing& slicing, int64_t tap_pitch)
      : slicing_(slicing), tap_pitch_(tap_pitch) {}

  // Returns whether they have changed. Equal slices must come with equal strides.
  bool move_to(const Slice& slice, const BoxStrides& input_strides,
               const BoxStrides& output_strides);

  std::span<const TapPattern> all() const { return {patterns_.data(), count_}; }

 private:
  std::span<const TapPattern> patterns_along(int axis, const Slice& slice, int64_t input_stride,
                                             int64_t output_stride, int64_t tap_stride);

  const Slicing& slicing_;
  int64_t tap_pitch_;
  std::optional<Box> outputs_;
  // These only grow, so that their memory serves the next slice.
  std::array<std::vector<TapPattern>, 4> by_axis_;
  std::vector<TapPattern> patterns_;
  size_t count_ = 0;
};

// Sets `sums` to every sum of one of `outer` and one of `inner`, in that order.
void add_all_pairs(std::span<const OffsetPair> outer, std::span<const OffsetPair> inner,
                   std::vector<OffsetPair>& sums);

// The first `count` multiples of the two steps.
std::vector<OffsetPair> multiples_of(int64_t source_step, int64_t other_step, int64_t count);

}  // namespace foothill
