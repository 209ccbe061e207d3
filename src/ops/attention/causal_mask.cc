#include "ops/attention/causal_mask.h"

#include <algorithm>

#include "loops/rows/rows.h"

namespace foothill {
namespace {

bool hides_from(const uint8_t* row, int64_t first_hidden, int64_t count) {
  uint8_t most_seen = 0;
  uint8_t least_hidden = 1;
  for (int64_t i = 0; i < first_hidden; ++i) most_seen = std::max(most_seen, row[i]);
  for (int64_t i = first_hidden; i < count; ++i) least_hidden = std::min(least_hidden, row[i]);
  return most_seen == 0 && least_hidden != 0;
}

}  // namespace

Work check_causal_mask(const Operand& mask, int64_t rows, int64_t queries, int64_t keys) {
  if (mask.rank < 2 || mask.dims[mask.rank - 2] != rows ||
      mask.dims[mask.rank - 1] != kCausalMaskSide || mask.count() != rows * kCausalMaskSide) {
    refuse("{} has shape {}, but this sparseMode needs the fixed mask of shape [{}, {}]", mask.name,
           list_text(mask.shape()), rows, kCausalMaskSide);
  }
  const Tile corner{0, std::min(queries, kCausalMaskSide), 0, std::min(keys, kCausalMaskSide)};
  const auto check = [corner, name = mask.name,
                      bytes = Rows::along_last_axes(mask, 1, mask.dtype)](const Task& task) {
    const TileScratch scratch(task, 1, kCausalMaskSide);
    for (int64_t row = 0; row < corner.rows; ++row) {
      const auto* own = bytes.read<uint8_t>(scratch, {row, 1, 0, corner.columns}, 0);
      if (hides_from(own, std::min(row + 1, corner.columns), corner.columns)) continue;
      refuse("row {} of {} must hide just the columns after {}, as this sparseMode needs", row,
             name, row);
    }
  };
  return {.nanoseconds = static_cast<double>(corner.size()) * 0.1, .run = check};
}

}  // namespace foothill
