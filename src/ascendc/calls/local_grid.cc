#include "ascendc/calls/local_grid.h"

namespace foothill::ascendc {

LocalGrid::LocalGrid(Core& core, const char* name, const Operand& operand, kernel::Matrix shape,
                     Use use)
    : memory_(core.memory),
      element_(operand.element),
      address_(operand.tensor.address),
      pitch_(shape.pitch) {
  for (const int64_t size : {shape.rows, shape.columns, shape.pitch})
    core.require_size("a size of the matrix", size);
  if (operand.is_scalar) {
    scalar_ = core.scalar(element_, operand.scalar_bits);
    return;
  }
  if (shape.columns > shape.pitch) {
    core.stop(Check::kBadArgument, [&] {
      return text("a row of {} has {} elements, but the rows are only {} apart", name,
                  shape.columns, shape.pitch);
    });
  }
  vector_access(core, name, operand.tensor, 0, use);
  int64_t end = 0;
  for (int64_t row = 0; row < shape.rows && shape.columns > 0; ++row) {
    const int64_t begin = row * pitch_ * element_.bits / 8;
    end = bytes_in(element_, row * pitch_ + shape.columns);
    if (use == Use::kRead) {
      memory_.note_source(name, operand.tensor, begin, end - begin, core.pipe());
    } else {
      memory_.access(name, operand.tensor, begin, end - begin, core.pipe(), use);
    }
  }
  if (use == Use::kRead) address_ = memory_.source_address(name, operand.tensor, 0, end);
}

Value LocalGrid::at(int64_t row, int64_t column) const {
  if (scalar_) return *scalar_;
  const int64_t bit = (row * pitch_ + column) * element_.bits;
  const Shadowed bytes = memory_.read(address_ + bit / 8, bytes_in(element_, 1));
  const int64_t lane = bit % 8 / element_.bits;
  return {lane_at(bytes.data, lane, element_.bits),
          bytes.shadow != nullptr && lane_at(bytes.shadow, lane, element_.bits) != 0, bytes.origin};
}

void LocalGrid::put(int64_t row, int64_t column, const Value& value) const {
  const int64_t size = bytes_in(element_, 1);
  memory_.set_value(address_ + (row * pitch_ + column) * size, size, value);
}

}  // namespace foothill::ascendc
