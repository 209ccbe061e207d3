#include "ops/resample/band_worker.h"

#include <algorithm>
#include <functional>

#include "base/scratch.h"
#include "kernels/convert.h"

namespace foothill {
namespace {

constexpr int64_t kFloatBytes = sizeof(float);
constexpr int64_t kLineFloats = kCacheLineBytes / sizeof(float);
constexpr int64_t kPackedRows = 8;
constexpr int64_t kFloatsWrittenAtOnce = 2048;  // They wait in the first cache.

// An odd number of cache lines, so that a band's rows do not evict each other.
int64_t pitch_for(int64_t length) { return (ceil_div(length, kLineFloats) | 1) * kLineFloats; }

void add_to(float* sums, const float* more, int64_t count) {
  std::transform(sums, sums + count, more, sums, std::plus<>());
}

std::byte* bytes(float* floats) { return reinterpret_cast<std::byte*>(floats); }

}  // namespace

BandWorker::BandWorker(const ResampleJob& job)
    : job_(job),
      source_bytes_(bytes_of(job.source.view.dtype)),
      sum_source_lines_(weighted_sums_kernel(job.source.view.dtype)),
      sum_float_lines_(weighted_sums_kernel(ACL_FLOAT)),
      copy_from_source_(copy_plane_kernel(bits_of(job.source.view.dtype))),
      copy_to_target_(copy_plane_kernel(bits_of(job.target.view.dtype))),
      copy_floats_(copy_plane_kernel(bits_of(ACL_FLOAT))),
      round_(conversion_pipeline(ACL_FLOAT, job.target.view.dtype)) {
  const int64_t line = pitch_for(job.block_pixels * job.source.group);
  const int64_t band = line * job.band_rows;
  rows_ =
      reinterpret_cast<float*>(thread_scratch((4 * band + (1 + kPackedRows) * line) * kFloatBytes));
  columns_ = rows_ + band;
  results_ = columns_ + band;
  summed_ = results_ + band;
  spare_line_ = summed_ + band;
  packed_ = spare_line_ + line;
}

void BandWorker::run(Range own_rows, Range block) {
  band_ = {own_rows.begin, std::min(own_rows.end + job_.overlap, job_.total_rows())};
  channels_ = job_.source.channels_of(band_.begin / job_.plane_rows());
  const std::span<const Taps> taps = job_.horizontal.subspan(block.begin, block.size());
  if (!job_.out_of_band.empty()) {
    sum_horizontally(taps, summed_, pitch_for(block.size() * channels_));
    return sum_out_of_band(own_rows, block);
  }
  if (float* place = place_of_band(block)) {
    return sum_horizontally(taps, place, job_.target.stride(kHeight));
  }
  const int64_t pitch = target_pitch(block);
  sum_horizontally(taps, summed_, pitch);
  for_each_plane(band_, [&](int64_t plane, Range rows, int64_t place) {
    write_rows(summed_ + place * pitch, pitch, plane, rows, block);
  });
}

// Calls visit(plane, its rows, their place in the band) for each plane that `rows` span.
template <class Visit>
void BandWorker::for_each_plane(Range rows, const Visit& visit) const {
  int64_t plane = rows.begin / job_.plane_rows();
  int64_t first = rows.begin % job_.plane_rows();
  for (int64_t row = rows.begin; row < rows.end; ++plane, first = 0) {
    const int64_t count = std::min(job_.plane_rows() - first, rows.end - row);
    visit(plane, Range{first, first + count}, row - band_.begin);
    row += count;
  }
}

// Where a row's sums can go at once, or null.
float* BandWorker::place_in_target(int64_t plane, int64_t row, Range block) const {
  const Image& target = job_.target;
  if (target.view.dtype != ACL_FLOAT || !target.has_dense_rows() ||
      reinterpret_cast<uintptr_t>(target.data) % alignof(float) != 0) {
    return nullptr;
  }
  return reinterpret_cast<float*>(target.data) + target.offset_of(plane, row, block.begin);
}

// The same for all the rows of the band, which must be evenly spaced. They are written a few
// elements at a time, so they must not crowd into a few sets of the cache.
float* BandWorker::place_of_band(Range block) const {
  constexpr int64_t kCrowdingPitch = 128;
  const int64_t step = job_.target.stride(kHeight);
  if (job_.stream || (band_.size() > 1 && step % kCrowdingPitch == 0)) return nullptr;
  float* first = nullptr;
  bool is_even = true;
  for_each_plane(band_, [&](int64_t plane, Range rows, int64_t place) {
    float* own = place_in_target(plane, rows.begin, block);
    if (place == 0) first = own;
    is_even = is_even && own - first == place * step;
  });
  return is_even ? first : nullptr;
}

// Rows that adjoin in the target do so in scratch too, and are written as one.
int64_t BandWorker::target_pitch(Range block) const {
  const int64_t width = block.size() * channels_;
  return job_.target.stride(kHeight) == width ? width : pitch_for(width);
}

void BandWorker::fill_band(Range pixels) {
  pixels_ = pixels;
  if (pixels.size() == 0) return;
  const int64_t pitch = pitch_for(pixels.size() * channels_);
  const Image& source = job_.source;
  for_each_plane(band_, [&](int64_t plane, Range rows, int64_t place) {
    const int64_t offset = source.offset_of(plane, 0, pixels.begin);
    const std::span<const Taps> taps = job_.into_band.subspan(rows.begin, rows.size());
    float* out = rows_ + place * pitch;
    if (source.has_dense_rows()) {
      const Lines lines{source.data + offset * source_bytes_, 0,
                        source.stride(kHeight) * source_bytes_, pixels.size() * channels_,
                        job_.fetch_ahead};
      return sum_source_lines_(lines, taps, out, pitch);
    }
    for (int64_t i = 0; i < rows.size(); ++i)
      sum_strided_rows(offset, pixels.size(), taps[i], out + i * pitch);
  });
}

void BandWorker::sum_strided_rows(int64_t offset, int64_t pixels, const Taps& taps, float* out) {
  const int64_t width = pixels * channels_;
  std::fill_n(out, width, taps.count > 0 ? -0.0F : 0.0F);
  for (int64_t done = 0; done < taps.count; done += kPackedRows) {
    const Taps part{0, std::min(kPackedRows, taps.count - done), taps.weights + done};
    for (int64_t i = 0; i < part.count; ++i) {
      const int64_t row = taps.first + done + i;
      copy_from_source_({bytes(packed_), i * width, channels_, 1},
                        job_.source.pixels_from(offset + row * job_.source.stride(kHeight)), pixels,
                        channels_);
    }
    sum_source_lines_({bytes(packed_), 0, width * source_bytes_, width}, {&part, 1}, spare_line_,
                      0);
    add_to(out, spare_line_, width);
  }
}

// From the source to rows of target columns, which start `pitch` floats apart.
void BandWorker::sum_horizontally(std::span<const Taps> taps, float* out, int64_t pitch) {
  if (reach_of(taps).size() > job_.block_pixels) {
    sum_one_column_in_parts(taps[0]);
    return results_to_rows(1, out, pitch);
  }
  fill_band(reach_of(taps));
  if (band_.size() == 1) return sum_columns(taps, out);
  while (!taps.empty()) {
    const int64_t left = std::ssize(taps);
    const int64_t count = 2 * left < 3 * job_.step_pixels ? left : job_.step_pixels;
    sum_columns(taps.first(count), results_);
    results_to_rows(count, out, pitch);
    taps = taps.subspan(count);
    out += count * channels_;
  }
}

// From the band's rows to target columns, as lines.
void BandWorker::sum_columns(std::span<const Taps> taps, float* out) {
  const Range reach = reach_of(taps);
  float* columns = rows_ + (reach.begin - pixels_.begin) * channels_;
  if (band_.size() > 1) {
    copy_floats_({bytes(columns_), 0, 1, band_.size()},
                 {bytes(columns), 0, pitch_for(pixels_.size() * channels_), 1}, band_.size(),
                 reach.size() * channels_);
    columns = columns_;
  }
  const Lines lines{bytes(columns), reach.begin, column_length() * kFloatBytes, column_length()};
  sum_float_lines_(lines, taps, out, column_length());
}

// For a target column that has more taps than fit in scratch.
void BandWorker::sum_one_column_in_parts(const Taps& taps) {
  float* part_sums = results_ + column_length();
  std::fill_n(results_, column_length(), 0.0F);
  for (int64_t done = 0; done < taps.count; done += job_.block_pixels) {
    const Taps part{taps.first + done, std::min(job_.block_pixels, taps.count - done),
                    taps.weights + done};
    fill_band(reach_of({&part, 1}));
    sum_columns({&part, 1}, part_sums);
    add_to(results_, part_sums, column_length());
  }
}

void BandWorker::results_to_rows(int64_t pixels, float* out, int64_t pitch) {
  copy_floats_({bytes(out), 0, pitch, 1}, {bytes(results_), 0, 1, band_.size()}, band_.size(),
               pixels * channels_);
}

// A target row belongs to the band that owns its first tap.
void BandWorker::sum_out_of_band(Range own_rows, Range block) {
  const int64_t width = block.size() * channels_;
  const int64_t pitch = pitch_for(width);
  const std::span<const Taps> taps = job_.out_of_band;
  const auto first_target_from = [&](int64_t row) -> int64_t {
    if (row == job_.plane_rows()) return std::ssize(taps);
    return std::ranges::lower_bound(taps, row, {}, &Taps::first) - taps.begin();
  };
  const int64_t at_once = std::clamp<int64_t>(kFloatsWrittenAtOnce / width, 1, job_.band_rows);
  for_each_plane(own_rows, [&](int64_t plane, Range rows, int64_t place) {
    const Lines lines{bytes(summed_ + place * pitch), rows.begin, pitch * kFloatBytes, width};
    const int64_t first = first_target_from(rows.begin);
    const int64_t end = first_target_from(rows.end);
    if (first == end) return;
    if (float* direct = job_.stream ? nullptr : place_in_target(plane, first, block)) {
      return sum_float_lines_(lines, taps.subspan(first, end - first), direct,
                              job_.target.stride(kHeight));
    }
    for (int64_t row = first; row < end; row += at_once) {
      const Range finished{row, std::min(end, row + at_once)};
      sum_float_lines_(lines, taps.subspan(row, finished.size()), columns_, target_pitch(block));
      write_rows(columns_, target_pitch(block), plane, finished, block);
    }
  });
}

void BandWorker::write_rows(float* values, int64_t pitch, int64_t plane, Range rows, Range block) {
  const Image& target = job_.target;
  const bool dense = target.has_dense_rows();
  const int64_t width = block.size() * channels_;
  const int64_t at_once =
      dense && pitch == width && target.stride(kHeight) == width ? rows.size() : 1;
  int64_t offset = target.offset_of(plane, rows.begin, block.begin);
  for (int64_t i = 0; i < rows.size(); i += at_once, offset += target.stride(kHeight)) {
    round_.run(
        {.in = bytes(values + i * pitch),
         .out = dense ? target.data + offset * bytes_of(target.view.dtype) : bytes(spare_line_),
         .count = static_cast<size_t>(at_once * width),
         .stream = dense && job_.stream});
    if (!dense) {
      copy_to_target_(target.pixels_from(offset), {bytes(spare_line_), 0, channels_, 1},
                      block.size(), channels_);
    }
  }
}

}  // namespace foothill
