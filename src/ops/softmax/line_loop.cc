#include "ops/softmax/line_loop.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/parallel.h"
#include "ops/softmax/line_stage.h"

namespace foothill {
namespace {

constexpr double kNanosecondsPerElement = 0.3;

// Long lines are read twice: each segment is summed up, and then mapped with its line's sums.
class SegmentedRun {
 public:
  SegmentedRun(const LineJob& job, const Task& task)
      : job_(job),
        task_(task),
        segments_(job.tiling.segments()),
        entries_(round_up(job.tiling.tile_lines, kLineGroup)),
        groups_at_once_(std::min(job.tiling.groups(), ceil_div(kTilesAtOnce, segments_))),
        sums_(groups_at_once_ * segments_ * 2 * entries_) {}

  void run() {
    const int64_t groups = job_.tiling.groups();
    for (int64_t first = 0; first < groups; first += groups_at_once_) {
      const int64_t count = std::min(groups_at_once_, groups - first);
      for_each_tile(first, count, [&](LineStage& stage, const LineTile& tile, int64_t index) {
        job_.kernels.sum_up(tile, {guards_of(index), sums_of(index), stage.sums().spare});
      });
      for (int64_t group = 0; group < count; ++group) merge_into_first(group * segments_);
      for_each_tile(first, count, [&](LineStage& stage, const LineTile& tile, int64_t index) {
        const int64_t merged = index - index % segments_;
        job_.kernels.map(tile, {guards_of(merged), sums_of(merged), stage.sums().spare});
        stage.store();
      });
    }
  }

 private:
  // Enough to share among many threads, and few enough that their sums take little memory.
  static constexpr int64_t kTilesAtOnce = 256;

  float* guards_of(int64_t tile) { return &sums_[tile * 2 * entries_]; }
  float* sums_of(int64_t tile) { return guards_of(tile) + entries_; }

  void for_each_tile(int64_t first_group, int64_t groups,
                     FunctionRef<void(LineStage&, const LineTile&, int64_t)> visit) const {
    const double share = static_cast<double>(groups) / static_cast<double>(job_.tiling.groups());
    const double nanoseconds = job_.nanoseconds * share;
    parallel_for(groups * segments_, nanoseconds, [&](int64_t begin, int64_t end) {
      LineStage stage(job_, task_);
      for (int64_t i = begin; i < end; ++i) {
        visit(stage, stage.load(first_group + i / segments_, i % segments_), i);
      }
    });
  }

  // Brings the sums of a group's segments to one guard, and adds them.
  void merge_into_first(int64_t first_tile) {
    const bool shifts = job_.kernels.guard == LineGuard::kMaximum;
    for (int64_t entry = 0; entry < entries_; ++entry) {
      float guard = guards_of(first_tile)[entry];
      for (int64_t i = first_tile; i < first_tile + segments_; ++i) {
        const float own = guards_of(i)[entry];
        guard = shifts ? std::max(guard, own) : std::min(guard, own);
      }
      double sum = 0;
      for (int64_t i = first_tile; i < first_tile + segments_; ++i) {
        const double own = guards_of(i)[entry];
        sum += sums_of(i)[entry] * (shifts ? std::exp(own - guard) : guard / own);
      }
      guards_of(first_tile)[entry] = guard;
      sums_of(first_tile)[entry] = static_cast<float>(sum);
    }
  }

  const LineJob& job_;
  const Task& task_;
  int64_t segments_;
  int64_t entries_;
  int64_t groups_at_once_;
  std::vector<float> sums_;
};

void run_whole_lines(const LineJob& job, const Task& task) {
  parallel_for(job.tiling.groups(), job.nanoseconds, [&](int64_t begin, int64_t end) {
    LineStage stage(job, task);
    for (int64_t group = begin; group < end; ++group) {
      const LineTile tile = stage.load(group, 0);
      job.kernels.sum_up(tile, stage.sums());
      job.kernels.map(tile, stage.sums());
      stage.store();
    }
  });
}

}  // namespace

Work map_lines(LineKernelsFor kernels, int axis, std::initializer_list<const Operand*> inputs,
               const Operand& output) {
  if (output.count() == 0) return {.in_place = true, .run = [](const Task& /*task*/) {}};
  std::array<const Operand*, kMaxLineViews> all{&output};
  std::copy(inputs.begin(), inputs.end(), all.begin() + 1);
  const std::span operands(all.data(), 1 + inputs.size());
  const bool one_type = std::ranges::all_of(
      inputs, [&](const Operand* input) { return input->dtype == output.dtype; });
  const aclDataType dtype = one_type ? output.dtype : ACL_FLOAT;
  LineJob job{.kernels = kernels(dtype),
              .dtype = dtype,
              .tiling = LineTiling(axis, operands),
              .nanoseconds = static_cast<double>(output.count()) * kNanosecondsPerElement,
              .views = static_cast<int>(operands.size())};
  std::ranges::transform(operands, job.slots.begin(), &Operand::slot);
  std::ranges::transform(operands, job.dtypes.begin(), &Operand::dtype);
  return {job.nanoseconds, true, [job](const Task& task) {
            job.tiling.segments() > 1 ? SegmentedRun(job, task).run() : run_whole_lines(job, task);
          }};
}

}  // namespace foothill
