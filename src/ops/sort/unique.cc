// The distinct slices along an axis. Distinct elements are the slices of a flattened tensor. As
// NaN equals nothing, each slice that has one is distinct.
#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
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

// The groups of equal slices.
struct Groups {
  std::vector<int64_t> firsts;   // For each group, its first slice.
  std::vector<int64_t> counts;   // For each group.
  std::vector<int64_t> inverse;  // For each slice, its group.
};

Groups group_slices(std::span<const Key> keys, int64_t width, Equals equals, bool has_nans) {
  const auto slice = [&](int64_t i) { return keys.subspan(i * width, width); };
  std::vector<int64_t> order(keys.size() / width);
  std::iota(order.begin(), order.end(), 0);
  if (equals == Equals::kAnywhere && width == 1) {
    const auto spare = std::make_unique_for_overwrite<std::byte[]>(keys.size() * kSpareBytesPerKey);
    rank_least(keys, order, spare.get());
  } else if (equals == Equals::kAnywhere) {
    std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
      return std::ranges::lexicographical_compare(slice(a), slice(b));
    });
  }
  const auto is_same = [=](Key a, Key b) { return a == b && !(has_nans && a == kNanKey); };
  Groups groups{.firsts = {}, .counts = {}, .inverse = std::vector<int64_t>(order.size())};
  for (const int64_t i : order) {
    if (groups.firsts.empty() ||
        !std::ranges::equal(slice(i), slice(groups.firsts.back()), is_same)) {
      groups.firsts.push_back(i);
      groups.counts.push_back(0);
    }
    ++groups.counts.back();
    groups.inverse[i] = std::ssize(groups.firsts) - 1;
  }
  return groups;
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
    enum Area { kGiven, kKeys, kKept, kAreas };
    const aclDataType type = ordered_type(self.dtype);
    const Rows from = Rows::along(self, ~slices, type);
    const int64_t width = std::max<int64_t>(from.columns().count(), 1);
    const TileScratch scratch(task, kAreas, self.count());
    const auto* given = from.read<std::byte>(scratch, {0, self.count() / width, 0, width}, kGiven);
    const std::span keys(scratch.area<Key>(kKeys), self.count());
    make_keys(type, given, keys);
    const Groups groups = group_slices(keys, width, equals, category_of(type) == Category::kFloat);

    auto* kept = scratch.area<std::byte>(kKept);
    const int64_t slice_bytes = width * bytes_of(type);
    const int64_t count = std::ssize(groups.firsts);
    for (int64_t i = 0; i < count; ++i) {
      std::copy_n(given + groups.firsts[i] * slice_bytes, slice_bytes, kept + i * slice_bytes);
    }
    write_all(scratch, shrunk(task, values, axis, count), 1U << axis, type, kept);
    if (inverse) write_all(scratch, *inverse, 0, ACL_INT64, groups.inverse.data());
    if (counts) {
      write_all(scratch, shrunk(task, *counts, 0, count), 0, ACL_INT64, groups.counts.data());
    }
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
