#include "ops/resample/pixel_copy.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "base/parallel.h"
#include "kernels/box_copy.h"

namespace foothill {
namespace {

constexpr int64_t kShortestPixelBytes = 32;
constexpr double kNanosecondsPerByte = 0.05;

// The last window overlaps the one before. There are none if a row is too short for one, or if one
// would reach too far.
std::vector<PickedWindow> windows_of(std::span<const Taps> taps, int64_t source_width,
                                     int64_t bytes) {
  const int64_t length = Margin::kWindow / bytes;
  const int64_t width = std::ssize(taps);
  if (std::min(width, source_width) < length) return {};
  std::vector<PickedWindow> windows;
  for (int64_t next = 0; next < width; next += length) {
    const int64_t first = std::min(next, width - length);
    const int64_t start = std::min(taps[first].first, source_width - length);
    if (taps[first + length - 1].first >= start + length) return {};
    PickedWindow window{{}, first * bytes, start * bytes};
    for (int64_t i = 0; i < length; ++i) {
      std::iota(&window.picks[i * bytes], &window.picks[i * bytes] + bytes,
                (taps[first + i].first - start) * bytes);
    }
    windows.push_back(window);
  }
  return windows;
}

}  // namespace

bool can_copy_pixels(const View& source, const View& target) {
  return source.dtype == target.dtype && source.strides[kChannel] == 1 &&
         target.strides[kChannel] == 1 &&
         source.dims[kChannel] * bytes_of(source.dtype) >= kShortestPixelBytes;
}

void copy_pixels(const Image& source, const Image& target, const AxisWeights& vertical,
                 const AxisWeights& horizontal) {
  const int64_t bytes = bytes_of(target.view.dtype);
  const int64_t pixel_bytes = target.group * bytes;
  const int64_t height = target.view.dims[kHeight];
  const int64_t from_step = source.stride(kWidth) * bytes;
  const int64_t to_step = target.stride(kWidth) * bytes;
  const double nanoseconds = static_cast<double>(target.view.count() * bytes) * kNanosecondsPerByte;
  parallel_for(target.planes() * height, nanoseconds,
               [=, &vertical, &horizontal](int64_t begin, int64_t end) {
                 for (int64_t row = begin; row < end; ++row) {
                   const std::byte* from =
                       source.data +
                       source.offset_of(row / height, vertical.taps[row % height].first, 0) * bytes;
                   std::byte* to =
                       target.data + target.offset_of(row / height, row % height, 0) * bytes;
                   for (const Taps& taps : horizontal.taps) {
                     std::memcpy(to, from + taps.first * from_step, pixel_bytes);
                     to += to_step;
                   }
                 }
               });
}

bool copy_within_rows(const Image& source, const Image& target, const AxisWeights& vertical,
                      const AxisWeights& horizontal) {
  if (source.view.dtype != target.view.dtype || !source.has_dense_rows() ||
      !target.has_dense_rows()) {
    return false;
  }
  const int64_t bytes = bytes_of(target.view.dtype);
  const std::vector<PickedWindow> windows =
      windows_of(horizontal.taps, source.view.dims[kWidth], bytes);
  if (windows.empty()) return false;
  const int64_t height = target.view.dims[kHeight];
  std::vector<int64_t> sources(height);
  for (int64_t row = 0; row < height; ++row)
    sources[row] = vertical.taps[row].first * source.stride(kHeight) * bytes;
  const int64_t to_pitch = target.stride(kHeight) * bytes;
  const CopyPickedRows copy = copy_picked_rows_kernel();
  const double nanoseconds = static_cast<double>(target.view.count() * bytes) * kNanosecondsPerByte;
  parallel_for(target.planes() * height, nanoseconds, [&](int64_t begin, int64_t end) {
    for (int64_t plane = begin / height; plane * height < end; ++plane) {
      const std::byte* from = source.data + source.offset_of(plane, 0, 0) * bytes;
      std::byte* to = target.data + target.offset_of(plane, 0, 0) * bytes;
      const int64_t stop = std::min(end - plane * height, height);
      const int64_t first = std::max<int64_t>(begin - plane * height, 0);
      copy(to + first * to_pitch, to_pitch, from, std::span(sources).subspan(first, stop - first),
           windows);
    }
  });
  return true;
}

}  // namespace foothill
