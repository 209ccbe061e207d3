#include "loops/rows/tiling.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/parallel.h"

namespace foothill {
namespace {

constexpr int64_t kTileElements = 4 << 10;
constexpr int64_t kLongestWholeRow = 16 << 10;
constexpr int64_t kRowsToTranspose = 32;

}  // namespace

Tiling::Tiling(const Rows& model, Cut cut)
    : rows_(model.rows().count()), columns_(model.columns().count()) {
  const bool rows_are_closer =
      model.rows().run_length() > 1 && model.rows().run_stride() != 0 &&
      std::abs(model.rows().run_stride()) < std::abs(model.columns().run_stride());
  const int64_t fewest_rows = rows_are_closer ? std::min(rows_, kRowsToTranspose) : 1;
  const int64_t most_columns = kLongestWholeRow / std::max<int64_t>(fewest_rows, 1);
  tile_columns_ =
      std::max<int64_t>(cut == Cut::kWholeRows ? columns_ : std::min(columns_, most_columns), 1);
  tile_rows_ =
      std::max(kTileElements / tile_columns_, tile_columns_ <= most_columns ? fewest_rows : 1);
  tile_rows_ = std::max<int64_t>(std::min(tile_rows_, rows_), 1);
}

Tile Tiling::tile(int64_t group, int64_t segment) const {
  const int64_t row = group * tile_rows_;
  const int64_t column = segment * tile_columns_;
  return {row, std::min(tile_rows_, rows_ - row), column,
          std::min(tile_columns_, columns_ - column)};
}

Tiling Tiling::costing(double nanoseconds_per_element) const {
  Tiling tiling = *this;
  tiling.nanoseconds_per_element_ = nanoseconds_per_element;
  return tiling;
}

double Tiling::nanoseconds() const {
  return static_cast<double>(rows_) * (static_cast<double>(columns_) + 1) *
         nanoseconds_per_element_;
}

void Tiling::share(const Task& task, int64_t count, int areas,
                   FunctionRef<void(const TileScratch&, int64_t)> visit) const {
  parallel_for(count, nanoseconds(), [&](int64_t begin, int64_t end) {
    const TileScratch own = scratch(task, areas);
    for (int64_t i = begin; i < end; ++i) visit(own, i);
  });
}

Work Tiling::map_tiles(int areas,
                       std::function<void(const TileScratch&, const Tile&)> visit) const {
  return {.nanoseconds = nanoseconds(),
          .run = [*this, areas, visit = std::move(visit)](const Task& task) {
            if (columns_ == 0) return;
            share(task, groups() * segments(), areas, [&](const TileScratch& own, int64_t i) {
              visit(own, tile(i / segments(), i % segments()));
            });
          }};
}

Work Tiling::map_groups(int areas, std::function<void(const TileScratch&, int64_t)> visit) const {
  return {.nanoseconds = nanoseconds(),
          .run = [*this, areas, visit = std::move(visit)](const Task& task) {
            share(task, groups(), areas, visit);
          }};
}

}  // namespace foothill
