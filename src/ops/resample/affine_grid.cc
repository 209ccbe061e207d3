// The sampling grid of an affine map.
#include <algorithm>

#include "loops/rows/tiling.h"
#include "ops/resample/plans.h"

namespace foothill {
namespace {

// The centre of an element, where the axis runs from -1 to 1.
double centre_of(int64_t index, int64_t length, bool align_corners) {
  if (length == 1) return 0;
  return static_cast<double>(2 * index + 1 - length) /
         static_cast<double>(align_corners ? length - 1 : length);
}

}  // namespace

Work plan_affine_grid(const Operand& theta, const IntArray& size, bool align_corners,
                      Output result) {
  if ((size.size() != 4 && size.size() != 5) || std::ranges::min(size) < 0) {
    refuse("size is {}, but must be [N, C, H, W] or [N, C, D, H, W], with none negative",
           list_text(size));
  }
  const int axes = static_cast<int>(size.size()) - 2;
  require_shape(theta, std::array<int64_t, 3>{size[0], axes, axes + 1},
                "an affine map for each sample of size");
  IntArray shape = size;
  shape.erase(shape.begin() + 1);
  shape.push_back(axes);
  const Operand& out =
      result.with_shape(shape, theta.dtype, "size without C, and then a point's coordinates");
  const Rows maps = Rows::along_last_axes(theta, 2, ACL_DOUBLE);
  const Rows lines = Rows::along_last_axes(out, 2, ACL_DOUBLE);
  // A tile may be smaller than a map, so that is read one element at a time.
  const auto fill_line = [=](const TileScratch& scratch, int64_t line, const Tile& tile,
                             double* values) {
    std::array<double, 4> place{0, 0, 0, 0};
    place[axes] = 1;
    for (int axis = 1; axis < axes; ++axis) {
      const int64_t length = size.end()[-1 - axis];
      place[axis] = centre_of(line % length, length, align_corners);
      line /= length;
    }
    const int64_t sample = line;
    for (int coordinate = 0; coordinate < axes; ++coordinate) {
      const auto factor = [&](int axis) {
        return *maps.read<double>(scratch, {sample, 1, coordinate * (axes + 1) + axis, 1}, 1);
      };
      const double slope = factor(0);
      double start = 0;
      for (int axis = 1; axis <= axes; ++axis) start += factor(axis) * place[axis];
      for (int64_t i = (coordinate + axes - tile.column % axes) % axes; i < tile.columns;
           i += axes) {
        values[i] = start + slope * centre_of((tile.column + i) / axes, size.back(), align_corners);
      }
    }
  };
  return Tiling(lines).costing(3).map_tiles(2, [=](const TileScratch& scratch, const Tile& tile) {
    auto* values = scratch.area<double>(0);
    for (int64_t row = 0; row < tile.rows; ++row) {
      fill_line(scratch, tile.row + row, tile, values + row * tile.columns);
    }
    lines.write(scratch, tile, values);
  });
}

}  // namespace foothill
