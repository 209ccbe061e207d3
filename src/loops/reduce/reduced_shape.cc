#include "loops/reduce/reduced_shape.h"

#include <limits>

#include "loops/rows/rows.h"
#include "opbase/checks.h"

namespace foothill {

uint32_t reduced_axes(const Operand& self, std::span<const int64_t> dims) {
  uint32_t axes = dims.empty() ? Axes::kAll : 0;
  for (const int64_t dim : dims) {
    const uint32_t bit = 1U << axis_of("dim", dim, self);
    if ((axes & bit) != 0) refuse("dims is {}, which names an axis twice", list_text(dims));
    axes |= bit;
  }
  return axes;
}

std::vector<int64_t> reduced_shape(const Operand& self, uint32_t axes, bool keep_dims) {
  std::vector<int64_t> shape;
  for (int axis = 0; axis < self.rank; ++axis) {
    const bool reduced = (axes >> axis & 1) != 0;
    if (!reduced || keep_dims) shape.push_back(reduced ? 1 : self.dims[axis]);
  }
  return shape;
}

const Operand& reduced_output(Output result, const Operand& self, uint32_t axes, bool keep_dims,
                              aclDataType dtype) {
  std::vector<int64_t> shape = reduced_shape(self, axes, keep_dims);
  const Operand& out = result.given_or(shape, dtype);
  if (shape.empty() && out.rank == 1) shape.push_back(1);
  require_shape(out, shape, "what the reduction leaves of self");
  return out;
}

uint32_t nonempty_axis(const Operand& self, int64_t dim) {
  const uint32_t axes = 1U << axis_of("dim", dim, self);
  require_nonempty_axes(self, axes);
  return axes;
}

void require_nonempty_axes(const Operand& self, uint32_t axes) {
  for (int axis = 0; axis < self.rank; ++axis) {
    if ((axes >> axis & 1) != 0 && self.dims[axis] == 0) {
      refuse("self has shape {}, but its axis {} must not be empty", list_text(self.shape()), axis);
    }
  }
}

void require_dtype_of_out(aclDataType dtype, const Operand& out) {
  if (dtype != out.dtype) {
    refuse("dtype is {}, but it must be {}, that of out", name_of(dtype), name_of(out.dtype));
  }
}

void require_room_for_positions(const Operand& out, int64_t length) {
  if (out.dtype == ACL_INT32 && length - 1 > std::numeric_limits<int32_t>::max()) {
    refuse("{} has dtype INT32, which cannot hold a position among {}", out.name, length);
  }
}

}  // namespace foothill
