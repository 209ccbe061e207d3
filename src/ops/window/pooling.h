// What the pooling operators share: their windows, their shapes, and a loop over rows.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "opbase/output.h"
#include "ops/window/windows.h"

namespace foothill {

// Adaptive windows divide the input evenly, and use only `input` and `output`.
struct PoolingAxis : WindowAxis {
  bool is_adaptive = false;

  // The places of a window that are inside the image, which are `dilation` apart.
  Places window(int64_t position) const;
  // The positions whose windows hold a place. There must be no dilation.
  Places windows_over(int64_t place) const;
};

// The windows of an image, whose arguments have been checked.
struct PoolingShape {
  int axes;
  std::array<PoolingAxis, 3> along;  // Depth, height and width.
  IntArray pooled;
};

struct NamedArray {
  const char* name;
  const IntArray& values;
};

// An empty stride is the kernel's size. The padding and the dilation may be empty too.
struct PoolingArguments {
  const IntArray& kernel_size;
  NamedArray stride;
  NamedArray padding;
  NamedArray dilation;
  bool rounds_up;
};

PoolingShape sliding_windows(const Operand& image, int axes, const PoolingArguments& given);
PoolingShape adaptive_windows(const Operand& image, int axes, const IntArray& output_size);
// The output's size is that of `grad_output`.
PoolingShape adaptive_windows_of_gradient(const Operand& image, int axes,
                                          const Operand& grad_output);

// States the shape of a forward operator's result.
const Operand& pooled_output(const PoolingShape& shape, Output out, aclDataType dtype);
// Checks an input that has an element for each window.
void require_pooled(const PoolingShape& shape, const Operand& operand);

// One thread's room: kAreas for a row each, and the window at each position along the width.
struct PoolingScratch : TileScratch {
  static constexpr int kAreas = 4;

  std::vector<Places> windows;
};

// A line of an image: its plane, and its place in that.
struct LinePlace {
  int64_t plane;
  int64_t z;
  int64_t y;
};

// The rows of both tensors are their lines, counted through all planes.
struct Pooling {
  Pooling(const PoolingShape& shape, const Operand& whole, const Operand& reduced);

  LinePlace place_of_pooled(int64_t row) const;
  LinePlace place_in_image(int64_t row) const;

  // Calls visit(a line's number in its plane, its elements) for each line that the windows of a
  // pooled row cover, in order. It uses area 0.
  template <class T, class Visit>
  void for_each_line(const TileScratch& scratch, const LinePlace& at, const Visit& visit) const {
    const Places layers = depth.window(at.z);
    const Places lines = down.window(at.y);
    for (int64_t z = layers.first; z < layers.end; z += depth.dilation) {
      for (int64_t y = lines.first; y < lines.end; y += down.dilation) {
        const int64_t row = (at.plane * depth.input + z) * down.input + y;
        visit(z * down.input + y, image.read<T>(scratch, {row, 1, 0, across.input}, 0));
      }
    }
  }

  // Merges the lines of a pooled row's windows into one, which is in area 1.
  template <class T, class Total, class Merge>
  const Total* merge_lines(const TileScratch& scratch, const LinePlace& at, Total start,
                           Merge merge) const {
    auto* columns = scratch.area<Total>(1);
    std::fill_n(columns, across.input, start);
    for_each_line<T>(scratch, at, [&](int64_t /*number*/, const T* line) {
      std::transform(columns, columns + across.input, line, columns, merge);
    });
    return columns;
  }

  aclDataType computes_in;
  Rows image;
  Rows pooled;
  PoolingAxis depth;
  PoolingAxis down;
  PoolingAxis across;
};

// Gives one row of the result, in the type that the pooling computes in.
using RowRule = std::function<const void*(const Pooling&, const PoolingScratch&, int64_t row)>;

// `result` is the tensor to write.
Work for_each_row(const Pooling& pooling, Rows Pooling::*result, RowRule rule);

}  // namespace foothill
