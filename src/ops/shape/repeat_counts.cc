// Repeating each slice as often as a tensor of counts says. The counts become an index.
#include <algorithm>

#include "loops/elementwise/copy.h"
#include "loops/imaginary_parts.h"
#include "loops/index/combining.h"
#include "loops/index/entries.h"
#include "loops/index/offsets.h"
#include "opbase/steps.h"
#include "ops/shape/plans.h"

namespace foothill {
namespace {

// The list in which each number below `slices` appears as often as `repeats` says. The task fails
// unless that makes `total` entries. `total_name` says where that number comes from.
Operand repeated_numbers(Steps& steps, const Operand& repeats, int64_t slices, int64_t total,
                         const char* total_name) {
  if (repeats.rank > 1 || (repeats.count() != 1 && repeats.count() != slices)) {
    refuse("repeats has shape {}, but it must be one count, or a list of {}",
           list_text(repeats.shape()), slices);
  }
  const Operand index = steps.temporary(std::array{total}, ACL_INT64);
  const auto run = [=](const Task& task) {
    const IntArray counts = entries_of<int64_t>(task, repeats);
    auto* entries = reinterpret_cast<int64_t*>(task.data(index.slot));
    int64_t filled = 0;
    for (int64_t slice = 0; slice < slices; ++slice) {
      const int64_t place = counts.size() == 1 ? 0 : slice;
      if (counts[place] < 0 || counts[place] > total - filled) {
        fail(ACLNN_ERR_PARAM_INVALID, "repeats[{}] is {}, but must be from 0 to {}, as {} is {}",
             place, counts[place], total - filled, total_name, total);
      }
      std::fill_n(entries + filled, counts[place], slice);
      filled += counts[place];
    }
    if (filled != total) {
      fail(ACLNN_ERR_PARAM_INVALID, "repeats has the sum {}, but {} is {}", filled, total_name,
           total);
    }
  };
  steps.add({.nanoseconds = static_cast<double>(total) * kNanosecondsPerOffset, .run = run});
  return index;
}

}  // namespace

Work plan_repeat_interleave(const Operand& self, const Operand& repeats, int64_t output_size,
                            Output result) {
  const Operand& out = result.with_shape(std::array{output_size}, self.dtype, "[outputSize]");
  require_room_for_imaginary_parts(self, out);
  Steps steps;
  const Operand index = repeated_numbers(steps, repeats, self.count(), output_size, "outputSize");
  steps.add(gather(numbered_elements(self, index), out));
  return steps.finish();
}

Work plan_repeat_interleave_with_dim(const Operand& self, const Operand& repeats, int64_t dim,
                                     int64_t output_size, Output result) {
  const int axis = axis_of("dim", dim, self);
  const Operand table = with_an_axis(self);
  View expected = table;
  expected.dims[axis] = output_size;
  const Operand& out =
      result.with_shape(expected.shape(), self.dtype, "that of self with outputSize along dim");
  require_room_for_imaginary_parts(self, out);
  Steps steps;
  const Operand index =
      repeated_numbers(steps, repeats, table.dims[axis], output_size, "outputSize");
  steps.add(gather(slices_along(table, axis, index), out));
  return steps.finish();
}

Work plan_repeat_interleave_tensor(const Operand& repeats, int64_t output_size, Output result) {
  require_rank(repeats, 1, "a list");
  const Operand& out = result.with_shape(std::array{output_size}, repeats.dtype, "[outputSize]");
  Steps steps;
  const Operand index =
      repeated_numbers(steps, repeats, repeats.count(), output_size, "outputSize");
  steps.add(plan_copy(index, out));
  return steps.finish();
}

Work plan_repeat_interleave_grad(const Operand& grad_output, const Operand& repeats, int64_t dim,
                                 Output result) {
  if (grad_output.rank == 0) refuse("gradOutput has rank 0, but it must have an axis");
  const int axis = axis_of("dim", dim, grad_output);
  View expected = grad_output;
  expected.dims[axis] = repeats.count();
  const Operand& out = result.given_or(expected.shape(), grad_output.dtype);
  // One count serves any number of slices.
  if (repeats.count() == 1 && out.rank == expected.rank) expected.dims[axis] = out.dims[axis];
  require_shape(out, expected.shape(), "that of gradOutput with a slice for each count along dim");
  require_room_for_imaginary_parts(grad_output, out);
  Steps steps;
  const Operand index = repeated_numbers(steps, repeats, out.dims[axis], grad_output.dims[axis],
                                         "the length of gradOutput along dim");
  steps.add(sum_into(slices_along(out, axis, index), grad_output));
  return steps.finish();
}

}  // namespace foothill
