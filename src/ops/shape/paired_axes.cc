#include "ops/shape/paired_axes.h"

#include <algorithm>

#include "loops/axes.h"
#include "loops/index/pieces.h"
#include "opbase/steps.h"

namespace foothill {

std::vector<PairedAxis> unflattened_axes(const View& from, int first_axis, int64_t to_stride) {
  std::vector<PairedAxis> axes;
  for (int axis = from.rank - 1; axis >= first_axis; to_stride *= from.dims[axis--]) {
    axes.push_back({from.dims[axis], stride_of(from, axis), to_stride});
  }
  return axes;
}

Work copy_along(std::vector<PairedAxis> axes, Operand from, Operand to) {
  if (to.count() == 0) return in_turn({});
  const double nanoseconds = nanoseconds_to_move(to);
  std::erase_if(axes, [](const PairedAxis& axis) { return axis.length == 1; });
  std::ranges::stable_sort(axes, std::greater(), &PairedAxis::length);
  from.rank = to.rank = static_cast<int>(std::min<size_t>(axes.size(), kMaxRank));
  for (int i = 0; i < to.rank; ++i) {
    from.dims[i] = to.dims[i] = axes[i].length;
    from.strides[i] = axes[i].from_stride;
    to.strides[i] = axes[i].to_stride;
  }
  axes.erase(axes.begin(), axes.begin() + to.rank);
  int64_t count = 1;
  for (const PairedAxis& axis : axes) count *= axis.length;
  Work first = copy_of_view(from, to);  // Refuses the types now if it is going to.
  if (count == 1) return first;
  return in_turn(count, nanoseconds, [=](int64_t index) {
    Operand source = from;
    Operand target = to;
    for (const PairedAxis& axis : axes) {
      source.offset += index % axis.length * axis.from_stride;
      target.offset += index % axis.length * axis.to_stride;
      index /= axis.length;
    }
    return copy_of_view(source, target);
  });
}

}  // namespace foothill
