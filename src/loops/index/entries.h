// The entries of an index, for an operator that must sort them or add them up itself.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "loops/rows/tiling.h"
#include "opbase/values.h"

namespace foothill {

// In row-major order.
template <class T>
std::vector<T> entries_of(const Task& task, const Operand& operand) {
  std::vector<T> entries(operand.count());
  const Rows list(operand, {}, Axes::of(operand), kDTypeOf<T>);
  const auto copy = [&](const TileScratch& scratch, const Tile& tile) {
    std::copy_n(list.read<T>(scratch, tile, 0), tile.columns, entries.data() + tile.column);
  };
  Tiling(list).map_tiles(1, copy).run(task);
  return entries;
}

// `place` is the entry's row-major number.
[[noreturn]] inline void fail_for_entry(std::string_view name, int64_t place, int64_t entry,
                                        int64_t lowest, int64_t highest) {
  throw Error::of_index(ACLNN_ERR_PARAM_INVALID, text("{}[{}] is {}, but must be from {} to {}",
                                                      name, place, entry, lowest, highest));
}

}  // namespace foothill
