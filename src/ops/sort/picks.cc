// Operators that pick elements from each line by their order. NaN is the greatest, and the first of
// equal values comes first.
#include <algorithm>
#include <functional>
#include <limits>
#include <optional>

#include "base/machine.h"
#include "loops/elementwise/fill.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/rows/tiling.h"
#include "ops/sort/plans.h"
#include "ops/sort/ranking.h"
#include "ops/sort/shortlist.h"

namespace foothill {
namespace {

// Fills `positions` with those of the elements to pick from one line.
using Pick =
    std::function<void(std::span<const Key> keys, std::span<int64_t> positions, void* spare)>;

// Either may be null. Each has a row for each line, and a column for each pick.
struct Picked {
  const Operand* values;
  const Operand* indices;
  uint32_t columns;  // Their axes that number the picks.
};

enum PickArea { kValues, kKeys, kPositions, kResults, kSpare, kShortlist, kPickAreas };

// As rank_least on the line's keys, but only the elements of a shortlist get one.
void rank_shortlisted(const TileScratch& scratch, aclDataType type, const std::byte* line,
                      int64_t length, bool descending, std::span<int64_t> positions) {
  auto* spare = scratch.area<std::byte>(kSpare);
  auto* listed = scratch.area<int64_t>(kShortlist);
  const std::span keys(
      scratch.area<Key>(kKeys),
      shortlist(type, line, length, std::ssize(positions), descending, listed, spare));
  copy_picked(type, line, {listed, keys.size()}, spare);
  make_keys(type, spare, keys, descending);
  rank_least(keys, positions, spare);
  for (int64_t& position : positions) position = listed[position];
}

// With no `pick`, it picks the least keys in order.
Work pick_from_lines(const Operand& self, uint32_t axes, bool descending, Picked out,
                     Pick pick = {}) {
  const aclDataType type = ordered_type(self.dtype);
  const Rows lines = Rows::along(self, axes, type);
  // Broadcasting can make a line far longer than any argument's memory.
  if (const auto length = static_cast<uint64_t>(lines.columns().count());
      self.count() > 0 && length > physical_memory_bytes() / kSpareBytesPerKey) {
    refuse("self has lines of {} elements, but the host has too little memory to order them",
           length);
  }
  std::optional<Rows> values;
  std::optional<Rows> indices;
  if (out.values) values = Rows::along(*out.values, out.columns, type);
  if (out.indices) {
    require_room_for_positions(*out.indices, lines.columns().count());
    indices = Rows::along(*out.indices, out.columns, ACL_INT64);
  }
  const int64_t picks = (values ? values : indices)->columns().count();
  const bool shortlists = !pick && shortlist_pays(lines.columns().count(), picks);
  if (!pick) pick = rank_least;
  const Tiling tiling = Tiling(lines, Tiling::Cut::kWholeRows).costing(shortlists ? 1 : 8);
  const int areas = shortlists ? kPickAreas : kShortlist;
  return tiling.map_tiles(
      areas, [=, pick = std::move(pick)](const TileScratch& scratch, const Tile& tile) {
        const auto* given = lines.read<std::byte>(scratch, tile, kValues);
        const std::span keys(scratch.area<Key>(kKeys), tile.columns);
        const Tile written{tile.row, tile.rows, 0, picks};
        const auto room_for = [&](const std::optional<Rows>& output, int area) {
          std::byte* place = output ? output->dense_place_of(scratch.task(), written) : nullptr;
          return place != nullptr ? place : scratch.area<std::byte>(area);
        };
        auto* all_positions = reinterpret_cast<int64_t*>(room_for(indices, kPositions));
        std::byte* results = room_for(values, kResults);
        for (int64_t row = 0; row < tile.rows; ++row) {
          const std::byte* line = given + row * tile.columns * bytes_of(type);
          const std::span positions(all_positions + row * picks, picks);
          if (shortlists) {
            rank_shortlisted(scratch, type, line, tile.columns, descending, positions);
          } else {
            make_keys(type, line, keys, descending);
            pick(keys, positions, scratch.area<std::byte>(kSpare));
          }
          if (values) copy_picked(type, line, positions, results + row * picks * bytes_of(type));
        }
        if (values) values->write(scratch, written, results);
        if (indices) indices->write(scratch, written, all_positions);
      });
}

// For one pick from each line. The caller may want no `indices`.
Work pick_one(const Operand& self, uint32_t axes, bool keep_dim, Output values, Output indices,
              Pick pick) {
  const Picked out{&reduced_output(values, self, axes, keep_dim, self.dtype),
                   indices ? &reduced_output(indices, self, axes, keep_dim, ACL_INT64) : nullptr,
                   0};
  return pick_from_lines(self, axes, false, out, std::move(pick));
}

enum class Nans { kPropagate, kSkip };

// The lower of two middle elements.
Pick middle_of(const Operand& self, Nans nans) {
  const bool has_nans = category_of(self.dtype) == Category::kFloat;
  return [=](std::span<const Key> keys, std::span<int64_t> positions, void* spare) {
    const int64_t numbers = std::ssize(keys) - (has_nans ? std::ranges::count(keys, kNanKey) : 0);
    // The first NaN ranks just after the numbers.
    const bool is_nan = numbers == 0 || (nans == Nans::kPropagate && numbers < std::ssize(keys));
    positions[0] = position_of_rank(keys, is_nan ? numbers : (numbers - 1) / 2, spare);
  };
}

Work median_of_all(const Operand& self, Nans nans, Output out) {
  if (self.count() == 0 && category_of(self.dtype) == Category::kFloat) {
    return fill_with(reduced_output(out, self, Axes::kAll, false, self.dtype),
                     scalar_of(std::numeric_limits<double>::quiet_NaN()));
  }
  require_nonempty_axes(self, Axes::kAll);
  return pick_one(self, Axes::kAll, false, out, {}, middle_of(self, nans));
}

void require_k_from(int64_t least, int64_t k, const Operand& self, int axis) {
  const int64_t length = with_an_axis(self).dims[axis];
  if (k < least || k > length) {
    refuse("k is {}, but must be from {} to {}, the length of axis {}", k, least, length, axis);
  }
}

}  // namespace

// A stable order is also one of those that `stable = false` allows.
Work plan_sort(const Operand& self, bool /*stable*/, int64_t dim, bool descending,
               Output values_out, Output indices_out) {
  const uint32_t axes = 1U << axis_of("dim", dim, self);
  const Picked out{&values_out.like(self), &indices_out.like(self, ACL_INT64), axes};
  return pick_from_lines(self, axes, descending, out);
}

Work plan_argsort(const Operand& self, int64_t dim, bool descending, Output out) {
  const uint32_t axes = 1U << axis_of("dim", dim, self);
  return pick_from_lines(self, axes, descending, {nullptr, &out.like(self, ACL_INT64), axes});
}

// The sorted order is also one of those that `sorted = false` allows.
Work plan_topk(const Operand& self, int64_t k, int64_t dim, bool largest, bool /*sorted*/,
               Output values_out, Output indices_out) {
  const int axis = axis_of("dim", dim, self);
  require_k_from(self.rank == 0 ? 1 : 0, k, self, axis);
  View top = self;
  top.dims[axis] = k;
  const char* reason = "that of self, with k on the axis dim";
  const Picked out{&values_out.with_shape(top.shape(), self.dtype, reason),
                   &indices_out.with_shape(top.shape(), ACL_INT64, reason), 1U << axis};
  return pick_from_lines(self, 1U << axis, largest, out);
}

Work plan_topk_v2(const Operand& self, int64_t k, int64_t dim, bool largest, bool sorted,
                  int64_t sort_policy, Output values_out, Output indices_out) {
  // torch_npu sends this for every torch.topk, which is all that is known of any policy.
  constexpr int64_t kPolicyOfPyTorch = 1;
  if (sort_policy != kPolicyOfPyTorch) {
    refuse("sortPolicy is {}, but must be {}: what the others mean is not known", sort_policy,
           kPolicyOfPyTorch);
  }
  return plan_topk(self, k, dim, largest, sorted, values_out, indices_out);
}

Work plan_kthvalue(const Operand& self, int64_t k, int64_t dim, bool keep_dim, Output values_out,
                   Output indices_out) {
  const uint32_t axes = nonempty_axis(self, dim);
  require_k_from(1, k, self, axis_of("dim", dim, self));
  return pick_one(self, axes, keep_dim, values_out, indices_out,
                  [k](std::span<const Key> keys, std::span<int64_t> positions, void* spare) {
                    positions[0] = position_of_rank(keys, k - 1, spare);
                  });
}

Work plan_median(const Operand& self, Output out) {
  return median_of_all(self, Nans::kPropagate, out);
}

Work plan_nan_median(const Operand& self, Output out) {
  return median_of_all(self, Nans::kSkip, out);
}

Work plan_median_dim(const Operand& self, int64_t dim, bool keep_dim, Output values_out,
                     Output indices_out) {
  return pick_one(self, nonempty_axis(self, dim), keep_dim, values_out, indices_out,
                  middle_of(self, Nans::kPropagate));
}

Work plan_nan_median_dim(const Operand& self, int64_t dim, bool keep_dim, Output values_out,
                         Output indices_out) {
  return pick_one(self, nonempty_axis(self, dim), keep_dim, values_out, indices_out,
                  middle_of(self, Nans::kSkip));
}

}  // namespace foothill
