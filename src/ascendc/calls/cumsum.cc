// CumSum adds in order, in float, and rounds each result to the element type.
#include "ascendc/language/cumsum.h"

#include "ascendc/calls/local_grid.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(CumSum, PIPE_V, kProbablyReal);

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;

void running_sums(const Local& dst, const Local* last_row, const Operand& src, Matrix shape,
                  bool along_rows) {
  Core& core = enter(rows::kCumSum);
  const Element element = src.element;
  core.require_type("src", element);
  if (core.skips_vector_work() || shape.rows == 0 || shape.columns == 0) return;
  const LocalGrid from(core, "src", src, shape, Use::kRead);
  const LocalGrid to(core, "dst", {element, dst}, shape, Use::kWrite);
  const int64_t row_bytes = bytes_in(element, shape.columns);
  if (row_bytes % kBlockBytes != 0) {
    core.warn(Check::kBadArgument, [&] {
      return text("inner is {}, or {} bytes, but is thought to need a multiple of {}",
                  shape.columns, row_bytes, kBlockBytes);
    });
  }
  if (const int64_t distance = src.tensor.address - dst.address; distance != 0)
    core.forbid_overlap(shape.rows * row_bytes, "src", shape.rows * row_bytes, distance);

  for (int64_t line = 0; line < (along_rows ? shape.rows : shape.columns); ++line) {
    float sum = 0;
    Value result;
    for (int64_t i = 0; i < (along_rows ? shape.columns : shape.rows); ++i) {
      const int64_t row = along_rows ? line : i;
      const int64_t column = along_rows ? i : line;
      const Value value = from.at(row, column);
      sum += from.number(value);
      result.bits = encoded(element, sum);
      result = depending(result, value);
      to.put(row, column, result);
    }
  }
  if (last_row == nullptr) return;
  core.memory.write(vector_access(core, "lastRow", *last_row, row_bytes, Use::kWrite), row_bytes,
                    core.memory.read(dst.address + (shape.rows - 1) * row_bytes, row_bytes));
}

}  // namespace foothill::kernel
