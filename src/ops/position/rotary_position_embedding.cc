#include "kernels/row_math.h"
#include "loops/elementwise/broadcast.h"
#include "loops/rows/tiling.h"
#include "ops/position/plans.h"

namespace foothill {

Work plan_rotary_position_embedding(const Operand& x, const Operand& cos, const Operand& sin,
                                    int64_t mode, const Operand& out) {
  if (mode != 0 && mode != 1) {
    refuse("mode is {}, but must be 0 (halves) or 1 (adjacent pairs)", mode);
  }
  if (x.rank == 0 || x.dims[x.rank - 1] % 2 != 0) {
    refuse("x has shape {}, but its last axis must have an even length", list_text(x.shape()));
  }
  require_same_shape(out, x);
  const auto rows_of = [&](const Operand& operand) {
    return Rows::along_last_axes(broadcast_to(operand, x), 1, ACL_FLOAT);
  };
  const std::array inputs{rows_of(x), rows_of(cos), rows_of(sin)};
  const Rows to = rows_of(out);
  const auto rotate = [=](const TileScratch& scratch, const Tile& tile) {
    const auto* values = inputs[0].read<float>(scratch, tile, 0);
    const auto* cosines = inputs[1].read<float>(scratch, tile, 1);
    const auto* sines = inputs[2].read<float>(scratch, tile, 2);
    auto* results = scratch.area<float>(3);
    const RowMath math = row_math();
    for (int64_t i = 0; i < tile.size(); i += tile.columns) {
      math.rotate(values + i, cosines + i, sines + i, mode == 1, results + i, tile.columns);
    }
    to.write(scratch, tile, results);
  };
  Work work = Tiling(inputs[0], Tiling::Cut::kWholeRows).map_tiles(4, rotate);
  work.in_place = true;
  return work;
}

}  // namespace foothill
