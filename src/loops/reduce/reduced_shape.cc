#include "loops/reduce/reduced_shape.h"

#include <vector>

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

const Operand& reduced_output(Output result, const Operand& self, uint32_t axes, bool keep_dims,
                              aclDataType dtype) {
  std::vector<int64_t> shape;
  for (int axis = 0; axis < self.rank; ++axis) {
    const bool reduced = (axes >> axis & 1) != 0;
    if (!reduced || keep_dims) shape.push_back(reduced ? 1 : self.dims[axis]);
  }
  const Operand& out = result.given_or(shape, dtype);
  if (shape.empty() && out.rank == 1) shape.push_back(1);
  require_shape(out, shape, "what the reduction leaves of self");
  return out;
}

}  // namespace foothill
