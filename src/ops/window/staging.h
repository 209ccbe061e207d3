// Parts of images and of weights, copied to and from float32 scratch in the layout that a loop
// wants. The tensors are FLOAT, FLOAT16 or BF16, with any strides.
#pragma once

#include "base/scratch.h"
#include "kernels/float_planes.h"
#include "ops/window/slices.h"

namespace foothill {

// Scratch that has an element for each position and channel.
template <class T>
struct StagedAs {
  T* data;
  int64_t position_pitch;
  int64_t channel_pitch = 1;
};
using Staged = StagedAs<float>;

template <class T>
Plane plane_of(const StagedAs<T>& staged) {
  return {reinterpret_cast<std::byte*>(staged.data), 0, staged.position_pitch,
          staged.channel_pitch};
}

// Room for `count` floats in an odd number of cache lines. Lines that far apart share no cache set.
int64_t spread_pitch(int64_t count);

// One thread's scratch, in areas of these many floats.
template <size_t kAreas>
std::array<float*, kAreas> float_areas(const int64_t (&sizes)[kAreas]) {
  int64_t total = 0;
  for (const int64_t size : sizes) total += spread_pitch(size);
  auto* next = reinterpret_cast<float*>(thread_scratch(total * sizeof(float)));
  std::array<float*, kAreas> areas;
  for (size_t i = 0; i < kAreas; next += spread_pitch(sizes[i++])) areas[i] = next;
  return areas;
}

// [N, C], and then one to three axes.
class StagedImages {
 public:
  explicit StagedImages(const Operand& images);

  void read(const Task& task, const Box& box, Places channels, const Staged& to) const {
    copy(task, box, channels, plane_of(to), copies_.read, true);
  }
  // A 16-bit tensor's own bits.
  void read(const Task& task, const Box& box, Places channels, const StagedAs<uint16_t>& to) const {
    copy(task, box, channels, plane_of(to), copy_plane_kernel(16), true);
  }
  void write(const Task& task, const Box& box, Places channels, const Staged& from) const {
    copy(task, box, channels, plane_of(from), copies_.write, false);
  }

  // All positions of these samples.
  Box whole(Places samples) const;
  bool has_channels_last() const { return channel_stride_ == 1 && strides_[3] != 0; }
  const BoxStrides& strides() const { return strides_; }
  // Whether vectors of channels can be used where they lie.
  bool serves_in_place(const Task& task) const;
  float* place_of(const Task& task, const Box& box, int64_t channel) const;

 private:
  int64_t offset_of(const Box& box, int64_t channel) const;
  void copy(const Task& task, const Box& box, Places channels, const Plane& staged,
            CopyPlane kernel, bool reads) const;

  Operand images_;
  FloatPlaneCopies copies_;
  BoxStrides strides_{};
  int64_t channel_stride_;
};

// Some filters of a group, and some of the channels that they read.
struct WeightBlock {
  int64_t group;
  Places filters;
  Places channels;
};

// In scratch, a block has a row for each channel and tap, and a column for each filter.
class StagedWeights {
 public:
  // The first two axes are the filters of all groups and the channels of one. With
  // `is_transposed`, they are the channels of all groups and the filters of one.
  StagedWeights(const Operand& weight, int64_t groups, bool is_transposed);

  void read(const Task& task, const WeightBlock& block, float* to, int64_t pitch) const {
    copy(task, block, {to, pitch}, true);
  }
  void write(const Task& task, const WeightBlock& block, float* from, int64_t pitch) const {
    copy(task, block, {from, pitch}, false);
  }

 private:
  void copy(const Task& task, const WeightBlock& block, const Staged& staged, bool reads) const;

  Operand weight_;
  FloatPlaneCopies copies_;
  int64_t group_stride_;
  int64_t filter_stride_;
  int64_t channel_stride_;
};

// The vector's elements at `places`, and then zeros up to `count`. Without a vector, only zeros.
void read_padded(const Task& task, const std::optional<Operand>& vector, Places places, float* to,
                 int64_t count);

}  // namespace foothill
