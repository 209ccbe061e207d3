// The axes of the dense tensor are of two kinds. Along a picked axis the place in the table depends
// on an index, so each pick has an offset. Along a free axis both tensors have a stride. One free
// axis may become the line that is moved for each pick, and the others are looped over outside.
#include "loops/index/selection.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>

#include "base/arithmetic.h"
#include "base/function_ref.h"
#include "base/parallel.h"
#include "loops/elementwise/copy.h"
#include "loops/index/movers.h"
#include "loops/index/offsets.h"
#include "loops/index/pick_groups.h"
#include "loops/rows/rows.h"
#include "opbase/steps.h"

namespace foothill {
namespace {

constexpr double kNanosecondsPerLine = 1;
constexpr double kNanosecondsPerByte = 0.05;
constexpr int64_t kShortestStridedLine = 8;
constexpr int64_t kShortestConvertedLine = 32;
constexpr int64_t kMostOffsetsOnStack = 512;
// Threads that share a line each get a multiple of this many elements.
constexpr int64_t kLinePart = 1024;
// A shorter line is not worth each thread's look at every pick.
constexpr int64_t kShortestOwnedLineBytes = 128;
constexpr int64_t kShortestWalk = 32;

struct FreeAxis {
  int64_t length = 1;
  int64_t table_stride = 1;
  int64_t dense_stride = 1;

  bool is_adjacent() const { return table_stride == 1 && dense_stride == 1; }
};

uint32_t picked_axes(const Selection& selection) {
  uint32_t picked = 0;
  for (int axis = 0; axis < std::ssize(selection.walks); ++axis) {
    const auto varies = [&](const Index& index) { return stride_of(index.entries, axis) != 0; };
    if (selection.walks[axis] == Selection::kIndexed ||
        std::ranges::any_of(selection.indices, varies)) {
      picked |= 1U << axis;
    }
  }
  return picked;
}

// The least distance in the table between the places of two different entries.
int64_t closest_indexed_stride(const Selection& selection) {
  int64_t closest = std::numeric_limits<int64_t>::max();
  for (const Index& index : selection.indices) {
    closest = std::min(closest, std::abs(Axes::of(selection.table, index.table_axes).run_stride()));
  }
  return closest;
}

Walk walk_of(const Selection& selection, const View& dense, uint32_t picked) {
  const auto walked_among = [&](int64_t picks) {
    Axes axes;
    for (int axis = 0; axis < dense.rank && axes.count() < picks; ++axis) {
      if ((picked >> axis & 1) == 0) continue;
      const int own = selection.walks[axis];
      axes.add(dense.dims[axis], own == Selection::kIndexed ? 0 : stride_of(selection.table, own));
    }
    return axes;
  };
  const Axes all = walked_among(std::numeric_limits<int64_t>::max());
  if (all.count() == 1) return {};
  return {walked_among(all.count() / all.run_length()), all.run_length(), all.run_stride()};
}

// Moves the lines whose offsets are from `begin` up to `end`.
void move_owned(PickedLines all, int64_t begin, int64_t end, const Mover& mover) {
  constexpr int64_t kBatch = 256;
  std::array<int64_t, kBatch> chosen;
  for (; all.runs > 0; all.go_to_next_run()) {
    PickedLines owned = all;
    owned.chosen = chosen.data();
    owned.runs = 1;
    for (int64_t first = 0; first < all.picks; first += kBatch) {
      int64_t count = 0;
      for (int64_t pick = first; pick < std::min(first + kBatch, all.picks); ++pick) {
        chosen[count] = pick;
        count +=
            static_cast<uint64_t>(all.offsets[pick] - begin) < static_cast<uint64_t>(end - begin)
                ? 1
                : 0;
      }
      owned.picks = count;
      mover(owned);
    }
  }
}

// The second step, once the offsets are known.
class Transfer {
 public:
  Transfer(const Selection& selection, const Operand& dense, MoveDirection direction)
      : free_part_(selection.table),
        dense_slot_(dense.slot),
        dense_offset_(dense.offset),
        dense_bytes_(bytes_of(dense.dtype)),
        picked_(picked_axes(selection)),
        dense_picks_(Axes::of(dense, picked_)),
        walk_(walk_of(selection, dense, picked_)),
        walks_itself_(walk_.block() >= std::min(kShortestWalk, picks())) {
    split_free_axes(selection, dense);
    if (direction == MoveDirection::kToTable) group_picks(selection, dense);
  }

  OffsetFinder finder(const Selection& selection, const View& dense) const {
    return offset_finder(selection, dense, picked_, walks_itself_ ? Walk() : walk_);
  }

  int64_t picks() const { return dense_picks_.count(); }
  bool suits_conversion() const {
    return line_.is_adjacent() && line_.length >= kShortestConvertedLine;
  }

  // Whether run_in_groups serves, with summing_mover. An offset alone must tell where a pick goes.
  bool sums_in_groups(Combine combine, aclDataType dense) const {
    return (free_part_.dtype == ACL_FLOAT16 || free_part_.dtype == ACL_BF16) &&
           adds_floats(combine, ACL_FLOAT, dense) && suits_conversion() &&
           dense_picks_.run_length() == picks() && walk_.length == picks() && walk_.step == 0;
  }

  double nanoseconds() const {
    const auto line_bytes = static_cast<double>(line_.length * dense_bytes_);
    return static_cast<double>(lines()) * (kNanosecondsPerLine + line_bytes * kNanosecondsPerByte);
  }

  // Threads share groups of picks, parts of each line, or the places in the table: whichever there
  // are enough of. Elements that go to one place stay with one thread and in order.
  void run(const Task& task, Offsets offsets, const Mover& mover) const {
    const int64_t groups = lines() / picks_in_group_;
    const int64_t parts = ceil_div(line_.length, kLinePart);
    const int64_t threads = picks_in_group_ > 1 ? thread_count() : 1;
    if (std::max(groups, parts) < 2 * threads && std::min(threads, picks_in_group_ / threads) > 1 &&
        line_.is_adjacent() && line_.length * dense_bytes_ >= kShortestOwnedLineBytes) {
      const auto bounds = std::ranges::minmax(std::span(offsets.values, picks()));
      const int64_t least = bounds.min;
      const int64_t share = (bounds.max - least) / threads + 1;
      return parallel_for(threads, nanoseconds(), [&](int64_t begin, int64_t end) {
        const auto own = [&](const PickedLines& all) {
          move_owned(all, least + begin * share, least + end * share, mover);
        };
        move(task, offsets, own, 0, lines(), 0, line_.length);
      });
    }
    if (groups >= parts) {
      return parallel_for(groups, nanoseconds(), [&](int64_t begin, int64_t end) {
        move(task, offsets, mover, begin * picks_in_group_, end * picks_in_group_, 0, line_.length);
      });
    }
    parallel_for(parts, nanoseconds(), [&](int64_t begin, int64_t end) {
      move(task, offsets, mover, 0, lines(), begin * kLinePart,
           std::min(end * kLinePart, line_.length));
    });
  }

  // Each call of the mover has all the picks that go to one place.
  void run_in_groups(const Task& task, Offsets offsets, const Mover& mover) const {
    const PickGroups groups({offsets.values, static_cast<size_t>(picks())});
    parallel_for(groups.count(), nanoseconds(), [&](int64_t begin, int64_t end) {
      const auto each = [&](PickedLines some) {
        for (int64_t group = begin; group < end; ++group) {
          some.chosen = groups[group].data();
          some.picks = std::ssize(groups[group]);
          mover(some);
        }
      };
      move(task, offsets, each, 0, lines(), 0, line_.length);
    });
  }

  void announce(const Task& task, Offsets offsets, Usage use) const {
    free_part_.for_each_run([&](ByteRange run) {
      for (int64_t pick = 0; pick < picks(); ++pick) {
        const int64_t offset =
            offsets.values[pick] * offsets.scale + walk_to(pick) * bytes_of(free_part_.dtype);
        task.announce(free_part_.slot, {run.begin + offset, run.end + offset}, use);
      }
    });
  }

 private:
  int64_t lines() const { return dense_outer_.count() * picks(); }
  int64_t walk_to(int64_t pick) const { return walks_itself_ ? walk_.offset_of(pick) : 0; }

  void split_free_axes(const Selection& selection, const Operand& dense) {
    std::vector<FreeAxis> axes;
    for (int axis = 0; axis < dense.rank; ++axis) {
      if ((picked_ >> axis & 1) != 0 || dense.dims[axis] == 1) continue;
      axes.push_back({dense.dims[axis], stride_of(selection.table, selection.walks[axis]),
                      stride_of(dense, axis)});
    }
    std::ranges::sort(axes, std::greater(),
                      [](const FreeAxis& axis) { return std::abs(axis.table_stride); });
    free_part_.rank = 0;
    for (const FreeAxis& axis : axes) {
      free_part_.dims[free_part_.rank] = axis.length;
      free_part_.strides[free_part_.rank++] = axis.table_stride;
    }
    if (axes.empty()) return;

    FreeAxis inner = axes.back();
    axes.pop_back();
    while (!axes.empty() && axes.back().table_stride == inner.table_stride * inner.length &&
           axes.back().dense_stride == inner.dense_stride * inner.length) {
      inner.length *= axes.back().length;
      axes.pop_back();
    }
    const bool beats_picks = std::abs(inner.table_stride) < closest_indexed_stride(selection) ||
                             dense_picks_.run_length() < kShortestStridedLine;
    if (inner.is_adjacent() || (inner.length >= kShortestStridedLine && beats_picks)) {
      line_ = inner;
    } else {
      axes.push_back(inner);
    }
    for (const FreeAxis& axis : axes) {
      table_outer_.add(axis.length, axis.table_stride);
      dense_outer_.add(axis.length, axis.dense_stride);
    }
  }

  // Two picks can name one place only if they agree on every axis that walks the table. So leading
  // axes of that kind divide the picks into groups that different threads may write.
  void group_picks(const Selection& selection, const Operand& dense) {
    bool may_collide = false;
    for (int axis = 0; axis < dense.rank; ++axis) {
      if ((picked_ >> axis & 1) == 0 || dense.dims[axis] == 1) continue;
      may_collide = may_collide || selection.walks[axis] == Selection::kIndexed;
      if (may_collide) picks_in_group_ *= dense.dims[axis];
    }
  }

  // Moves the elements from `first` up to `last` of the lines from `begin` up to `end`.
  void move(const Task& task, Offsets offsets, FunctionRef<void(const PickedLines&)> mover,
            int64_t begin, int64_t end, int64_t first, int64_t last) const {
    const int64_t table_bytes = bytes_of(free_part_.dtype);
    const int64_t run = dense_picks_.run_length();
    const int64_t walk = walks_itself_ ? walk_.length : picks();
    const int64_t block = walks_itself_ ? walk_.block() : picks();
    for (int64_t line = begin; line < end;) {
      const int64_t outer = line / picks();
      const int64_t pick = line % picks();
      const int64_t most = std::min({end - line, run - pick % run, block - pick % block});
      const int64_t count = std::min(most, walk - pick % walk);
      const int64_t runs = count == walk ? most / walk : 1;
      const int64_t in_table =
          free_part_.offset + table_outer_.offset_of(outer) + first * line_.table_stride;
      const int64_t in_dense = dense_offset_ + dense_outer_.offset_of(outer) +
                               dense_picks_.offset_of(pick) + first * line_.dense_stride;
      mover({.picks = count,
             .table = task.data(free_part_.slot) + (in_table + walk_to(pick)) * table_bytes,
             .offsets = offsets.values + pick,
             .scale = offsets.scale,
             .table_step = walks_itself_ ? walk_.step * table_bytes : 0,
             .dense = task.data(dense_slot_) + in_dense * dense_bytes_,
             .dense_step = dense_picks_.run_stride() * dense_bytes_,
             .length = last - first,
             .table_stride = line_.table_stride * table_bytes,
             .dense_stride = line_.dense_stride * dense_bytes_,
             .runs = runs,
             .run_step = walk_.runs.run_stride() * table_bytes});
      line += runs * count;
    }
  }

  Operand free_part_;  // The table's elements for a pick whose offset is 0.
  int dense_slot_;
  int64_t dense_offset_;
  int64_t dense_bytes_;
  uint32_t picked_;
  Axes dense_picks_;
  Walk walk_;
  bool walks_itself_;  // If its blocks are short, `walk_` goes into the offsets instead.
  Axes table_outer_;
  Axes dense_outer_;
  FreeAxis line_;
  int64_t picks_in_group_ = 1;
};

Work plan_transfer(const Selection& selection, const Operand& dense, MoveDirection direction,
                   Combine combine, Work prepare) {
  const aclDataType dtype = selection.table.dtype;
  const bool combines = combine != Combine::kReplace;
  Mover mover = combines ? combining_mover(combine, dtype) : copying_mover(direction, dtype);
  if (dense.count() == 0) return prepare.run ? not_in_place(std::move(prepare)) : in_turn({});

  Steps steps;
  const Transfer transfer(selection, dense, direction);
  const bool in_groups = transfer.sums_in_groups(combine, dense.dtype);
  if (in_groups) {
    mover = summing_mover(dtype, dense.dtype);
  } else if (adds_floats(combine, dtype, dense.dtype)) {
    mover = add_lines_kernel(dense.dtype);
  } else if (dense.dtype != dtype && (combines || !transfer.suits_conversion())) {
    const Operand staged = steps.temporary(dense.shape(), dtype);
    if (direction == MoveDirection::kToTable) steps.add(plan_copy(dense, staged));
    steps.add(plan_transfer(selection, staged, direction, combine, std::move(prepare)));
    if (direction == MoveDirection::kFromTable) steps.add(plan_copy(staged, dense));
    return steps.finish();
  } else if (dense.dtype != dtype) {
    mover = converting_mover(direction, dtype, dense.dtype);
  }

  const double nanoseconds = prepare.nanoseconds + transfer.nanoseconds() +
                             static_cast<double>(transfer.picks()) * kNanosecondsPerOffset;
  auto run = [=, find_offsets = transfer.finder(selection, dense), mover = std::move(mover),
              prepare = std::move(prepare.run)](const Task& task, int64_t* room) {
    const Offsets offsets = find_offsets(task, room);
    if (prepare) prepare(task);
    in_groups ? transfer.run_in_groups(task, offsets, mover) : transfer.run(task, offsets, mover);
    if (!any_observer()) return;
    const bool writes = direction == MoveDirection::kToTable;
    if (combines || !writes) transfer.announce(task, offsets, Usage::kRead);
    if (writes) transfer.announce(task, offsets, Usage::kWrite);
  };
  if (transfer.picks() <= kMostOffsetsOnStack) {
    return {.nanoseconds = nanoseconds, .run = [run = std::move(run)](const Task& task) {
              int64_t offsets[kMostOffsetsOnStack];
              run(task, offsets);
            }};
  }
  const int slot = steps.temporary(std::array{transfer.picks()}, ACL_INT64).slot;
  steps.add({.nanoseconds = nanoseconds, .run = [slot, run = std::move(run)](const Task& task) {
               run(task, reinterpret_cast<int64_t*>(task.data(slot)));
             }});
  return steps.finish();
}

}  // namespace

Selection slices_along(const Operand& table, int axis, const Operand& index) {
  Selection selection{table, {}, {{index, 1U << axis}}};
  Operand& entries = selection.indices.front().entries;
  selection.walks.reserve(table.rank - 1 + index.rank);
  for (int own = 0; own < table.rank; ++own) {
    if (own == axis) {
      selection.walks.insert(selection.walks.end(), index.rank, Selection::kIndexed);
    } else {
      entries = with_new_axis(entries, own < axis ? 0 : entries.rank);
      selection.walks.push_back(own);
    }
  }
  return selection;
}

Selection elements_along(const Operand& table, int axis, const Operand& index) {
  Selection selection{table, std::vector<int>(table.rank), {{index, 1U << axis}}};
  std::iota(selection.walks.begin(), selection.walks.end(), 0);
  selection.walks[axis] = Selection::kIndexed;
  return selection;
}

Selection numbered_elements(const Operand& table, const Operand& index) {
  return {table, std::vector<int>(index.rank, Selection::kIndexed), {{index, Axes::kAll, true}}};
}

Work gather(const Selection& selection, const Operand& out, Work prepare) {
  return plan_transfer(selection, out, MoveDirection::kFromTable, Combine::kReplace,
                       std::move(prepare));
}

bool scatter_rounds_once(const Selection& selection, const Operand& source, Combine combine) {
  return source.count() > 0 &&
         Transfer(selection, source, MoveDirection::kToTable).sums_in_groups(combine, source.dtype);
}

Work scatter(const Selection& selection, const Operand& source, Combine combine, Work prepare) {
  return plan_transfer(selection, source, MoveDirection::kToTable, combine, std::move(prepare));
}

}  // namespace foothill
