#include "loops/index/made_operands.h"

#include <cstring>

#include "loops/elementwise/copy.h"
#include "loops/imaginary_parts.h"
#include "loops/index/offsets.h"
#include "loops/scalars.h"
#include "runtime/task.h"

namespace foothill {

Operand repeated_value(Steps& steps, const char* name, const Input& value, const Operand& target,
                       std::span<const int64_t> shape) {
  Operand values = steps.temporary({}, target.dtype);
  if (const Operand* tensor = value.tensor()) {
    if (tensor->count() != 1) {
      refuse("{} has shape {}, but it must have one element", name, list_text(tensor->shape()));
    }
    require_room_for_imaginary_parts(*tensor, target);
    Operand element = *tensor;
    element.rank = 0;
    steps.add(plan_copy(element, values));
  } else {
    require_room_for_imaginary_part(name, value.scalar(), target);
    steps.add({.run = [element = converted(value.scalar(), target.dtype),
                       slot = values.slot](const Task& task) {
      std::memcpy(task.data(slot), element.bytes.data(), bytes_of(element.dtype));
    }});
  }
  values.rank = static_cast<int>(shape.size());
  std::ranges::copy(shape, values.dims.begin());
  return values;
}

Operand computed_index(Steps& steps, std::span<const int64_t> shape,
                       std::function<int64_t(int64_t)> entry_at) {
  const Operand index = steps.temporary(shape, ACL_INT64);
  const int64_t count = index.count();
  steps.add({.nanoseconds = static_cast<double>(count) * kNanosecondsPerOffset,
             .run = [count, slot = index.slot, entry_at = std::move(entry_at)](const Task& task) {
               auto* entries = reinterpret_cast<int64_t*>(task.data(slot));
               for (int64_t i = 0; i < count; ++i) entries[i] = entry_at(i);
             }});
  return index;
}

}  // namespace foothill
