// The loop of every operator that turns each row into one value.
#pragma once

#include <vector>

#include "loops/rows/tiling.h"
#include "loops/scalars.h"
#include "opbase/descriptors.h"

namespace foothill {

// The axes that `dims` names, as bits. None means all. It checks that `out` has the shape that is
// left: for rank 0, [1] will do.
uint32_t reduced_axes(const Operand& self, std::span<const int64_t> dims, bool keep_dims,
                      const Operand& out);

// A Reducer has the types In, State and Out, and:
//   State reduce(const In* part_of_row, int64_t count, int64_t first_column)
//   State merge(State earlier, State later)
//   Out finish(State, int64_t columns)
template <class Reducer>
Work reduce_rows(const Reducer& reducer, const Operand& self, uint32_t axes, const Operand& out) {
  using In = typename Reducer::In;
  using State = typename Reducer::State;
  using Out = typename Reducer::Out;
  const Rows from = Rows::along(self, axes, kDTypeOf<In>);
  const Rows to = Rows::along(out, 0, kDTypeOf<Out>);
  const Tiling tiling(from);
  const auto run = [=](const Task& task) {
    const int64_t segments = tiling.segments();
    // A thread may do any segment of a long row, so the states wait here for the rest.
    std::vector<State> states(segments > 1 ? tiling.rows() * segments : 0);
    tiling.share(task, tiling.groups() * segments, 2,
                 [&](const TileScratch& scratch, int64_t index) {
                   const Tile tile = tiling.tile(index / segments, index % segments);
                   const In* values = from.read<In>(scratch, tile, 0);
                   Out* results = scratch.area<Out>(1);
                   for (int64_t i = 0; i < tile.rows; ++i) {
                     const State state =
                         reducer.reduce(values + i * tile.columns, tile.columns, tile.column);
                     if (segments > 1) {
                       states[(tile.row + i) * segments + index % segments] = state;
                     } else {
                       results[i] = reducer.finish(state, tiling.columns());
                     }
                   }
                   if (segments == 1) to.write(scratch, {tile.row, tile.rows, 0, 1}, results);
                 });
    const TileScratch scratch(task, 0, 1);
    for (int64_t row = 0; segments > 1 && row < tiling.rows(); ++row) {
      State total = states[row * segments];
      for (int64_t i = 1; i < segments; ++i)
        total = reducer.merge(total, states[row * segments + i]);
      const Out result = reducer.finish(total, tiling.columns());
      to.write(scratch, {row, 1, 0, 1}, &result);
    }
  };
  return {.nanoseconds = tiling.nanoseconds(), .run = run};
}

}  // namespace foothill
