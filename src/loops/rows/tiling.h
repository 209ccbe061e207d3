// Cuts a matrix into tiles that fit the cache, and shares them among threads. A group is some
// rows, and its tiles are its segments. Where they are cut does not depend on the thread count.
#pragma once

#include <functional>

#include "base/arithmetic.h"
#include "loops/rows/rows.h"

namespace foothill {

class Tiling {
 public:
  enum class Cut { kAnywhere, kWholeRows };

  // Tiles suit the strides of `model`.
  explicit Tiling(const Rows& model, Cut cut = Cut::kAnywhere);

  int64_t rows() const { return rows_; }
  int64_t columns() const { return columns_; }
  int64_t groups() const { return ceil_div(rows_, tile_rows_); }
  // Rows of no columns have one empty segment.
  int64_t segments() const { return std::max<int64_t>(ceil_div(columns_, tile_columns_), 1); }
  Tile tile(int64_t group, int64_t segment) const;

  // The same tiles, for work that takes this long for each element. The usual cost is that of a
  // few passes over a tile.
  Tiling costing(double nanoseconds_per_element) const;
  // The cost of the whole matrix, which decides how many threads share it.
  double nanoseconds() const;

  TileScratch scratch(const Task& task, int areas) const {
    return {task, areas, tile_rows_ * tile_columns_};
  }

  // Calls `visit` with each number below `count`, and a TileScratch that has `areas`.
  void share(const Task& task, int64_t count, int areas,
             FunctionRef<void(const TileScratch&, int64_t)> visit) const;

  // Work that visits each tile, or each group, in any order.
  Work map_tiles(int areas, std::function<void(const TileScratch&, const Tile&)> visit) const;
  Work map_groups(int areas, std::function<void(const TileScratch&, int64_t)> visit) const;

 private:
  int64_t rows_;
  int64_t columns_;
  int64_t tile_rows_;
  int64_t tile_columns_;
  double nanoseconds_per_element_ = 0.4;
};

}  // namespace foothill
