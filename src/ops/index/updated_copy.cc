#include "ops/index/updated_copy.h"

#include <algorithm>

#include "loops/elementwise/copy.h"
#include "loops/imaginary_parts.h"
#include "runtime/task.h"

namespace foothill {

Work updated_copy(const Operand& self, Output result, std::initializer_list<Input> others,
                  FunctionRef<Work(const Operand& out, const Work& prepare)> update) {
  const Operand& out = result.like(self);
  require_room_for_imaginary_parts(self, out);
  Work copy = plan_copy(self, out);
  if (out.dtype == self.dtype && out.offset == self.offset && out.has_layout_of(self)) {
    copy.run = [run = std::move(copy.run), from = self.slot, to = out.slot](const Task& task) {
      if (task.data(from) != task.data(to)) run(task);
    };
  }
  Work work = update(out, copy);
  // Only `self` may lie on the output.
  work.in_place = std::ranges::none_of(others, [&](const Input& other) {
    return other.tensor() != nullptr && out.has_layout_of(*other.tensor());
  });
  return work;
}

}  // namespace foothill
