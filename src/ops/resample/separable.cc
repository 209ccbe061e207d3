// Cuts the work into bands of rows and blocks of columns. band_worker.h does each piece.
//
// The order of the passes and the blocks affect rounding, so only the shapes decide them. The
// height of a band does not, so it may follow the thread count.
#include "ops/resample/separable.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/machine.h"
#include "base/overflow_watch.h"
#include "base/parallel.h"
#include "ops/resample/band_worker.h"

namespace foothill {
namespace {

constexpr int64_t kBandRows = 32;
constexpr int64_t kBandFloats = 64 << 10;
constexpr int64_t kStepFloats = 4 << 10;   // Two arrays of so many fit the first cache.
constexpr int64_t kChannelsForALine = 16;  // From here on, a pixel alone fills the vectors.
constexpr int64_t kMostChannels = 1024;
constexpr int64_t kMostFloatsInARow = 16 << 10;
constexpr int64_t kFewestBlockPixels = 32;
constexpr int64_t kSecondCacheBytes = 1 << 20;

constexpr double kNanosecondsPerElement = 0.25;

double total_elements(const View& source, const View& target) {
  return static_cast<double>(source.count()) + static_cast<double>(target.count());
}

std::vector<Range> cut_into_blocks(std::span<const Taps> columns, int64_t most_pixels) {
  std::vector<Range> blocks;
  for (int64_t begin = 0; begin < std::ssize(columns); begin = blocks.back().end) {
    const int64_t most = std::min(most_pixels, std::ssize(columns) - begin);
    int64_t count = 1;
    while (count < most && reach_of(columns.subspan(begin, count + 1)).size() <= most_pixels)
      ++count;
    blocks.push_back({begin, begin + count});
  }
  return blocks;
}

// Target columns that have about kStepFloats on their wider side, in whole vectors.
int64_t pixels_in_a_step(const View& source, const View& target, int64_t column_length) {
  constexpr int64_t kWholeVectors = 16;
  const int64_t shrinking = ceil_div(source.dims[kWidth], target.dims[kWidth]);
  return round_up(ceil_div(kStepFloats, column_length * shrinking), kWholeVectors);
}

std::vector<Taps> unchanged_rows(int64_t count) {
  static constexpr float kOne = 1;
  std::vector<Taps> taps(count);
  for (int64_t row = 0; row < count; ++row) taps[row] = {row, 1, &kOne};
  return taps;
}

}  // namespace

double resample_nanoseconds(const View& source, const View& target) {
  return total_elements(source, target) * kNanosecondsPerElement;
}

bool resample(const View& source, std::byte* source_data, const View& target,
              std::byte* target_data, const AxisWeights& vertical, const AxisWeights& horizontal) {
  const int64_t channels = source.dims[kChannel];
  const bool interleaved = channels > 1 && source.strides[kChannel] == 1;
  const int64_t group = interleaved ? std::min(channels, kMostChannels) : 1;
  const int64_t full_band = group >= kChannelsForALine ? 1 : kBandRows;
  const int64_t row_floats = std::min(kMostFloatsInARow, kBandFloats / full_band);
  ResampleJob job{.source = {source_data, source, group},
                  .target = {target_data, target, group},
                  .into_band = vertical.taps,
                  .horizontal = horizontal.taps,
                  .out_of_band = {},
                  .block_pixels = std::max(kFewestBlockPixels, row_floats / group),
                  .step_pixels = pixels_in_a_step(source, target, full_band * group),
                  .fetch_ahead = source.count() * bytes_of(source.dtype) > kSecondCacheBytes,
                  .stream = exceeds_cache(total_elements(source, target) * bytes_of(source.dtype))};

  // Transposing is the dearest step, so bands hold whichever side has clearly fewer rows.
  std::vector<Taps> source_rows;
  const int64_t most_taps = std::ranges::max(vertical.taps, {}, &Taps::count).count;
  if (2 * target.dims[kHeight] >= 3 * source.dims[kHeight] && most_taps <= full_band / 4) {
    source_rows = unchanged_rows(source.dims[kHeight]);
    job.into_band = source_rows;
    job.out_of_band = vertical.taps;
    job.overlap = most_taps - 1;
  }

  const int64_t own_rows =
      std::min(full_band - job.overlap, ceil_div<int64_t>(job.total_rows(), thread_count()));
  job.band_rows = own_rows + job.overlap;
  const std::vector<Range> blocks = cut_into_blocks(job.horizontal, job.block_pixels);
  const int64_t parts = ceil_div(job.total_rows(), own_rows) * std::ssize(blocks);
  std::atomic<bool> has_overflowed = false;
  parallel_for(parts, resample_nanoseconds(source, target), [&](int64_t begin, int64_t end) {
    const OverflowWatch watch;
    BandWorker worker(job);
    for (int64_t part = begin; part < end; ++part) {
      const int64_t row = part / std::ssize(blocks) * own_rows;
      worker.run({row, std::min(row + own_rows, job.total_rows())},
                 blocks[part % std::ssize(blocks)]);
    }
    if (job.stream) finish_streaming();
    if (watch.has_overflowed()) has_overflowed = true;
  });
  return has_overflowed;
}

}  // namespace foothill
