// The windows of a slice of BF16 images as rows, each with the channels of one tap after another.
// The processor's bfloat16 instructions need such rows, as they cannot go through a table.
#pragma once

#include <mutex>

#include "kernels/gather_runs.h"
#include "ops/window/staging.h"

namespace foothill {

// In a transposed convolution with a stride, a window meets only the taps of one phase. Any other
// convolution has one phase, with all taps.
class TapPhases {
 public:
  explicit TapPhases(const Slicing& slicing);

  int64_t count() const { return std::ssize(taps_in_); }
  int64_t taps_in(int64_t phase) const { return taps_in_[phase]; }
  int64_t phase_of(int64_t tap) const { return places_[tap].phase; }
  int64_t place_in_phase(int64_t tap) const { return places_[tap].place; }
  // Whether windows meet different phases, or some none.
  bool part_windows() const { return periods_ != std::array<int64_t, 3>{1, 1, 1}; }

  // A weight with only the taps of a phase.
  Operand narrow(Operand weight, int64_t phase) const;

 private:
  struct TapPlace {
    int64_t phase;
    int64_t place;
  };

  std::array<int64_t, 3> periods_{};
  std::vector<int64_t> taps_in_;
  std::vector<TapPlace> places_;
};

// One thread's. The rows are in the order of the windows, unless the phases part them: then they
// are in the order of the phases, and the windows that meet no tap come last.
class WindowRows {
 public:
  // The floats that `scratch` must hold, for blocks of `channels`.
  static int64_t scratch_floats(const Slicing& slicing, int64_t channels);
  // For rows of `depth` elements.
  static int64_t pitch_for(int64_t depth) { return 2 * spread_pitch((depth + kRunSlack + 1) / 2); }

  WindowRows(const Slicing& slicing, const TapPhases& phases, int64_t channels, float* scratch);

  // Returns the range of all that it has read so far.
  MagnitudeRange read(const Task& task, const StagedImages& images, const Slice& slice,
                      Places channels);

  // `phase` may be the number of phases, for the last rows.
  Places rows_of(int64_t phase) const { return {first_rows_[phase], first_rows_[phase + 1]}; }
  int64_t row_of(int64_t window) const { return rows_[window]; }

  // The rows are some of the phase's.
  void gather(int64_t phase, Places rows, uint16_t* to, int64_t pitch) const;

 private:
  void make_tables(int64_t windows);

  const TapPhases& phases_;
  RunKernels kernels_;
  TapPatterns patterns_;
  StagedAs<uint16_t> source_;
  int32_t zeros_;  // Where the run is that stands for a tap outside the image.
  int64_t line_;   // The taps whose runs may follow each other.
  int64_t channels_ = 0;
  MagnitudeRange range_;
  std::vector<int64_t> first_rows_;
  std::vector<int32_t> rows_;
  std::vector<std::vector<int32_t>> offsets_;  // For each phase, row and tap.
};

// The range of what several threads have read.
class SharedRange {
 public:
  void include(MagnitudeRange range) {
    const std::scoped_lock lock(mutex_);
    range_.include(range);
  }
  // Once they are done.
  MagnitudeRange get() const { return range_; }

 private:
  std::mutex mutex_;
  MagnitudeRange range_;
};

// How many channels give rows of about the depth that the kernels like.
int64_t channels_in_rows(const TileKernels& kernels, int64_t channels, int64_t taps);

}  // namespace foothill
