#include "ops/softmax/line_stage.h"

#include <algorithm>
#include <cstring>

#include "base/scratch.h"
#include "kernels/convert.h"

namespace foothill {
namespace {

// It holds the kernel's terms, and before and after the kernel, elements of another type.
constexpr int kSpareArea = 0;

// The output takes the place of the first input.
int area_for(int view) { return std::max(view, 1); }

}  // namespace

LineStage::LineStage(const LineJob& job, const Task& task) : job_(job), tiling_(job.tiling) {
  for (int view = 0; view < job.views; ++view) bases_[view] = task.data(job.slots[view]);
  const bool turned = tiling_.side_by_side;
  // An odd number of cache lines, so that the rows do not evict each other.
  pitch_ =
      (ceil_div(turned ? tiling_.tile_lines : tiling_.tile_length, kLineGroup) | 1) * kLineGroup;
  area_floats_ = (turned ? tiling_.tile_length : tiling_.tile_lines) * pitch_;
  const int64_t entries = round_up(tiling_.tile_lines, kLineGroup);
  auto* scratch = reinterpret_cast<float*>(
      thread_scratch((3 * entries + job.views * area_floats_) * sizeof(float)));
  sums_ = {scratch, scratch + entries, scratch + 2 * entries};
  areas_ = scratch + 3 * entries;
}

LineTile LineStage::load(int64_t group, int64_t segment) {
  place_ = tiling_.place_of(group, segment);
  const int64_t bytes = bytes_of(job_.dtype);
  LineTile tile{.rows = rows(),
                .columns = std::max(columns(), kLineGroup),
                .lines_are_columns = tiling_.side_by_side};
  if (job_.kernels.keeps_terms && place_.length == tiling_.length) tile.terms = areas_;
  for (int view = 0; view < job_.views; ++view) {
    const bool direct = is_direct(view);
    const Plane plane = direct ? home_of(view) : area_of(area_for(view));
    if (view == kLineOutput) {
      tile.out = plane.data + plane.offset * bytes;
      tile.out_pitch = plane.row_stride * bytes;
      continue;
    }
    if (!direct) read(view);
    tile.in[view - 1] = plane.data + plane.offset * bytes;
    tile.in_pitch[view - 1] = plane.row_stride * bytes;
    if (direct) tile.lead[view - 1] = place_.lines * tiling_.others.axes[0].strides[view] * bytes;
  }
  return tile;
}

void LineStage::store() const {
  if (is_direct(kLineOutput)) return;
  const aclDataType dtype = job_.dtypes[kLineOutput];
  Plane results = area_of(area_for(kLineOutput));
  if (dtype != job_.dtype) {
    convert(job_.dtype, results, dtype, area_of(kSpareArea));
    results = area_of(kSpareArea);
  }
  copy_plane_kernel(bits_of(dtype))(home_of(kLineOutput), results, rows(), columns());
}

Plane LineStage::home_of(int view) const {
  const int64_t along = tiling_.strides[view];
  const int64_t across = tiling_.others.axes[0].strides[view];
  return tiling_.side_by_side ? Plane{bases_[view], place_.offsets[view], along, across}
                              : Plane{bases_[view], place_.offsets[view], across, along};
}

bool LineStage::is_direct(int view) const {
  return job_.dtypes[view] == job_.dtype && home_of(view).column_stride == 1 &&
         columns() >= kLineGroup;
}

Plane LineStage::area_of(int area) const {
  return {reinterpret_cast<std::byte*>(areas_ + area * area_floats_), 0, pitch_, 1};
}

void LineStage::convert(aclDataType from, const Plane& source, aclDataType to,
                        const Plane& target) const {
  conversion_pipeline(from, to).run(
      {.in = source.data, .out = target.data, .count = static_cast<size_t>(rows() * pitch_)});
}

void LineStage::read(int view) const {
  const aclDataType dtype = job_.dtypes[view];
  const Plane copy = area_of(dtype == job_.dtype ? area_for(view) : kSpareArea);
  // Too few lines are padded with more, and stale values there could be slow.
  if (columns() < kLineGroup) std::memset(copy.data, 0, rows() * pitch_ * bytes_of(dtype));
  copy_plane_kernel(bits_of(dtype))(copy, home_of(view), rows(), columns());
  if (dtype != job_.dtype) convert(dtype, copy, job_.dtype, area_of(area_for(view)));
}

}  // namespace foothill
