#include <numeric>

#include "loops/axes.h"
#include "loops/imaginary_parts.h"
#include "loops/index/combining.h"
#include "loops/index/made_operands.h"
#include "ops/shape/plans.h"

namespace foothill {

Work plan_unfold_grad(const Operand& grad_out, const IntArray& input_sizes, int64_t dim,
                      int64_t size, int64_t step, Output result) {
  const Operand& grad_in = result.with_shape(input_sizes, grad_out.dtype, "inputSizes");
  require_room_for_imaginary_parts(grad_out, grad_in);
  const int axis = axis_of("dim", dim, grad_in);
  const Operand table = with_an_axis(grad_in);
  if (size < 0 || size > table.dims[axis]) {
    refuse("size is {}, but must be from 0 to {}, the length of axis dim", size, table.dims[axis]);
  }
  if (step < 1) refuse("step is {}, but must be at least 1", step);

  // The windows take the place of the axis, and a last axis has the elements of each.
  IntArray windows = input_sizes;
  if (!windows.empty()) windows[axis] = (table.dims[axis] - size) / step + 1;
  windows.push_back(size);
  require_shape(grad_out, windows, "that of the windows");
  if (grad_in.count() == 0) return in_turn({});

  IntArray index_shape(windows.size(), 1);
  index_shape[axis] = windows[axis];
  index_shape.back() = size;
  Steps steps;
  const Operand index =
      computed_index(steps, index_shape, [=](int64_t i) { return i / size * step + i % size; });
  Selection sources{table, std::vector<int>(windows.size()), {{index, 1U << axis}}};
  std::iota(sources.walks.begin(), sources.walks.end(), 0);
  sources.walks[axis] = sources.walks.back() = Selection::kIndexed;
  steps.add(sum_into(sources, grad_out));
  return steps.finish();
}

}  // namespace foothill
