#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "base/arithmetic.h"
#include "base/view.h"
#include "kernels/copy_plane.h"

namespace foothill {

// The axes of an image batch, in the order that resampling wants its views.
enum ImageAxis { kBatch, kChannel, kHeight, kWidth };

// A batch as planes of rows of pixels. A plane is one channel, or a group of interleaved ones.
struct Image {
  std::byte* data;
  View view;
  int64_t group;  // Channels in a plane. The last group may have fewer.

  int64_t stride(ImageAxis axis) const { return view.dims[axis] > 1 ? view.strides[axis] : 0; }
  int64_t groups() const { return ceil_div(view.dims[kChannel], group); }
  int64_t planes() const { return view.dims[kBatch] * groups(); }

  int64_t channels_of(int64_t plane) const {
    return std::min(group, view.dims[kChannel] - plane % groups() * group);
  }

  int64_t offset_of(int64_t plane, int64_t row, int64_t pixel) const {
    return view.offset + plane / groups() * stride(kBatch) +
           plane % groups() * group * stride(kChannel) + row * stride(kHeight) +
           pixel * stride(kWidth);
  }

  // Whether the elements of a plane's row are adjacent, channels innermost.
  bool has_dense_rows() const {
    return (group == 1 || (stride(kChannel) == 1 && group == view.dims[kChannel])) &&
           (view.dims[kWidth] == 1 || stride(kWidth) == group);
  }

  // Part of a row, with pixels down and channels across.
  Plane pixels_from(int64_t offset) const {
    return {data, offset, stride(kWidth), stride(kChannel)};
  }
};

}  // namespace foothill
