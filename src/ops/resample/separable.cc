// Both passes are weighted sums of whole lines, so neither gathers single elements.
//
// The vertical pass sums source rows into a band of target rows. The band is then transposed, which
// makes each column a line, and the horizontal pass sums those. With enough interleaved channels a
// pixel is already a line: bands are then one row high and nothing is transposed.
//
// Rows are numbered through the whole batch, so a band may span planes and tiny planes still fill
// the vectors. Wide images are cut into blocks of columns, which bounds the scratch.
#include "ops/resample/separable.h"

#include <algorithm>
#include <functional>

#include "base/arithmetic.h"
#include "base/machine.h"
#include "base/parallel.h"
#include "base/scratch.h"
#include "kernels/convert.h"
#include "kernels/copy_plane.h"

namespace foothill {
namespace {

constexpr int64_t kBandRows = 32;
constexpr int64_t kChannelsForALine = 16;
constexpr int64_t kMostChannels = 1024;
constexpr int64_t kBandFloats = 16 << 10;
constexpr int64_t kFewestBlockPixels = 32;
constexpr int64_t kPackedRows = 8;

constexpr double kNanosecondsPerElement = 0.25;

struct Range {
  int64_t begin;
  int64_t end;

  int64_t size() const { return end - begin; }
};

// A batch as planes of rows of pixels. A plane is one channel, or a group of interleaved ones.
struct Image {
  std::byte* data;
  View view;
  int64_t group;  // Channels in a plane. The last group may have fewer.

  int64_t stride(ImageAxis axis) const { return view.dims[axis] > 1 ? view.strides[axis] : 0; }
  int64_t groups() const { return ceil_div(view.dims[kChannel], group); }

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
    return (group == 1 || (stride(kChannel) == 1 && groups() == 1)) &&
           (view.dims[kWidth] == 1 || stride(kWidth) == group);
  }

  // Part of a row, with pixels down and channels across.
  Plane pixels_from(int64_t offset) const {
    return {data, offset, stride(kWidth), stride(kChannel)};
  }
};

void add_to(float* sums, const float* more, int64_t count) {
  std::transform(sums, sums + count, more, sums, std::plus<>());
}

std::byte* bytes(float* floats) { return reinterpret_cast<std::byte*>(floats); }

// What all threads share.
struct Job {
  Image source;
  Image target;
  const AxisWeights& vertical;
  const AxisWeights& horizontal;
  int64_t band_rows = 1;
  int64_t block_pixels = 0;        // The most source or target pixels of a row in scratch at once.
  std::vector<Range> blocks = {};  // Of target columns.
  bool stream = false;

  int64_t height() const { return target.view.dims[kHeight]; }
  int64_t total_rows() const { return target.view.dims[kBatch] * target.groups() * height(); }

  Range sources_of(Range columns) const {
    const Taps& last = horizontal.taps[columns.end - 1];
    return {horizontal.taps[columns.begin].first, last.first + last.count};
  }

  void cut_into_blocks() {
    const int64_t width = target.view.dims[kWidth];
    for (int64_t begin = 0; begin < width; begin = blocks.back().end) {
      int64_t end = begin + 1;
      while (end < width && end - begin < block_pixels &&
             sources_of({begin, end + 1}).size() <= block_pixels) {
        ++end;
      }
      blocks.push_back({begin, end});
    }
  }
};

// One thread's scratch, and the steps that take a band of a block through it.
class BandWorker {
 public:
  explicit BandWorker(const Job& job)
      : job_(job),
        element_bytes_(bytes_of(job.source.view.dtype)),
        sum_source_lines_(weighted_sums_kernel(job.source.view.dtype)),
        sum_float_lines_(weighted_sums_kernel(ACL_FLOAT)),
        copy_elements_(copy_plane_kernel(bits_of(job.source.view.dtype))),
        copy_floats_(copy_plane_kernel(32)),
        round_(conversion_pipeline(ACL_FLOAT, job.target.view.dtype)) {
    const auto line = round_up<int64_t>(job.block_pixels * job.source.group, 16) + 16;
    const int64_t band = line * job.band_rows;
    rows_ = reinterpret_cast<float*>(
        thread_scratch((3 * band + (kPackedRows + 1) * line) * sizeof(float)));
    columns_ = rows_ + band;
    results_ = columns_ + band;
    spare_line_ = results_ + band;
    packed_ = spare_line_ + line;
  }

  void run(Range band, Range block) {
    band_ = band;
    channels_ = job_.source.channels_of(band.begin / job_.height());
    const Range pixels = job_.sources_of(block);
    const std::span<const Taps> taps(&job_.horizontal.taps[block.begin], block.size());
    if (pixels.size() <= job_.block_pixels) {
      sum_horizontally(pixels, taps, results_);
    } else {
      sum_one_column_in_parts(taps[0]);
    }
    write_band(block);
  }

 private:
  // Elements in one column of the band.
  int64_t column_length() const { return channels_ * band_.size(); }

  // Odd multiples of a cache line, so that a band's rows do not evict each other.
  static int64_t pitch_for(int64_t length) { return (ceil_div<int64_t>(length, 16) | 1) * 16; }

  // Calls visit(plane, its rows, place in the band) for each plane that the band spans.
  template <class Visit>
  void for_each_plane(const Visit& visit) const {
    for (int64_t row = band_.begin; row < band_.end;) {
      const int64_t first = row % job_.height();
      const int64_t count = std::min(job_.height() - first, band_.end - row);
      visit(row / job_.height(), Range{first, first + count}, row - band_.begin);
      row += count;
    }
  }

  void sum_vertically(Range pixels, int64_t pitch) {
    const Image& source = job_.source;
    for_each_plane([&](int64_t plane, Range rows, int64_t place) {
      const int64_t offset = source.offset_of(plane, 0, pixels.begin);
      const std::span<const Taps> taps(&job_.vertical.taps[rows.begin], rows.size());
      float* out = rows_ + place * pitch;
      if (source.has_dense_rows()) {
        const Lines lines{source.data + offset * element_bytes_, 0,
                          source.stride(kHeight) * element_bytes_, pixels.size() * channels_};
        sum_source_lines_(lines, taps, out, pitch);
      } else {
        for (int64_t i = 0; i < rows.size(); ++i) {
          sum_strided_rows(offset, pixels.size(), taps[i], out + i * pitch);
        }
      }
    });
  }

  void sum_strided_rows(int64_t offset, int64_t pixels, const Taps& taps, float* out) {
    const int64_t width = pixels * channels_;
    std::fill_n(out, width, 0.0F);
    for (int64_t done = 0; done < taps.count; done += kPackedRows) {
      const Taps part{0, std::min(kPackedRows, taps.count - done), taps.weights + done};
      for (int64_t i = 0; i < part.count; ++i) {
        const int64_t row = taps.first + done + i;
        copy_elements_({bytes(packed_), i * width, channels_, 1},
                       job_.source.pixels_from(offset + row * job_.source.stride(kHeight)), pixels,
                       channels_);
      }
      sum_source_lines_({bytes(packed_), 0, width * element_bytes_, width}, {&part, 1}, spare_line_,
                        0);
      add_to(out, spare_line_, width);
    }
  }

  // Both passes, for target columns whose taps lie within `pixels`.
  void sum_horizontally(Range pixels, std::span<const Taps> taps, float* out) {
    const int64_t width = pixels.size() * channels_;
    const int64_t pitch = pitch_for(width);
    if (width > 0) sum_vertically(pixels, pitch);
    float* columns = rows_;
    if (band_.size() > 1) {
      columns = columns_;
      copy_floats_({bytes(columns), 0, 1, band_.size()}, {bytes(rows_), 0, pitch, 1}, band_.size(),
                   width);
    }
    const Lines lines{bytes(columns), pixels.begin, column_length() * int64_t{sizeof(float)},
                      column_length()};
    sum_float_lines_(lines, taps, out, column_length());
  }

  // For a target column that has more taps than fit in scratch.
  void sum_one_column_in_parts(const Taps& taps) {
    float* part_sums = results_ + column_length();
    std::fill_n(results_, column_length(), 0.0F);
    for (int64_t done = 0; done < taps.count; done += job_.block_pixels) {
      const Taps part{taps.first + done, std::min(job_.block_pixels, taps.count - done),
                      taps.weights + done};
      sum_horizontally({part.first, part.first + part.count}, {&part, 1}, part_sums);
      add_to(results_, part_sums, column_length());
    }
  }

  void write_band(Range block) {
    const Image& target = job_.target;
    const int64_t width = block.size() * channels_;
    const bool rows_adjoin = target.has_dense_rows() && target.stride(kHeight) == width;
    const int64_t pitch = rows_adjoin ? width : pitch_for(width);
    float* rows = results_;
    if (band_.size() > 1) {
      rows = rows_;
      copy_floats_({bytes(rows), 0, pitch, 1}, {bytes(results_), 0, 1, band_.size()}, band_.size(),
                   width);
    }
    for_each_plane([&](int64_t plane, Range plane_rows, int64_t place) {
      const int64_t at_once = rows_adjoin ? plane_rows.size() : 1;
      int64_t offset = target.offset_of(plane, plane_rows.begin, block.begin);
      for (int64_t i = 0; i < plane_rows.size(); i += at_once, offset += target.stride(kHeight)) {
        write_elements(rows + (place + i) * pitch, at_once * block.size(), offset);
      }
    });
  }

  void write_elements(float* values, int64_t pixels, int64_t offset) {
    const Image& target = job_.target;
    const bool dense = target.has_dense_rows();
    round_.run({.in = {bytes(values)},
                .out = dense ? target.data + offset * element_bytes_ : bytes(spare_line_),
                .count = static_cast<size_t>(pixels * channels_),
                .stream = dense && job_.stream});
    if (!dense) {
      copy_elements_(target.pixels_from(offset), {bytes(spare_line_), 0, channels_, 1}, pixels,
                     channels_);
    }
  }

  const Job& job_;
  int64_t element_bytes_;
  WeightedSums sum_source_lines_;
  WeightedSums sum_float_lines_;
  CopyPlane copy_elements_;
  CopyPlane copy_floats_;
  Pipeline round_;

  float* rows_;     // [row][pixel][channel]
  float* columns_;  // [source pixel][channel][row]
  float* results_;  // [target pixel][channel][row]
  float* spare_line_;
  float* packed_;  // A few strided source rows, made dense.

  Range band_{};
  int64_t channels_ = 1;
};

double total_elements(const View& source, const View& target) {
  return static_cast<double>(source.count()) + static_cast<double>(target.count());
}

}  // namespace

double resample_nanoseconds(const View& source, const View& target) {
  return total_elements(source, target) * kNanosecondsPerElement;
}

void resample(const View& source, std::byte* source_data, const View& target,
              std::byte* target_data, const AxisWeights& vertical, const AxisWeights& horizontal) {
  const int64_t channels = source.dims[kChannel];
  const bool interleaved = channels > 1 && source.strides[kChannel] == 1;
  const int64_t group = interleaved ? std::min(channels, kMostChannels) : 1;
  Job job{{source_data, source, group}, {target_data, target, group}, vertical, horizontal};

  // Blocks decide how long sums are cut up, so they must not depend on the thread count.
  const int64_t full_band = group >= kChannelsForALine ? 1 : kBandRows;
  job.block_pixels = std::max(kFewestBlockPixels, kBandFloats / (full_band * group));
  job.cut_into_blocks();
  job.band_rows = std::min(full_band, ceil_div<int64_t>(job.total_rows(), thread_count()));
  job.stream = exceeds_cache(total_elements(source, target) * bytes_of(source.dtype));

  const int64_t blocks = std::ssize(job.blocks);
  const int64_t bands = ceil_div(job.total_rows(), job.band_rows);
  parallel_for(bands * blocks, resample_nanoseconds(source, target),
               [&](int64_t begin, int64_t end) {
                 BandWorker worker(job);
                 for (int64_t part = begin; part < end; ++part) {
                   const int64_t row = part / blocks * job.band_rows;
                   worker.run({row, std::min(row + job.band_rows, job.total_rows())},
                              job.blocks[part % blocks]);
                 }
                 if (job.stream) finish_streaming();
               });
}

}  // namespace foothill
