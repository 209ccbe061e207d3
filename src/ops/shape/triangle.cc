#include <cstring>

#include "loops/imaginary_parts.h"
#include "loops/rows/tiling.h"
#include "ops/shape/plans.h"

namespace foothill {
namespace {

enum class Triangle { kLower, kUpper };

Work keep_triangle(Triangle triangle, const Operand& self, int64_t diagonal, Output result) {
  if (self.rank < 2) {
    refuse("{} has shape {}, but it must have rank 2 or more", self.name, list_text(self.shape()));
  }
  const Operand& out = result.like(self);
  require_room_for_imaginary_parts(self, out);
  const int64_t height = self.dims[self.rank - 2];
  const int64_t width = self.dims[self.rank - 1];
  // In row r, the upper triangle starts at this column plus r, and the lower one ends before it.
  const int64_t edge =
      std::clamp(diagonal, -height - 1, width) + (triangle == Triangle::kLower ? 1 : 0);
  const Rows from = Rows::along_last_axes(self, 1, out.dtype);
  const Rows to = Rows::along_last_axes(out, 1, out.dtype);
  const int64_t bytes = bytes_of(out.dtype);
  Work work = Tiling(to).map_tiles(1, [=](const TileScratch& scratch, const Tile& tile) {
    auto* kept = scratch.area<std::byte>(0);
    std::memmove(kept, from.read<std::byte>(scratch, tile, 0), tile.size() * bytes);
    for (int64_t i = 0; i < tile.rows; ++i) {
      const int64_t split =
          std::clamp<int64_t>(edge + (tile.row + i) % height - tile.column, 0, tile.columns);
      const int64_t first = triangle == Triangle::kLower ? split : 0;
      const int64_t end = triangle == Triangle::kLower ? tile.columns : split;
      std::memset(kept + (i * tile.columns + first) * bytes, 0, (end - first) * bytes);
    }
    to.write(scratch, tile, kept);
  });
  work.in_place = true;
  return work;
}

}  // namespace

Work plan_tril(const Operand& self, int64_t diagonal, Output result) {
  return keep_triangle(Triangle::kLower, self, diagonal, result);
}

Work plan_triu(const Operand& self, int64_t diagonal, Output result) {
  return keep_triangle(Triangle::kUpper, self, diagonal, result);
}

}  // namespace foothill
