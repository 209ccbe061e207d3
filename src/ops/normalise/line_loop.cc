// Kernels work on float32. They get single lines of it where they lie, and everything else through
// the thread's scratch.
#include "ops/normalise/line_loop.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "base/parallel.h"
#include "base/scratch.h"
#include "kernels/convert.h"
#include "kernels/copy_plane.h"
#include "ops/normalise/line_tiling.h"

namespace foothill {
namespace {

constexpr int64_t kFloatBytes = sizeof(float);
constexpr double kNanosecondsPerElement = 0.4;

struct LineJob {
  LineKernels kernels;
  LineTiling tiling;
  OperandSet operands;
  std::array<aclDataType, kMaxViews> dtypes;
  double nanoseconds;

  void operator()(const Task& task) const;
};

// Moves one thread's tiles into and out of its scratch, where a tile is rows of adjacent floats.
class Stage {
 public:
  Stage(const LineJob& job, const Task& task)
      : job_(job),
        tiling_(job.tiling),
        bases_(job.operands.bases(task)),
        stream_(job.operands.should_stream(bases_)) {
    const bool turned = tiling_.side_by_side;
    // An odd number of cache lines, so that the rows do not evict each other.
    pitch_ =
        (ceil_div(turned ? tiling_.tile_lines : tiling_.tile_length, kLineGroup) | 1) * kLineGroup;
    area_bytes_ = (turned ? tiling_.tile_length : tiling_.tile_lines) * pitch_ * kFloatBytes;
    scratch_ = thread_scratch(job.operands.size * area_bytes_);
  }

  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  ~Stage() {
    if (stream_) finish_streaming();
  }

  LineTile load(int64_t group, int64_t segment) {
    place_ = tiling_.place_of(group, segment);
    LineTile tile{
        .lines = place_.lines, .length = place_.length, .side_by_side = tiling_.side_by_side};
    for (int view = 1; view < job_.operands.size; ++view) {
      if (!is_direct(view)) read(view);
      tile.in[view - 1] = floats_of(view);
      tile.in_pitch[view - 1] = pitch_of(view);
    }
    tile.out = floats_of(kOutput);
    tile.out_pitch = pitch_of(kOutput);
    return tile;
  }

  // Writes the results of the tile that was loaded last.
  void store() const {
    if (is_direct(kOutput)) return;
    const aclDataType dtype = job_.dtypes[kOutput];
    const Plane home = home_of(kOutput);
    const Pipeline round = conversion_pipeline(ACL_FLOAT, dtype);
    if (has_long_rows(home)) {
      return round.run({.in = {area(kOutput)},
                        .out = start_of(kOutput),
                        .count = static_cast<size_t>(columns()),
                        .stream = stream_},
                       rows(), {{pitch_ * kFloatBytes}, home.row_stride * bytes_of(dtype)});
    }
    std::byte* rounded = area(kOutput);
    if (dtype != ACL_FLOAT) {
      rounded = spare_area();
      round.run({.in = {area(kOutput)}, .out = rounded, .count = padded_elements()});
    }
    copy_plane_kernel(bits_of(dtype))(home, {rounded, 0, pitch_, 1}, rows(), columns());
  }

 private:
  int64_t rows() const { return tiling_.side_by_side ? place_.length : place_.lines; }
  int64_t columns() const { return tiling_.side_by_side ? place_.lines : place_.length; }
  size_t padded_elements() const { return rows() * pitch_; }

  bool is_direct(int view) const {
    return !tiling_.side_by_side && job_.dtypes[view] == ACL_FLOAT && tiling_.strides[view] == 1 &&
           !(view == kOutput && stream_);
  }

  bool has_long_rows(const Plane& home) const {
    return home.column_stride == 1 && columns() >= static_cast<int64_t>(kRowBlock);
  }

  // The output takes the place of the first input.
  std::byte* area(int view) const { return scratch_ + std::max(view, 1) * area_bytes_; }
  std::byte* spare_area() const { return scratch_; }

  Plane home_of(int view) const {
    const int64_t along = tiling_.strides[view];
    const int64_t across = tiling_.others.axes[0].strides[view];
    return tiling_.side_by_side ? Plane{bases_[view], place_.offsets[view], along, across}
                                : Plane{bases_[view], place_.offsets[view], across, along};
  }

  std::byte* start_of(int view) const {
    return job_.operands.element(bases_[view], view, place_.offsets[view]);
  }

  std::byte* floats_of(int view) const { return is_direct(view) ? start_of(view) : area(view); }

  ptrdiff_t pitch_of(int view) const {
    return (is_direct(view) ? home_of(view).row_stride : pitch_) * kFloatBytes;
  }

  void read(int view) const {
    const aclDataType dtype = job_.dtypes[view];
    const Plane home = home_of(view);
    const bool in_two_steps = dtype != ACL_FLOAT && !has_long_rows(home);
    std::byte* first_stop = in_two_steps ? spare_area() : area(view);
    // Lanes past the last line are computed too, and stale values there could be slow.
    if (tiling_.side_by_side && columns() % kLineGroup != 0) {
      std::memset(first_stop, 0,
                  padded_elements() * (in_two_steps ? bytes_of(dtype) : kFloatBytes));
    }
    if (dtype == ACL_FLOAT || in_two_steps) {
      copy_plane_kernel(bits_of(dtype))({first_stop, 0, pitch_, 1}, home, rows(), columns());
    }
    if (dtype == ACL_FLOAT) return;
    const Pipeline widen = conversion_pipeline(dtype, ACL_FLOAT);
    if (in_two_steps) {
      return widen.run({.in = {first_stop}, .out = area(view), .count = padded_elements()});
    }
    widen.run({.in = {start_of(view)}, .out = area(view), .count = static_cast<size_t>(columns())},
              rows(), {{home.row_stride * bytes_of(dtype)}, pitch_ * kFloatBytes});
  }

  const LineJob& job_;
  const LineTiling& tiling_;
  OperandSet::Addresses bases_;
  bool stream_;
  int64_t pitch_;  // In elements.
  int64_t area_bytes_;
  std::byte* scratch_;
  LineTiling::Place place_{};
};

// Long lines are read twice: each segment is summed up, and then mapped with its line's sums.
class SegmentedRun {
 public:
  SegmentedRun(const LineJob& job, const Task& task)
      : job_(job),
        task_(task),
        segments_(job.tiling.segments()),
        entries_(job.tiling.tile_lines + kLineGroup),
        groups_at_once_(std::min(job.tiling.groups(), ceil_div(kTilesAtOnce, segments_))),
        sums_(groups_at_once_ * segments_ * 2 * entries_) {}

  void run() {
    const int64_t groups = job_.tiling.groups();
    for (int64_t first = 0; first < groups; first += groups_at_once_) {
      const int64_t count = std::min(groups_at_once_, groups - first);
      for_each_tile(first, count, [&](Stage& /*stage*/, const LineTile& tile, int64_t index) {
        job_.kernels.sum_up(tile, sums_of(index));
      });
      for (int64_t group = 0; group < count; ++group) merge_into_first(group * segments_);
      for_each_tile(first, count, [&](Stage& stage, const LineTile& tile, int64_t index) {
        job_.kernels.map(tile, sums_of(index - index % segments_));
        stage.store();
      });
    }
  }

 private:
  // Enough to share among many threads, and few enough that their sums take little memory.
  static constexpr int64_t kTilesAtOnce = 256;

  LineSums sums_of(int64_t tile) {
    float* first = &sums_[tile * 2 * entries_];
    return {first, first + entries_};
  }

  void for_each_tile(int64_t first_group, int64_t groups,
                     FunctionRef<void(Stage&, const LineTile&, int64_t)> visit) const {
    const double share = static_cast<double>(groups) / static_cast<double>(job_.tiling.groups());
    parallel_for(groups * segments_, job_.nanoseconds * share, [&](int64_t begin, int64_t end) {
      Stage stage(job_, task_);
      for (int64_t i = begin; i < end; ++i) {
        visit(stage, stage.load(first_group + i / segments_, i % segments_), i);
      }
    });
  }

  void merge_into_first(int64_t first_tile) {
    for (int64_t line = 0; line < job_.tiling.tile_lines; ++line) {
      float maximum = sums_of(first_tile).maximum[line];
      for (int64_t i = 1; i < segments_; ++i) {
        maximum = std::max(maximum, sums_of(first_tile + i).maximum[line]);
      }
      double sum = 0;
      for (int64_t i = 0; i < segments_; ++i) {
        const LineSums part = sums_of(first_tile + i);
        sum += part.sum[line] * std::exp(static_cast<double>(part.maximum[line]) - maximum);
      }
      sums_of(first_tile).maximum[line] = maximum;
      sums_of(first_tile).sum[line] = static_cast<float>(sum);
    }
  }

  const LineJob& job_;
  const Task& task_;
  int64_t segments_;
  int64_t entries_;
  int64_t groups_at_once_;
  std::vector<float> sums_;
};

void LineJob::operator()(const Task& task) const {
  if (tiling.segments() > 1) return SegmentedRun(*this, task).run();
  parallel_for(tiling.groups(), nanoseconds, [&](int64_t begin, int64_t end) {
    Stage stage(*this, task);
    for (int64_t group = begin; group < end; ++group) {
      kernels.whole(stage.load(group, 0));
      stage.store();
    }
  });
}

}  // namespace

Work map_lines(const LineKernels& kernels, int axis, std::initializer_list<const Operand*> inputs,
               const Operand& output) {
  if (output.count() == 0) return {.in_place = true, .run = [](const Task& /*task*/) {}};
  std::array<const Operand*, kMaxViews> all{&output};
  std::copy(inputs.begin(), inputs.end(), all.begin() + 1);
  const std::span operands(all.data(), 1 + inputs.size());
  LineJob job{kernels,
              LineTiling(axis, operands),
              OperandSet(operands),
              {},
              static_cast<double>(output.count()) * kNanosecondsPerElement};
  std::ranges::transform(operands, job.dtypes.begin(), &Operand::dtype);
  return {job.nanoseconds, true, job};
}

}  // namespace foothill
