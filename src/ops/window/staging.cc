#include "ops/window/staging.h"

#include <algorithm>
#include <limits>

#include "base/arithmetic.h"

namespace foothill {
namespace {

// In both planes, the rows stand for `positions` and the columns are the channels.
void copy_runs(CopyPlane kernel, bool reads, Plane home, const Axes& positions, int64_t channels,
               Plane scratch) {
  const int64_t start = home.offset;
  const int64_t run = positions.run_length();
  const int64_t pitch = scratch.row_stride;
  home.row_stride = positions.run_stride();
  // The kernels are fastest along rows.
  const bool is_planar = pitch == 1;
  if (is_planar) {
    std::swap(home.row_stride, home.column_stride);
    std::swap(scratch.row_stride, scratch.column_stride);
  }
  for (int64_t first = 0; first < positions.count(); first += run) {
    home.offset = start + positions.offset_of(first);
    scratch.offset = first * pitch;
    kernel(reads ? scratch : home, reads ? home : scratch, is_planar ? channels : run,
           is_planar ? run : channels);
  }
}

}  // namespace

int64_t spread_pitch(int64_t count) {
  constexpr int64_t kLineFloats = kCacheLineBytes / sizeof(float);
  return (ceil_div(count, kLineFloats) | 1) * kLineFloats;
}

StagedImages::StagedImages(const Operand& images)
    : images_(images),
      copies_(float_plane_copies(images.dtype)),
      channel_stride_(stride_of(images, 1)) {
  strides_[0] = stride_of(images, 0);
  for (int back = 1; back <= images.rank - 2; ++back) {
    strides_[4 - back] = stride_of(images, images.rank - back);
  }
}

Box StagedImages::whole(Places samples) const {
  Box box{samples, {0, 1}, {0, 1}, {0, 1}};
  for (int back = 1; back <= images_.rank - 2; ++back) {
    box[4 - back].end = images_.dims[images_.rank - back];
  }
  return box;
}

int64_t StagedImages::offset_of(const Box& box, int64_t channel) const {
  int64_t offset = images_.offset + channel * channel_stride_;
  for (int axis = 0; axis < 4; ++axis) offset += box[axis].first * strides_[axis];
  return offset;
}

bool StagedImages::serves_in_place(const Task& task) const {
  return images_.dtype == ACL_FLOAT && has_channels_last() &&
         images_.extent()->size() <= std::numeric_limits<int32_t>::max() &&
         reinterpret_cast<uintptr_t>(task.data(images_.slot)) % alignof(float) == 0;
}

float* StagedImages::place_of(const Task& task, const Box& box, int64_t channel) const {
  // An empty box may start past the end.
  const int64_t offset = offset_of(positions_in(box) > 0 ? box : Box{}, channel);
  return reinterpret_cast<float*>(task.data(images_.slot)) + offset;
}

void StagedImages::copy(const Task& task, const Box& box, Places channels, const Plane& staged,
                        CopyPlane kernel, bool reads) const {
  Axes positions;
  for (int axis = 0; axis < 4; ++axis) positions.add(box[axis].count(), strides_[axis]);
  copy_runs(kernel, reads,
            {task.data(images_.slot), offset_of(box, channels.first), 0, channel_stride_},
            positions, channels.count(), staged);
}

StagedWeights::StagedWeights(const Operand& weight, int64_t groups, bool is_transposed)
    : weight_(weight),
      copies_(float_plane_copies(weight.dtype)),
      group_stride_(groups > 1 ? weight.dims[0] / groups * stride_of(weight, 0) : 0),
      filter_stride_(stride_of(weight, is_transposed ? 1 : 0)),
      channel_stride_(stride_of(weight, is_transposed ? 0 : 1)) {}

void StagedWeights::copy(const Task& task, const WeightBlock& block, const Staged& staged,
                         bool reads) const {
  const int64_t start = weight_.offset + block.group * group_stride_ +
                        block.filters.first * filter_stride_ +
                        block.channels.first * channel_stride_;
  const auto copy_from = [&](int64_t offset, const Axes& rows, const Staged& part) {
    copy_runs(reads ? copies_.read : copies_.write, reads,
              {task.data(weight_.slot), offset, 0, filter_stride_}, rows, block.filters.count(),
              plane_of(part));
  };
  Axes rows = Axes().add(block.channels.count(), channel_stride_);
  const Axes taps = Axes::of(weight_, ~0b11U);
  if (channel_stride_ != 1) {
    for (int axis = 2; axis < weight_.rank; ++axis) rows.add(weight_, axis);
    return copy_from(start, rows, staged);
  }
  // With channels last, the long runs are each tap's channels.
  for (int64_t tap = 0; tap < taps.count(); ++tap) {
    copy_from(start + taps.offset_of(tap), rows,
              {staged.data + tap * staged.position_pitch, taps.count() * staged.position_pitch});
  }
}

void read_padded(const Task& task, const std::optional<Operand>& vector, Places places, float* to,
                 int64_t count) {
  std::fill_n(to, count, 0.0F);
  if (!vector) return;
  const int64_t stride = stride_of(*vector, 0);
  float_plane_copies(vector->dtype)
      .read({reinterpret_cast<std::byte*>(to), 0, 0, 1},
            {task.data(vector->slot), vector->offset + places.first * stride, 0, stride}, 1,
            places.count());
}

}  // namespace foothill
