#include <algorithm>
#include <array>
#include <cstring>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "kernels/box_copy.h"
#include "loops/elementwise/copy.h"
#include "loops/imaginary_parts.h"
#include "loops/rows/rows.h"
#include "opbase/steps.h"
#include "ops/shape/plans.h"

namespace foothill {
namespace {

enum class Triangle { kLower, kUpper };

// For rows up to this long, a mask is quicker than a copy and a fill of varying lengths.
constexpr int64_t kLongestMaskedRow = 512;

// Ones, zeros and ones again. A row's mask is a stretch of these.
constexpr auto kTriangleMasks = [] {
  std::array<std::byte, 3 * kLongestMaskedRow> masks{};
  for (int64_t i = 0; i < kLongestMaskedRow; ++i) {
    masks[i] = masks[2 * kLongestMaskedRow + i] = std::byte{0xFF};
  }
  return masks;
}();

Operand with_last_axes_swapped(Operand operand) {
  std::swap(operand.dims[operand.rank - 2], operand.dims[operand.rank - 1]);
  std::swap(operand.strides[operand.rank - 2], operand.strides[operand.rank - 1]);
  return operand;
}

// `self` is `out`, or else both have one dtype and rows of adjacent elements.
Work copy_triangle(Triangle triangle, const Operand& self, int64_t diagonal, const Operand& out) {
  constexpr double kNanosecondsPerRow = 5;
  constexpr double kNanosecondsPerByte = 0.03;
  const int last = out.rank - 1;
  const int64_t height = out.dims[last - 1];
  const int64_t width = out.dims[last];
  const int64_t bytes = bytes_of(out.dtype);
  // In row r, the upper triangle starts at this column plus r, and the lower one ends before it.
  const int64_t edge = diagonal + (triangle == Triangle::kLower ? 1 : 0);
  const Axes from_matrices = Axes::of(self, (1U << (last - 1)) - 1);
  const Axes to_matrices = Axes::of(out, (1U << (last - 1)) - 1);
  const int64_t rows = out.count() / width;
  const double nanoseconds =
      static_cast<double>(rows) *
      (kNanosecondsPerRow + kNanosecondsPerByte * static_cast<double>(width * bytes));
  const auto copy_rows = [=](const Task& task, int64_t matrix, int64_t begin, int64_t end) {
    const std::byte* from =
        task.data(self.slot) + (self.offset + from_matrices.offset_of(matrix)) * bytes;
    std::byte* to = task.data(out.slot) + (out.offset + to_matrices.offset_of(matrix)) * bytes;
    const int64_t from_pitch = self.byte_stride(last - 1);
    const int64_t to_pitch = out.byte_stride(last - 1);
    const int64_t step = out.byte_stride(last);
    const bool is_lower = triangle == Triangle::kLower;
    if (from != to && width * bytes <= kLongestMaskedRow) {
      const std::byte* masks = &kTriangleMasks[(is_lower ? 1 : 2) * kLongestMaskedRow];
      const auto mask_rows = [&](int64_t first, int64_t stop, int64_t mask_step) {
        if (first == stop) return;
        copy_masked_rows_kernel()(
            to + first * to_pitch, from + first * from_pitch, {stop - first, to_pitch, from_pitch},
            width * bytes, masks - std::clamp<int64_t>(edge + first, 0, width) * bytes, mask_step);
      };
      // The mask moves only in the rows that the edge crosses.
      const int64_t enters = std::clamp(-edge, begin, end);
      const int64_t leaves = std::clamp(width - edge, begin, end);
      mask_rows(begin, enters, 0);
      mask_rows(enters, leaves, -bytes);
      return mask_rows(leaves, end, 0);
    }
    for (int64_t row = begin; row < end; ++row) {
      const int64_t split = std::clamp<int64_t>(edge + row, 0, width);
      const int64_t kept = is_lower ? split : width - split;
      std::byte* line = to + row * to_pitch;
      if (const int64_t at = is_lower ? 0 : split * bytes; from != to && kept > 0) {
        std::memcpy(line + at, from + row * from_pitch + at, kept * bytes);
      }
      const int64_t first = is_lower ? split : 0;
      if (step == bytes) {
        std::memset(line + first * bytes, 0, (width - kept) * bytes);
      } else {
        for (int64_t i = first; i < first + width - kept; ++i)
          std::memset(line + i * step, 0, bytes);
      }
    }
  };
  const auto copy_range = [=](const Task& task, int64_t begin, int64_t end) {
    for (int64_t matrix = begin / height; matrix * height < end; ++matrix) {
      copy_rows(task, matrix, std::max<int64_t>(begin - matrix * height, 0),
                std::min(end - matrix * height, height));
    }
  };
  // A thread takes rows from both ends, so that each has as much of one large triangle.
  const int64_t half = ceil_div<int64_t>(rows, 2);
  return {.nanoseconds = nanoseconds, .run = [=](const Task& task) {
            parallel_for(half, nanoseconds, [&](int64_t begin, int64_t end) {
              copy_range(task, begin, end);
              copy_range(task, std::max(rows - end, half), rows - begin);
            });
          }};
}

Work keep_triangle(Triangle triangle, const Operand& self, int64_t diagonal, const Operand& out) {
  const int last = out.rank - 1;
  diagonal = std::clamp(diagonal, -out.dims[last - 1] - 1, out.dims[last]);
  if (stride_of(out, last) != 1 && stride_of(out, last - 1) == 1) {
    return keep_triangle(triangle == Triangle::kLower ? Triangle::kUpper : Triangle::kLower,
                         with_last_axes_swapped(self), -diagonal, with_last_axes_swapped(out));
  }
  const bool has_rows =
      self.dtype == out.dtype && stride_of(self, last) == 1 && stride_of(out, last) == 1;
  Work work = has_rows
                  ? copy_triangle(triangle, self, diagonal, out)
                  : in_turn({plan_copy(self, out), copy_triangle(triangle, out, diagonal, out)});
  work.in_place = true;
  return work;
}

Work plan_triangle(Triangle triangle, const Operand& self, int64_t diagonal, Output result) {
  if (self.rank < 2) {
    refuse("{} has shape {}, but it must have rank 2 or more", self.name, list_text(self.shape()));
  }
  const Operand& out = result.like(self);
  require_room_for_imaginary_parts(self, out);
  return out.count() == 0 ? in_turn({}) : keep_triangle(triangle, self, diagonal, out);
}

}  // namespace

Work plan_tril(const Operand& self, int64_t diagonal, Output result) {
  return plan_triangle(Triangle::kLower, self, diagonal, result);
}

Work plan_triu(const Operand& self, int64_t diagonal, Output result) {
  return plan_triangle(Triangle::kUpper, self, diagonal, result);
}

}  // namespace foothill
