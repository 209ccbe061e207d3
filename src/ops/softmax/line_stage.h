#pragma once

#include "kernels/copy_plane.h"
#include "kernels/line_tile.h"
#include "ops/softmax/line_tiling.h"
#include "runtime/task.h"

namespace foothill {

// What all threads share.
struct LineJob {
  LineKernels kernels;
  aclDataType dtype;  // The kernels'. It is FLOAT unless all operands have the same.
  LineTiling tiling;
  double nanoseconds;
  int views;
  std::array<int, kMaxLineViews> slots{};
  std::array<aclDataType, kMaxLineViews> dtypes{};
};

// Hands one thread's tiles to the kernels: each operand where it lies if its type and strides
// allow, and otherwise through the thread's scratch.
class LineStage {
 public:
  LineStage(const LineJob& job, const Task& task);

  LineTile load(int64_t group, int64_t segment);

  // Writes the results of the tile that was loaded last.
  void store() const;

  LineSums sums() const { return sums_; }

 private:
  int64_t rows() const { return tiling_.side_by_side ? place_.length : place_.lines; }
  int64_t columns() const { return tiling_.side_by_side ? place_.lines : place_.length; }

  Plane home_of(int view) const;
  bool is_direct(int view) const;
  Plane area_of(int area) const;
  void convert(aclDataType from, const Plane& source, aclDataType to, const Plane& target) const;
  void read(int view) const;

  const LineJob& job_;
  const LineTiling& tiling_;
  std::array<std::byte*, kMaxLineViews> bases_{};
  int64_t pitch_;  // Of a tile in scratch, in elements.
  int64_t area_floats_;
  LineSums sums_{};
  float* areas_;  // One for each input, and a spare one.
  LineTiling::Place place_{};
};

}  // namespace foothill
