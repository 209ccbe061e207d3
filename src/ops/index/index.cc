// Operators that read or write the slices that an index names. A slice is a row here.
#include <vector>

#include "loops/axes.h"
#include "loops/elementwise/fill.h"
#include "loops/rows/tiling.h"
#include "opbase/steps.h"
#include "ops/index/plans.h"

namespace foothill {
namespace {

// The axes from `first` on, `count` of them, number the slices.
Rows slices_of(const Operand& operand, int first, int count, aclDataType as) {
  return Rows::along(operand, ~(((1U << count) - 1) << first), as);
}

// Fails, before anything is written, for an entry that is out of range.
std::vector<int64_t> checked_indices(const Task& task, const Rows& index, int64_t length) {
  const Tiling tiling(index);
  const TileScratch scratch(task, 1, tiling.tile(0, 0).size());
  std::vector<int64_t> all;
  all.reserve(tiling.columns());
  for (int64_t segment = 0; segment < tiling.segments(); ++segment) {
    const Tile tile = tiling.tile(0, segment);
    const auto* entries = index.read<int64_t>(scratch, tile, 0);
    all.insert(all.end(), entries, entries + tile.columns);
  }
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i] >= 0 && all[i] < length) continue;
    throw Error::of_index(ACLNN_ERR_PARAM_INVALID,
                          text("index[{}] is {}, but must be from 0 to {}", i, all[i], length - 1));
  }
  return all;
}

void announce_slices(const Task& task, const Rows& slices, const std::vector<int64_t>& indices,
                     Usage use) {
  if (!any_observer()) return;
  for (const int64_t row : indices)
    slices.announce(task, {row, 1, 0, slices.columns().count()}, use);
}

// `self` with the shape of `index` in place of one axis.
std::vector<int64_t> shape_with(const View& self, int axis, std::span<const int64_t> index) {
  std::vector<int64_t> shape(self.shape().begin(), self.shape().end());
  shape.insert(shape.erase(shape.begin() + axis), index.begin(), index.end());
  return shape;
}

void require_list(const Operand& index) {
  if (index.rank > 1) {
    refuse("index has shape {}, but it must have rank 0 or 1", list_text(index.shape()));
  }
}

Work select_slices(const Operand& self, int axis, const Operand& index, const Operand& out) {
  const Rows entries(index, {}, Axes::of(index), ACL_INT64);
  const Rows from = slices_of(self, axis, 1, out.dtype);
  const Rows to = slices_of(out, axis, index.rank, out.dtype);
  const Tiling tiling(to);
  return {
      .nanoseconds = tiling.nanoseconds(), .run = [=](const Task& task) {
        const std::vector<int64_t> indices = checked_indices(task, entries, from.rows().count());
        if (tiling.columns() == 0) return;
        const int64_t segments = tiling.segments();
        tiling.share(task, tiling.rows() * segments, 1, [&](const TileScratch& scratch, int64_t i) {
          const Tile part = tiling.tile(0, i % segments);
          const Tile source{indices[i / segments], 1, part.column, part.columns};
          to.write(scratch, {i / segments, 1, part.column, part.columns},
                   from.read<std::byte>(scratch, source, 0));
        });
        announce_slices(task, from, indices, Usage::kRead);
      }};
}

}  // namespace

Work plan_gather_v2(const Operand& self, int64_t dim, const Operand& index, const Operand& out) {
  const int axis = axis_of("dim", dim, self);
  const Operand table = with_an_axis(self);
  require_shape(out, shape_with(table, axis, index.shape()),
                "that of self with that of index in place of axis dim");
  return select_slices(table, axis, index, out);
}

Work plan_index_select(const Operand& self, int64_t dim, const Operand& index, const Operand& out) {
  require_list(index);
  const int axis = axis_of("dim", dim, self);
  const Operand list = with_an_axis(index);
  require_shape(with_an_axis(out), shape_with(with_an_axis(self), axis, list.shape()),
                "that of self with an entry for each index along dim");
  return select_slices(with_an_axis(self), axis, list, with_an_axis(out));
}

Work plan_inplace_index_copy(const Operand& self_ref, int64_t dim, const Operand& index,
                             const Operand& source) {
  require_list(index);
  const int axis = axis_of("dim", dim, self_ref);
  const Operand table = with_an_axis(self_ref);
  require_shape(with_an_axis(source), shape_with(table, axis, with_an_axis(index).shape()),
                "that of selfRef with an entry for each index along dim");
  const Rows entries(index, {}, Axes::of(index), ACL_INT64);
  const Rows from = slices_of(with_an_axis(source), axis, 1, table.dtype);
  const Rows to = slices_of(table, axis, 1, table.dtype);
  const Tiling tiling(from);
  return {.nanoseconds = tiling.nanoseconds(), .run = [=](const Task& task) {
            const std::vector<int64_t> indices = checked_indices(task, entries, to.rows().count());
            if (tiling.columns() == 0) return;
            // Threads share the columns, so that the last of equal indices always wins.
            tiling.share(
                task, tiling.segments(), 1, [&](const TileScratch& scratch, int64_t segment) {
                  const Tile part = tiling.tile(0, segment);
                  for (int64_t row = 0; row < tiling.rows(); ++row) {
                    to.write(scratch, {indices[row], 1, part.column, part.columns},
                             from.read<std::byte>(scratch, {row, 1, part.column, part.columns}, 0));
                  }
                });
            announce_slices(task, to, indices, Usage::kWrite);
          }};
}

Work plan_inplace_index_fill_tensor(const Operand& self_ref, int64_t dim, const IntArray& index,
                                    const Scalar& value) {
  const int axis = axis_of("dim", dim, self_ref);
  const Operand table = with_an_axis(self_ref);
  const int64_t length = table.dims[axis];
  IntArray indices = index;
  for (int64_t& entry : indices) {
    if (entry < -length || entry >= length) {
      throw Error::of_index(ACLNN_ERR_PARAM_INVALID,
                            text("index[{}] is {}, but must be from {} to {}",
                                 &entry - indices.data(), entry, -length, length - 1));
    }
    if (entry < 0) entry += length;
  }
  const auto fill_slice = [=](int64_t i) {
    return fill_with(narrowed(table, axis, indices[i], 1), value);
  };
  const double nanoseconds = indices.empty() ? 0 : fill_slice(0).nanoseconds * std::ssize(indices);
  const Rows slices = slices_of(table, axis, 1, table.dtype);
  const Work announce{
      .run = [=](const Task& task) { announce_slices(task, slices, indices, Usage::kWrite); }};
  return in_turn({in_turn(std::ssize(indices), nanoseconds, fill_slice), announce});
}

}  // namespace foothill
