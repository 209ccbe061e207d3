// Binary search. The sequences are first turned into keys, in the order that the sorter gives,
// unless so few values are sought that most keys would not be looked at.
#include <algorithm>
#include <bit>
#include <functional>
#include <optional>

#include "loops/elementwise/copy.h"
#include "loops/elementwise/fill.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/rows/tiling.h"
#include "opbase/steps.h"
#include "ops/sort/keys.h"
#include "ops/sort/plans.h"

namespace foothill {
namespace {

// The input as a tensor that has been rounded to `dtype`.
Operand rounded_to(aclDataType dtype, const Input& input, Steps& steps) {
  const Operand* tensor = input.tensor();
  if (tensor && tensor->dtype == dtype) return *tensor;
  const Operand copy =
      steps.temporary(tensor ? tensor->shape() : std::span<const int64_t>(), dtype);
  steps.add(tensor ? plan_copy(*tensor, copy) : fill_with(copy, input.scalar()));
  return copy;
}

// `keys` is a temporary of the sequence's shape.
Work write_keys(const Operand& sequence, const Operand* sorter, const Operand& keys) {
  const aclDataType type = ordered_type(sequence.dtype);
  const Rows lines = Rows::along_last_axes(sequence, 1, type);
  std::optional<Rows> orders;
  if (sorter) orders = Rows::along_last_axes(*sorter, 1, ACL_INT64);
  const int64_t length = lines.columns().count();
  const Tiling tiling(lines, sorter ? Tiling::Cut::kWholeRows : Tiling::Cut::kAnywhere);
  return tiling.map_tiles(3, [=](const TileScratch& scratch, const Tile& tile) {
    const auto* values = lines.read<std::byte>(scratch, tile, 0);
    if (orders) {
      const std::span order(orders->read<int64_t>(scratch, tile, 1), tile.size());
      if (std::ranges::any_of(order, [&](int64_t i) { return i < 0 || i >= tile.columns; })) {
        throw Error::of_index(
            ACLNN_ERR_PARAM_INVALID,
            text("sorter holds a position that is not from 0 to {}", tile.columns - 1));
      }
      auto* sorted = scratch.area<std::byte>(2);
      for (int64_t first = 0; first < tile.size(); first += tile.columns) {
        copy_picked(type, values + first * bytes_of(type), order.subspan(first, tile.columns),
                    sorted + first * bytes_of(type));
      }
      values = sorted;
    }
    auto* all_keys = reinterpret_cast<Key*>(scratch.task().data(keys.slot));
    for (int64_t row = 0; row < tile.rows; ++row) {
      make_keys(type, values + row * tile.columns * bytes_of(type),
                std::span(all_keys + (tile.row + row) * length + tile.column, tile.columns));
    }
  });
}

// The number of keys in `line` that `goes_before` each of kCount others. The searches take no
// branch and move in step, so their loads overlap.
template <int64_t kCount, class Line, class Before>
void search_in_step(const Line& line, const Key* wanted, int64_t* found, Before goes_before) {
  std::array<int64_t, kCount> places{};
  for (int64_t left = std::ssize(line); left > 0; left /= 2) {
    for (int64_t i = 0; i < kCount; ++i) {
      places[i] += (left - left / 2) & -int64_t{goes_before(line[places[i] + left / 2], wanted[i])};
    }
  }
  std::ranges::copy(places, found);
}

template <class Line, class Before>
void search_line(const Line& line, std::span<const Key> wanted, int64_t* found,
                 Before goes_before) {
  constexpr size_t kTogether = 8;
  size_t i = 0;
  for (; i + kTogether <= wanted.size(); i += kTogether) {
    search_in_step<kTogether>(line, &wanted[i], found + i, goes_before);
  }
  for (; i < wanted.size(); ++i) search_in_step<1>(line, &wanted[i], found + i, goes_before);
}

// A sequence whose keys are made as they are looked at.
struct UnreadLine {
  const Rows& lines;
  const TileScratch& scratch;
  aclDataType type;
  int64_t row;

  int64_t size() const { return lines.columns().count(); }
  Key operator[](int64_t place) const {
    Key key = 0;
    make_keys(type, lines.read<std::byte>(scratch, {row, 1, place, 1}, 0), {&key, 1});
    return key;
  }
};

// `sequences` has the type of `self`, or else holds keys.
Work search(const Operand& sequences, bool are_keys, const Operand& self, bool right,
            const Operand& out) {
  const double nanoseconds_per_element = are_keys ? 20 : 500;
  const aclDataType type = ordered_type(self.dtype);
  const int64_t length = sequences.dims[sequences.rank - 1];
  const Rows lines = Rows::along_last_axes(sequences, 1, are_keys ? sequences.dtype : type);
  // Each row is sought in one sequence.
  const uint32_t columns = Axes::kAll << (sequences.rank - 1);
  const Rows sought = Rows::along(self, columns, type);
  const Rows places = Rows::along(out, columns, ACL_INT64);
  const Tiling tiling = Tiling(sought).costing(nanoseconds_per_element);
  return tiling.map_tiles(3, [=](const TileScratch& scratch, const Tile& tile) {
    const std::span wanted(scratch.area<Key>(1), tile.size());
    make_keys(type, sought.read<std::byte>(scratch, tile, 0), wanted);
    auto* found = scratch.area<int64_t>(2);
    for (int64_t row = 0; row < tile.rows; ++row) {
      const int64_t first = row * tile.columns;
      const std::span own = wanted.subspan(first, tile.columns);
      const auto search_in = [&](const auto& line) {
        right ? search_line(line, own, found + first, std::less_equal())
              : search_line(line, own, found + first, std::less());
      };
      if (are_keys) {
        const auto* keys = reinterpret_cast<const Key*>(scratch.task().data(sequences.slot));
        search_in(std::span(keys + (tile.row + row) * length, length));
      } else {
        search_in(UnreadLine{lines, scratch, type, tile.row + row});
      }
    }
    places.write(scratch, tile, found);
  });
}

}  // namespace

Work plan_search_sorted(const Operand& sorted_sequence, const Input& self, bool out_int32,
                        bool right, const Operand* sorter, Output result) {
  const int rank = sorted_sequence.rank;
  if (rank == 0) refuse("sortedSequence has rank 0, but it must have an axis");
  if (sorter) require_same_shape(*sorter, sorted_sequence);
  const aclDataType compared = promoted(std::array<Input, 2>{sorted_sequence, self});
  Steps steps;
  const Operand sought = rounded_to(compared, self, steps);
  if (rank > 1 &&
      (sought.rank != rank || !std::ranges::equal(sought.shape().first(rank - 1),
                                                  sorted_sequence.shape().first(rank - 1)))) {
    refuse(
        "self has shape {}, but all its axes before the last must be those of sortedSequence, {}",
        list_text(sought.shape()), list_text(sorted_sequence.shape()));
  }
  const aclDataType dtype = out_int32 ? ACL_INT32 : ACL_INT64;
  const Operand& out = result.with_shape(sought.shape(), dtype, "that of self");
  if (out.dtype != dtype) {
    refuse("out has dtype {}, but it must be {}, as outInt32 is {}", name_of(out.dtype),
           name_of(dtype), out_int32);
  }
  require_room_for_positions(out, sorted_sequence.dims[rank - 1] + 1);
  const Operand sequence = rounded_to(compared, sorted_sequence, steps);
  // A key that is made alone costs about as much as this many that are made together.
  constexpr int64_t kKeysForALook = 64;
  const int64_t looks = 1 + std::bit_width(static_cast<uint64_t>(sequence.dims[rank - 1]));
  if (!sorter && sought.count() < sequence.count() / (looks * kKeysForALook)) {
    steps.add(search(sequence, false, sought, right, out));
    return steps.finish();
  }
  const Operand keys = steps.temporary(sequence.shape(), kDTypeOf<Key>);
  steps.add(write_keys(sequence, sorter, keys));
  steps.add(search(keys, true, sought, right, out));
  return steps.finish();
}

}  // namespace foothill
