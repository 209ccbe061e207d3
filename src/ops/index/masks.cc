// Operators that use the elements where a mask is not zero.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "base/arithmetic.h"
#include "kernels/true_flags.h"
#include "loops/elementwise/broadcast.h"
#include "loops/imaginary_parts.h"
#include "loops/index/made_operands.h"
#include "loops/index/movers.h"
#include "loops/rows/tiling.h"
#include "ops/comparison/plans.h"
#include "ops/index/plans.h"

namespace foothill {
namespace {

Rows as_list(const Operand& operand, aclDataType as) {
  return {operand, {}, Axes::of(operand), as};
}

// A stretch of a mask, in row-major order.
struct MaskSegment {
  Tile tile;
  const int64_t* places;  // Of its true elements, from its start.
  // Its true elements, numbered among all that are true.
  Tile hits;
};

// Each segment is counted first, so that threads know where its true elements belong.
class MaskScan {
 public:
  explicit MaskScan(const Operand& mask)
      : flags_(as_list(mask, ACL_BOOL)), tiling_(Tiling(flags_).costing(kNanosecondsPerFlag)) {}

  double nanoseconds() const { return tiling_.nanoseconds(); }

  // How many elements before each segment are true, and lastly how many in all.
  std::vector<int64_t> count(const Task& task) const {
    std::vector<int64_t> before(tiling_.segments() + 1);
    tiling_.share(task, tiling_.segments(), 1, [&](const TileScratch& scratch, int64_t segment) {
      const Tile tile = tiling_.tile(0, segment);
      before[segment + 1] = count_true(flags_of(scratch, tile));
    });
    std::partial_sum(before.begin(), before.end(), before.begin());
    return before;
  }

  // Visits the segments that have a true element. `visit` may use the scratch areas 1 and 2.
  void for_each_segment(const Task& task, const std::vector<int64_t>& before,
                        FunctionRef<void(const TileScratch&, const MaskSegment&)> visit) const {
    tiling_.share(task, tiling_.segments(), 4, [&](const TileScratch& scratch, int64_t segment) {
      const Tile hits{0, 1, before[segment], before[segment + 1] - before[segment]};
      if (hits.columns == 0) return;
      const Tile tile = tiling_.tile(0, segment);
      auto* places = scratch.area<int64_t>(3);
      list_true(flags_of(scratch, tile), places);
      visit(scratch, {tile, places, hits});
    });
  }

 private:
  static constexpr double kNanosecondsPerFlag = 0.5;

  std::span<const uint8_t> flags_of(const TileScratch& scratch, const Tile& tile) const {
    return {flags_.read<uint8_t>(scratch, tile, 0), static_cast<size_t>(tile.columns)};
  }

  Rows flags_;
  Tiling tiling_;
};

// The segment's elements are the table, and its true ones are picked. A mover only reads the side
// that it copies from.
PickedLines true_elements(const MaskSegment& segment, const std::byte* all, const std::byte* picked,
                          int64_t bytes) {
  return {.picks = segment.hits.columns,
          .table = const_cast<std::byte*>(all),
          .offsets = segment.places,
          .scale = bytes,
          .dense = const_cast<std::byte*>(picked),
          .dense_step = bytes};
}

const Operand& dense_room(Output result, std::span<const int64_t> shape, aclDataType dtype,
                          const char* reason) {
  const Operand& out = result.with_shape(shape, dtype, reason);
  if (!out.is_contiguous()) refuse("out is {}, but it must be contiguous", out.describe());
  return out;
}

// Tells the task that `out` holds a result of `shape` at its start.
void finish_result(const Task& task, const Operand& out, std::span<const int64_t> shape) {
  const int64_t start = out.offset * bytes_of(out.dtype);
  const int64_t bytes =
      std::accumulate(shape.begin(), shape.end(), int64_t{bytes_of(out.dtype)}, std::multiplies());
  if (bytes > 0 && any_observer()) task.announce(out.slot, {start, start + bytes}, Usage::kWrite);
  task.set_result_shape(out.slot, shape);
}

// The steps count bytes. The view has an axis.
void write_positions(const View& view, const MaskSegment& segment, std::byte* to, int64_t hit_step,
                     int64_t axis_step) {
  const int last = view.rank - 1;
  const int64_t width = view.dims[last];
  const int64_t first = segment.tile.column;
  const int64_t* const places = segment.places;
  const int64_t hits = segment.hits.columns;
  to += segment.hits.column * hit_step;
  // The hits of one row have the same position on all axes but the last.
  for (int64_t begin = 0, end = 0; begin < hits; begin = end) {
    int64_t row = (first + places[begin]) / width;
    const int64_t row_start = row * width - first;
    for (; end < hits && places[end] - row_start < width; ++end) {
      store_unaligned(places[end] - row_start, to + end * hit_step + last * axis_step);
    }
    for (int axis = last - 1; axis >= 0; --axis) {
      const int64_t position = axis > 0 ? row % view.dims[axis] : row;
      if (axis > 0) row /= view.dims[axis];
      for (int64_t hit = begin; hit < end; ++hit) {
        store_unaligned(position, to + hit * hit_step + axis * axis_step);
      }
    }
  }
}

enum class PositionsIn { kRows, kColumns };

Work list_positions(const Operand& self, PositionsIn layout, Output result) {
  const bool in_rows = layout == PositionsIn::kRows;
  const auto shape_for = [in_rows, rank = int64_t{self.rank}](int64_t count) {
    return in_rows ? std::array{count, rank} : std::array{rank, count};
  };
  // The position of a tensor of rank 0 needs no room, so a client may leave it out.
  const Operand& given = result.given_or(shape_for(self.count()), ACL_INT64);
  const bool is_left_out = self.rank == 0 && std::ranges::equal(given.shape(), shape_for(0));
  const Operand& out = dense_room(given, shape_for(is_left_out ? 0 : self.count()), ACL_INT64,
                                  "room for the position of every element of self");
  const MaskScan scan(self);
  const auto run = [=](const Task& task) {
    constexpr int64_t kBytes = sizeof(int64_t);
    const std::vector<int64_t> before = scan.count(task);
    const int64_t count = before.back();
    if (self.rank > 0) {
      scan.for_each_segment(task, before, [&](const TileScratch&, const MaskSegment& segment) {
        write_positions(self, segment, task.data(out.slot) + out.offset * kBytes,
                        in_rows ? self.rank * kBytes : kBytes, in_rows ? kBytes : count * kBytes);
      });
    }
    finish_result(task, out, shape_for(count));
  };
  return {.nanoseconds = scan.nanoseconds(), .run = run, .gives_shapes = true};
}

Work fill_where(const Operand& self_ref, const Operand& mask, const Input& value) {
  Steps steps;
  const Operand element = repeated_value(steps, "value", value, self_ref, {});
  steps.add(plan_s_where(broadcast_to(mask, self_ref), element, self_ref, self_ref));
  return steps.finish();
}

}  // namespace

Work plan_nonzero(const Operand& self, Output result) {
  return list_positions(self, PositionsIn::kRows, result);
}

Work plan_nonzero_v2(const Operand& self, Output result) {
  return list_positions(self, PositionsIn::kColumns, result);
}

Work plan_masked_select(const Operand& self, const Operand& mask, Output result) {
  Operand all = self;
  static_cast<View&>(all) =
      contiguous_view(broadcast_shape(std::array{&self, &mask}).shape(), self.dtype);
  const Operand& out = dense_room(result, std::array{all.count()}, self.dtype,
                                  "room for every element of self and mask, broadcast");
  require_room_for_imaginary_parts(self, out);
  const MaskScan scan(broadcast_to(mask, all));
  const Rows values = as_list(broadcast_to(self, all), out.dtype);
  const Mover mover = copying_mover(MoveDirection::kFromTable, out.dtype);
  const auto run = [=](const Task& task) {
    const int64_t bytes = bytes_of(out.dtype);
    const std::vector<int64_t> before = scan.count(task);
    scan.for_each_segment(
        task, before, [&](const TileScratch& scratch, const MaskSegment& segment) {
          const auto* from = values.read<std::byte>(scratch, segment.tile, 1);
          std::byte* to = task.data(out.slot) + (out.offset + segment.hits.column) * bytes;
          mover(true_elements(segment, from, to, bytes));
        });
    finish_result(task, out, std::array{before.back()});
  };
  return {.nanoseconds = scan.nanoseconds(), .run = run, .gives_shapes = true};
}

Work plan_inplace_masked_scatter(const Operand& self_ref, const Operand& mask,
                                 const Operand& source) {
  require_room_for_imaginary_parts(source, self_ref);
  const MaskScan scan(broadcast_to(mask, self_ref));
  const Rows targets = as_list(self_ref, self_ref.dtype);
  const Rows values = as_list(source, self_ref.dtype);
  const Mover mover = copying_mover(MoveDirection::kToTable, self_ref.dtype);
  const auto run = [=, bytes = bytes_of(self_ref.dtype)](const Task& task) {
    const std::vector<int64_t> before = scan.count(task);
    if (before.back() > values.columns().count()) {
      throw Error::of_index(ACLNN_ERR_PARAM_INVALID,
                            text("mask selects {} elements, but source has only {}", before.back(),
                                 values.columns().count()));
    }
    scan.for_each_segment(task, before,
                          [&](const TileScratch& scratch, const MaskSegment& segment) {
                            auto* to = scratch.area<std::byte>(1);
                            std::memmove(to, targets.read<std::byte>(scratch, segment.tile, 1),
                                         segment.tile.size() * bytes);
                            const auto* from = values.read<std::byte>(scratch, segment.hits, 2);
                            mover(true_elements(segment, to, from, bytes));
                            targets.write(scratch, segment.tile, to);
                          });
    if (before.back() > 0 && any_observer()) {
      values.announce(task, {0, 1, 0, before.back()}, Usage::kRead);
    }
  };
  return {.nanoseconds = scan.nanoseconds(), .run = run};
}

Work plan_inplace_masked_fill_scalar(const Operand& self_ref, const Operand& mask,
                                     const Scalar& value) {
  return fill_where(self_ref, mask, value);
}

Work plan_inplace_masked_fill_tensor(const Operand& self_ref, const Operand& mask,
                                     const Operand& value) {
  return fill_where(self_ref, mask, value);
}

}  // namespace foothill
