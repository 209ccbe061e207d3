// The positions of the elements that are not zero. Each segment of the input is counted first, so
// that threads know where to write its positions.
#include <numeric>
#include <vector>

#include "base/arithmetic.h"
#include "loops/rows/tiling.h"
#include "ops/index/plans.h"

namespace foothill {
namespace {

using Position = std::array<int64_t, kMaxRank>;

Position position_of(const View& view, int64_t element) {
  Position position{};
  for (int axis = view.rank - 1; axis >= 0; element /= view.dims[axis--]) {
    position[axis] = element % view.dims[axis];
  }
  return position;
}

// `flags` are those of the tile's elements. The view has an axis.
void write_positions(const View& view, const Tile& tile, const uint8_t* flags, std::byte* to) {
  const int last = view.rank - 1;
  Position position = position_of(view, tile.column);
  for (const uint8_t flag : std::span(flags, tile.columns)) {
    for (int axis = 0; flag != 0 && axis <= last; ++axis, to += sizeof(int64_t)) {
      store_unaligned(position[axis], to);
    }
    for (int axis = last; ++position[axis] == view.dims[axis] && axis > 0; --axis) {
      position[axis] = 0;
    }
  }
}

}  // namespace

Work plan_nonzero(const Operand& self, Output result) {
  const Operand& out = result.with_shape(std::array<int64_t, 2>{self.count(), self.rank}, ACL_INT64,
                                         "room for the position of every element of self");
  if (!out.is_contiguous()) refuse("out is {}, but it must be contiguous", out.describe());

  constexpr double kNanosecondsPerElement = 2;
  const Rows flags(self, {}, Axes::of(self), ACL_BOOL);
  const Tiling tiling = Tiling(flags).costing(kNanosecondsPerElement);
  const auto run = [=](const Task& task) {
    // How many elements before each segment are not zero, and lastly how many in all.
    std::vector<int64_t> before(tiling.segments() + 1);
    tiling.share(task, tiling.segments(), 1, [&](const TileScratch& scratch, int64_t segment) {
      const Tile tile = tiling.tile(0, segment);
      const auto* first = flags.read<uint8_t>(scratch, tile, 0);
      before[segment + 1] = tile.columns - std::count(first, first + tile.columns, 0);
    });
    std::partial_sum(before.begin(), before.end(), before.begin());

    const int64_t row_bytes = self.rank * bytes_of(ACL_INT64);
    if (const int64_t bytes = before.back() * row_bytes; bytes > 0) {
      const int64_t start = out.offset * bytes_of(ACL_INT64);
      tiling.share(task, tiling.segments(), 1, [&](const TileScratch& scratch, int64_t segment) {
        if (before[segment] == before[segment + 1]) return;
        const Tile tile = tiling.tile(0, segment);
        write_positions(self, tile, flags.read<uint8_t>(scratch, tile, 0),
                        task.data(out.slot) + start + before[segment] * row_bytes);
      });
      if (any_observer()) task.announce(out.slot, {start, start + bytes}, Usage::kWrite);
    }
    task.set_result_shape(out.slot, std::array<int64_t, 2>{before.back(), self.rank});
  };
  return {.nanoseconds = tiling.nanoseconds(), .run = run, .gives_shapes = true};
}

}  // namespace foothill
