// Copying between two views of three axes, where the innermost may be short, reversed or broadcast.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace foothill {

// The strides count bytes.
struct BoxAxis {
  int64_t length = 1;
  int64_t to_stride = 0;
  int64_t from_stride = 0;
};

// The innermost axis comes first. None is empty.
using Box = std::array<BoxAxis, 3>;

// The two views must not overlap.
using CopyBox = void (*)(std::byte* to, const std::byte* from, const Box& box);

// For elements of 1, 2, 4, 8 or 16 bytes.
CopyBox copy_box_kernel(int bytes);

}  // namespace foothill
