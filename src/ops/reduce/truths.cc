// Reductions of truth values. Any element but zero is true.
#include <algorithm>

#include "loops/elementwise/fill.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/reduction.h"
#include "opbase/steps.h"
#include "ops/comparison/plans.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

// Gives `sought` if an element is that, and otherwise its opposite.
struct Seek {
  using In = std::tuple<bool>;
  using Out = std::tuple<bool>;
  using State = uint8_t;

  bool sought;

  State identity() const { return 0; }
  State merge(State a, State b) const { return a | b; }
  // It reads bytes, since a BOOL tensor may hold others than 0 and 1.
  void add(const ReductionTile& tile, State* found) const {
    const auto matches = [wanted = sought](uint8_t byte) -> State {
      return (byte != 0) == wanted ? 1 : 0;
    };
    const int64_t columns = tile.columns;
    for (int64_t row = 0; row < tile.rows; ++row) {
      const auto* bytes = tile.row<uint8_t>(0, row);
      if (tile.keeps_columns) {
        for (int64_t i = 0; i < columns; ++i) found[i] |= matches(bytes[i]);
      } else {
        State any = found[row];
        for (int64_t i = 0; i < columns; ++i) any |= matches(bytes[i]);
        found[row] = any;
      }
    }
  }
  Out finish(State found, int64_t /*count*/) const { return (found != 0) == sought; }
};

Work seek(bool sought, const Operand& self, const IntArray& dims, bool keep_dim, Output result) {
  const uint32_t axes = reduced_axes(self, dims);
  const aclDataType dtype = self.dtype == ACL_UINT8 ? ACL_UINT8 : ACL_BOOL;
  constexpr double kNanosecondsPerElement = 0.1;
  return reduce(Seek{sought}, {self}, axes, {reduced_output(result, self, axes, keep_dim, dtype)},
                kNanosecondsPerElement);
}

Work compare_all(const Operand& self, const Operand& other, const Operand& out) {
  Steps steps;
  const Operand matches = steps.temporary(self.shape(), ACL_BOOL);
  steps.add(plan_eq_tensor(self, other, matches));
  steps.add(seek(false, matches, {}, false, out));
  return steps.finish();
}

// A view of up to `count` of its first elements.
Operand start_of(Operand operand, int64_t count) {
  for (int axis = operand.rank - 1; axis >= 0; --axis) {
    operand.dims[axis] = std::min(operand.dims[axis], count);
    count /= operand.dims[axis];
  }
  return operand;
}

}  // namespace

Work plan_all(const Operand& self, const IntArray& dims, bool keep_dim, Output out) {
  return seek(false, self, dims, keep_dim, out);
}

Work plan_any(const Operand& self, const IntArray& dims, bool keep_dim, Output out) {
  return seek(true, self, dims, keep_dim, out);
}

Work plan_equal(const Operand& self, const Operand& other, Output result) {
  const Operand& out = reduced_output(result, self, Axes::kAll, false, ACL_BOOL);
  if (!std::ranges::equal(self.shape(), other.shape())) return fill_with(out, scalar_of(false));
  Work work = compare_all(self, other, out);
  // Tensors that differ mostly do so from the start, and then the rest is not read.
  constexpr int64_t kStart = 1024;
  if (self.count() < 16 * kStart) return work;
  work.run = [start = compare_all(start_of(self, kStart), start_of(other, kStart), out).run,
              whole = std::move(work.run), slot = out.slot, offset = out.offset](const Task& task) {
    start(task);
    if (task.data(slot)[offset] != std::byte{0}) whole(task);
  };
  return work;
}

}  // namespace foothill
