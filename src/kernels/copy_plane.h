// Copying between strided two-dimensional views, which is how strided data becomes rows.
#pragma once

#include <cstddef>
#include <cstdint>

namespace foothill {

// Offset and strides count elements.
struct Plane {
  std::byte* data;
  int64_t offset;
  int64_t row_stride;
  int64_t column_stride;
};

// The two must not overlap. With 4-bit elements, no other thread may write to the same bytes.
using CopyPlane = void (*)(Plane to, Plane from, int64_t rows, int64_t columns);

// For elements of 4, 8, 16, 32, 64 or 128 bits.
CopyPlane copy_plane_kernel(int bits);

}  // namespace foothill
