// The distinct slices along an axis. Distinct elements are the slices of a flattened tensor. As
// NaN equals nothing, each slice that has one is distinct.
#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <type_traits>
#include <vector>

#include "loops/reduce/reduced_shape.h"
#include "loops/rows/rows.h"
#include "opbase/steps.h"
#include "ops/sort/plans.h"
#include "ops/sort/ranking.h"

namespace foothill {
namespace {

// What stands for "no axis" in the `dim` of UniqueConsecutive.
constexpr int64_t kFlattened = 1000;

enum class Equals { kAnywhere, kAdjacent };

// The slices in order, as their numbers.
std::vector<int64_t> sorted_slices(std::span<const Key> keys, int64_t width) {
  std::vector<int64_t> order(keys.size() / width);
  std::iota(order.begin(), order.end(), 0);
  if (width == 1) {
    const auto spare = std::make_unique_for_overwrite<std::byte[]>(keys.size() * kSpareBytesPerKey);
    rank_least(keys, order, spare.get());
    return order;
  }
  std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
    return std::ranges::lexicographical_compare(keys.subspan(a * width, width),
                                                keys.subspan(b * width, width));
  });
  return order;
}

// Room for what is found about the groups of equal slices.
struct Groups {
  std::byte* firsts;  // For each group, the elements of its first slice.
  int64_t* counts;    // For each group.
  int64_t* inverse;   // For each slice, its group.
};

// Returns the number of groups. Equal slices are adjacent in `order`, or else as they lie. `Width`
// may be a constant.
template <class T, class Width>
int64_t find_groups(const T* elements, int64_t slices, Width width, const int64_t* order,
                    Groups groups) {
  auto* firsts = reinterpret_cast<T*>(groups.firsts);
  int64_t group = -1;
  int64_t start = 0;
  const T* previous = nullptr;
  for (int64_t place = 0; place < slices; ++place) {
    const int64_t slice = order != nullptr ? order[place] : place;
    const T* own = elements + slice * width;
    int64_t same = 0;
    while (place > 0 && same < width && own[same] == previous[same]) ++same;
    if (same < width) {
      start = place;
      ++group;
      for (int64_t i = 0; i < width; ++i) firsts[group * width + i] = own[i];
    }
    groups.counts[group] = place + 1 - start;
    groups.inverse[slice] = group;
    previous = own;
  }
  return group + 1;
}

// The start of `room`, as a dense tensor that has `length` on `axis`. The client is told its shape.
Operand shrunk(const Task& task, Operand room, int axis, int64_t length) {
  room.dims[axis] = length;
  room.strides = contiguous_view(room.shape(), room.dtype).strides;
  task.set_result_shape(room.slot, room.shape());
  return room;
}

// `values` has a row for each position on the axes in `rows`.
void write_all(const TileScratch& scratch, const Operand& out, uint32_t rows, aclDataType as,
               const void* values) {
  if (out.count() == 0) return;
  const Rows to = Rows::along(out, ~rows, as);
  const Tile all{0, to.rows().count(), 0, to.columns().count()};
  to.write(scratch, all, values);
  if (any_observer()) to.announce(scratch.task(), all, Usage::kWrite);
}

struct Distinct {
  Operand self;
  uint32_t slices;  // The axes of self that number the slices.
  int axis;         // That of `values` which numbers the groups.
  Equals equals;
  Operand values;
  std::optional<Operand> inverse;
  std::optional<Operand> counts;

  void operator()(const Task& task) const {
    enum Area { kGiven, kKeys, kFirsts, kAreas };
    const aclDataType type = ordered_type(self.dtype);
    const Rows from = Rows::along(self, ~slices, type);
    const int64_t width = std::max<int64_t>(from.columns().count(), 1);
    const int64_t length = self.count() / width;
    const TileScratch scratch(task, kAreas, self.count());
    const auto* given = from.read<std::byte>(scratch, {0, length, 0, width}, kGiven);
    std::vector<int64_t> order;
    if (equals == Equals::kAnywhere) {
      const std::span keys(scratch.area<Key>(kKeys), self.count());
      make_keys(type, given, keys);
      order = sorted_slices(keys, width);
    }
    // A list goes straight to its output if it can. Otherwise it takes half of the keys' area.
    const auto room_for = [&](const std::optional<Operand>& out, int64_t half) {
      std::byte* own =
          out ? Rows::along(*out, Axes::kAll, ACL_INT64).dense_place_of(task, {0, 1, 0, length})
              : nullptr;
      return own != nullptr ? reinterpret_cast<int64_t*>(own)
                            : scratch.area<int64_t>(kKeys) + half * length;
    };
    const Groups groups{scratch.area<std::byte>(kFirsts), room_for(counts, 0),
                        room_for(inverse, 1)};
    const int64_t count = with_ordered_type(type, [&]<class T>(T /*zero*/) {
      const auto find = [&](auto slice_width) {
        return find_groups(reinterpret_cast<const T*>(given), length, slice_width,
                           order.empty() ? nullptr : order.data(), groups);
      };
      return width == 1 ? find(std::integral_constant<int64_t, 1>()) : find(width);
    });
    write_all(scratch, shrunk(task, values, axis, count), 1U << axis, type, groups.firsts);
    if (inverse) write_all(scratch, *inverse, 0, ACL_INT64, groups.inverse);
    if (counts) write_all(scratch, shrunk(task, *counts, 0, count), 0, ACL_INT64, groups.counts);
  }
};

const Operand& room_in(Output result, std::span<const int64_t> shape, aclDataType dtype) {
  const Operand& out = result.with_shape(shape, dtype, "room for a result with no repeats");
  if (!out.is_contiguous()) refuse("{} is {}, but it must be contiguous", out.name, out.describe());
  return out;
}

// An output that `flag` asks for must be there. Any other is left alone.
Output if_asked(bool is_asked, const char* flag, Output out, const char* name) {
  if (is_asked && !out) fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null, but {} is true", name, flag);
  return is_asked ? out : Output();
}

Work distinct(const Operand& self, std::optional<int64_t> dim, Equals equals, Output values_out,
              Output inverse_out, Output counts_out) {
  const int axis = dim ? axis_of("dim", *dim, self) : 0;
  if (dim && self.rank == 0) refuse("self has rank 0, but it must have the axis dim");
  const std::array length{dim ? self.dims[axis] : self.count()};
  if (length[0] > 0 && self.count() == 0) {
    refuse("self has shape {}, but its slices along dim must not be empty",
           list_text(self.shape()));
  }
  Distinct work{self,
                dim ? 1U << axis : Axes::kAll,
                axis,
                equals,
                room_in(values_out, dim ? self.shape() : length, self.dtype),
                {},
                {}};
  if (inverse_out) {
    work.inverse = inverse_out.with_shape(dim ? length : self.shape(), ACL_INT64,
                                          "one for each element or slice of self");
    require_room_for_positions(*work.inverse, length[0]);
  }
  if (counts_out) {
    work.counts = room_in(counts_out, length, ACL_INT64);
    require_room_for_positions(*work.counts, length[0] + 1);
  }
  constexpr double kNanosecondsPerElement = 20;
  return {.nanoseconds = static_cast<double>(self.count()) * kNanosecondsPerElement,
          .run = work,
          .gives_shapes = true};
}

Output inverse_if(bool is_asked, Output out) {
  return if_asked(is_asked, "returnInverse", out, "inverseOut");
}

Output counts_if(bool is_asked, Output out) {
  return if_asked(is_asked, "returnCounts", out, "countsOut");
}

}  // namespace

// In these three, the sorted order is also one of those that `sorted = false` allows.
Work plan_unique(const Operand& self, bool /*sorted*/, bool return_inverse, Output value_out,
                 Output inverse_out) {
  return distinct(self, {}, Equals::kAnywhere, value_out, inverse_if(return_inverse, inverse_out),
                  {});
}

Work plan_unique2(const Operand& self, bool /*sorted*/, bool return_inverse, bool return_counts,
                  Output value_out, Output inverse_out, Output counts_out) {
  return distinct(self, {}, Equals::kAnywhere, value_out, inverse_if(return_inverse, inverse_out),
                  counts_if(return_counts, counts_out));
}

Work plan_unique_dim(const Operand& self, bool /*sorted*/, bool return_inverse, int64_t dim,
                     Output value_out, Output inverse_out, Output counts_out) {
  return distinct(self, dim, Equals::kAnywhere, value_out, inverse_if(return_inverse, inverse_out),
                  counts_out);
}

Work plan_unique_consecutive(const Operand& self, bool return_inverse, bool return_counts,
                             int64_t dim, Output value_out, Output inverse_out, Output counts_out) {
  return distinct(self, dim == kFlattened ? std::nullopt : std::optional(dim), Equals::kAdjacent,
                  value_out, inverse_if(return_inverse, inverse_out),
                  counts_if(return_counts, counts_out));
}

}  // namespace foothill
