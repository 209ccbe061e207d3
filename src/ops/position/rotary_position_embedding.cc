#include "kernels/row_math.h"
#include "loops/elementwise/broadcast.h"
#include "loops/float_or_double.h"
#include "loops/rows/tiling.h"
#include "ops/position/pairs.h"
#include "ops/position/plans.h"

namespace foothill {
namespace {

enum Area { kX, kCos, kSin, kOut, kAreas };

struct Rotation {
  Rows x;
  Rows cos;
  Rows sin;
  Rows out;
  bool adjacent_pairs;
};

template <class T>
void rotate_tile(const Rotation& job, const TileScratch& scratch, const Tile& tile) {
  const T* x = job.x.read<T>(scratch, tile, kX);
  const T* cos = job.cos.read<T>(scratch, tile, kCos);
  const T* sin = job.sin.read<T>(scratch, tile, kSin);
  T* out = scratch.area<T>(kOut);
  row_math<T>().rotate(x, cos, sin, job.adjacent_pairs, out, tile.rows, tile.columns);
  job.out.write(scratch, tile, out);
}

}  // namespace

Work plan_rotary_position_embedding(const Operand& x, const Operand& cos, const Operand& sin,
                                    int64_t mode, Output result) {
  check_pairs(x, mode);
  const Operand& out = result.like(x);
  const aclDataType type = float_or_double({&x, &cos, &sin, &out});
  const auto rows_of = [&](const Operand& operand) {
    return Rows::along_last_axes(broadcast_to(operand, x), 1, type);
  };
  const Rotation job{rows_of(x), rows_of(cos), rows_of(sin), rows_of(out), mode == 1};
  const auto rotate = type == ACL_DOUBLE ? rotate_tile<double> : rotate_tile<float>;
  Work work = Tiling(job.x, Tiling::Cut::kWholeRows)
                  .map_tiles(kAreas, [=](const TileScratch& scratch, const Tile& tile) {
                    rotate(job, scratch, tile);
                  });
  work.in_place = true;
  return work;
}

}  // namespace foothill
