#include "ops/resample/pixel_copy.h"

#include <cstring>

#include "base/parallel.h"

namespace foothill {
namespace {

constexpr int64_t kShortestPixelBytes = 32;
constexpr double kNanosecondsPerByte = 0.05;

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

}  // namespace foothill
