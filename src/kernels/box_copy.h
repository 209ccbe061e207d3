// Copying between two views of three axes, where the innermost may be short, reversed or broadcast.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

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

// A few bytes beside each end of a run, which are made from the kWindow bytes at that end.
struct Margin {
  static constexpr int64_t kWindow = 16;
  static constexpr uint8_t kNoPick = 0x80;

  int64_t bytes = 0;
  // For the window at that end of the padded run: a place in the run's own window, or kNoPick.
  std::array<uint8_t, kWindow> picks{};
  std::array<uint8_t, kWindow> constant{};  // It is 0 where a byte is picked.
};

struct Margins {
  Margin before;
  Margin after;
};

// For runs of adjacent elements that fill a window.
using CopyPaddedBox = void (*)(std::byte* to, const std::byte* from, const Box& box,
                               const Margins& margins);
CopyPaddedBox copy_padded_box_kernel();

// A window of a target row, which is all picked from one window of the source row.
struct PickedWindow {
  std::array<uint8_t, Margin::kWindow> picks;
  int64_t to;
  int64_t from;
};

// Writes a row for each of `sources`, which are offsets from `from`. Rows start `pitch` bytes
// apart.
using CopyPickedRows = void (*)(std::byte* to, int64_t pitch, const std::byte* from,
                                std::span<const int64_t> sources,
                                std::span<const PickedWindow> windows);
CopyPickedRows copy_picked_rows_kernel();

// Copies rows of `row_bytes`, with each byte and-ed with one of a mask. `rows` gives their count
// and strides, and the mask starts `mask_step` bytes further on for each.
using CopyMaskedRows = void (*)(std::byte* to, const std::byte* from, BoxAxis rows,
                                int64_t row_bytes, const std::byte* mask, int64_t mask_step);
CopyMaskedRows copy_masked_rows_kernel();

}  // namespace foothill
