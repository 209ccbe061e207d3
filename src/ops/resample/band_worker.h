// The steps that take one band of rows, in one block of columns, through a thread's scratch.
//
// Every step is a weighted sum of whole lines, so none gathers single elements. Source rows are
// summed into the band. The band is transposed, which makes each column a line, and the horizontal
// pass sums those. It is then transposed back and written. Those three steps take a few columns at
// a time, which stay in the first cache. A band of one row needs no transposing.
//
// Rows are numbered through the whole batch, so a band may span planes, and tiny planes still fill
// the vectors. An element's value does not depend on the band that it falls in.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/copy_plane.h"
#include "kernels/pipeline.h"
#include "kernels/weighted_sums.h"
#include "ops/resample/image.h"

namespace foothill {

struct Range {
  int64_t begin;
  int64_t end;

  int64_t size() const { return end - begin; }
};

// From the first tap of the first entry to the last tap of the last.
inline Range reach_of(std::span<const Taps> taps) {
  return {taps.front().first, taps.back().first + taps.back().count};
}

// What all threads share.
struct ResampleJob {
  Image source;
  Image target;
  std::span<const Taps> into_band;    // From source rows, for each row of a plane in a band.
  std::span<const Taps> horizontal;   // For each target column.
  std::span<const Taps> out_of_band;  // For each target row. Empty if a band's rows are those.
  int64_t overlap = 0;                // Rows after a band's own that `out_of_band` reads.
  int64_t band_rows = 1;              // With the overlap.
  int64_t block_pixels = 0;  // The most source or target pixels of a row in scratch at once.
  int64_t step_pixels = 0;   // About how many target columns are summed at a time.
  bool fetch_ahead = false;
  bool stream = false;

  int64_t plane_rows() const { return std::ssize(into_band); }
  int64_t total_rows() const { return source.planes() * plane_rows(); }
};

class BandWorker {
 public:
  explicit BandWorker(const ResampleJob& job);

  void run(Range own_rows, Range block);

 private:
  // Elements in one column of the band.
  int64_t column_length() const { return channels_ * band_.size(); }

  template <class Visit>
  void for_each_plane(Range rows, const Visit& visit) const;

  float* place_in_target(int64_t plane, int64_t row, Range block) const;
  float* place_of_band(Range block) const;
  int64_t target_pitch(Range block) const;
  void fill_band(Range pixels);
  void sum_strided_rows(int64_t offset, int64_t pixels, const Taps& taps, float* out);
  void sum_horizontally(std::span<const Taps> taps, float* out, int64_t pitch);
  void sum_columns(std::span<const Taps> taps, float* out);
  void sum_one_column_in_parts(const Taps& taps);
  void results_to_rows(int64_t pixels, float* out, int64_t pitch);
  void sum_out_of_band(Range own_rows, Range block);
  void write_rows(float* values, int64_t pitch, int64_t plane, Range rows, Range block);

  const ResampleJob& job_;
  int64_t source_bytes_;
  WeightedSums sum_source_lines_;
  WeightedSums sum_float_lines_;
  CopyPlane copy_from_source_;
  CopyPlane copy_to_target_;
  CopyPlane copy_floats_;
  Pipeline round_;

  float* rows_;     // [row][pixel][channel]
  float* columns_;  // [source pixel][channel][row], and later finished target rows.
  float* results_;  // [target pixel][channel][row]
  float* summed_;   // [row][target pixel][channel]
  float* spare_line_;
  float* packed_;  // A few strided source rows, made dense.

  Range band_{};
  Range pixels_{};  // Those of the source that `rows_` holds.
  int64_t channels_ = 1;
};

}  // namespace foothill
