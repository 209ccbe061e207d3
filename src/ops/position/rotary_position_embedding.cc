#include "kernels/row_math.h"
#include "loops/elementwise/broadcast.h"
#include "loops/float_or_double.h"
#include "loops/rows/tiling.h"
#include "ops/position/pairs.h"
#include "ops/position/plans.h"
#include "runtime/findings.h"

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

// Only a launch shows whether `out` lies on `x`, since a plan knows no address. It goes by the
// client's addresses, because an `x` with other strides than `out` is read from a copy.
Work watching_for_update_of_view(Work work, const Operand& x, const Operand& out) {
  work.run = [x, out, run = std::move(work.run)](const Task& task) {
    const auto first_byte = [&](const Operand& operand) {
      return static_cast<const std::byte*>(task.address(operand.slot)) + operand.bytes.begin;
    };
    if (task.submission() != nullptr && first_byte(x) == first_byte(out)) {
      report_finding(Check::kDeviceHazard,
                     text("out lies on x, a non-contiguous {}, for which a device may give wrong "
                          "values\nrotate a contiguous copy, or write to another tensor"
                          "\nsource: ggml-org/llama.cpp, pull request 20274",
                          x.describe()));
    }
    run(task);
  };
  return work;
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
  if (is_checked(Check::kDeviceHazard) && !x.is_contiguous()) {
    return watching_for_update_of_view(std::move(work), x, out);
  }
  return work;
}

}  // namespace foothill
