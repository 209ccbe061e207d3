#include "loops/elementwise/loop_nest.h"

#include "kernels/row.h"

namespace foothill {
namespace {

template <class Axis>
bool continues(const Axis& inner, const Axis& outer) {
  for (size_t view = 0; view < inner.strides.size(); ++view) {
    if (outer.strides[view] != inner.strides[view] * inner.length) return false;
  }
  return true;
}

}  // namespace

std::array<View, kMaxViews> views_of(std::span<const Operand* const> operands) {
  std::array<View, kMaxViews> views;
  for (size_t view = 0; view < operands.size(); ++view) views[view] = *operands[view];
  return views;
}

template <int kViews>
LoopNestOf<kViews>::LoopNestOf(std::span<const View> views) {
  for (size_t view = 0; view < views.size(); ++view) offsets[view] = views[view].offset;
  build(views[kOutput], views.size(),
        [&](size_t view, int axis) { return views[view].strides[axis]; });
}

template <int kViews>
LoopNestOf<kViews>::LoopNestOf(std::span<const Operand* const> operands) {
  for (size_t view = 0; view < operands.size(); ++view) offsets[view] = operands[view]->offset;
  build(*operands[kOutput], operands.size(), [&](size_t view, int axis) -> int64_t {
    const View& own = *operands[view];
    axis += own.rank - operands[kOutput]->rank;
    return axis < 0 || own.dims[axis] == 1 ? 0 : own.strides[axis];
  });
}

template <int kViews>
template <class StrideAt>
void LoopNestOf<kViews>::build(const View& output, size_t count, const StrideAt& stride_at) {
  int moving = 0;
  for (int i = output.rank - 1; i >= 0; --i) {
    if (output.dims[i] == 1) continue;
    Axis axis{output.dims[i]};
    const bool reversed = output.strides[i] < 0;
    for (size_t view = 0; view < count; ++view) {
      const int64_t stride = stride_at(view, i);
      axis.strides[view] = reversed ? -stride : stride;
      if (reversed) offsets[view] += stride * (axis.length - 1);
    }
    int place = moving++;
    for (; place > 0 && axes[place - 1].strides[0] > axis.strides[0]; --place) {
      axes[place] = axes[place - 1];
    }
    axes[place] = axis;
  }
  if (moving == 0) axes[0].strides.fill(1);

  rank = 1;
  for (int i = 1; i < moving; ++i) {
    const Axis axis = axes[i];
    axes[i] = {};
    if (continues(axes[rank - 1], axis)) {
      axes[rank - 1].length *= axis.length;
    } else {
      axes[rank++] = axis;
    }
  }
}

template <int kViews>
auto LoopNestOf<kViews>::offsets_at(int first_axis, int64_t index) const -> PerView {
  PerView found = offsets;
  for (int i = first_axis; i < rank; ++i) {
    const bool outermost = i + 1 == rank;
    const int64_t position = outermost ? index : index % axes[i].length;
    if (!outermost) index /= axes[i].length;
    for (int view = 0; view < kViews; ++view) found[view] += position * axes[i].strides[view];
  }
  return found;
}

template <int kViews>
int64_t LoopNestOf<kViews>::points_from(int first_axis) const {
  int64_t points = 1;
  for (int i = first_axis; i < rank; ++i) points *= axes[i].length;
  return points;
}

template struct LoopNestOf<kMaxViews>;
template struct LoopNestOf<kMaxRowOperands>;

}  // namespace foothill
