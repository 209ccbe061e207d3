// Operators whose output is one or more views of their input, copied.
#include <bit>

#include "loops/axes.h"
#include "loops/imaginary_parts.h"
#include "loops/index/pieces.h"
#include "loops/rows/tiling.h"
#include "opbase/steps.h"
#include "ops/shape/paired_axes.h"
#include "ops/shape/plans.h"

namespace foothill {
namespace {

int64_t times(int64_t length, int64_t repeats, const char* name) {
  int64_t product = 0;
  if (repeats < 0 || __builtin_mul_overflow(length, repeats, &product)) {
    refuse("{} has {}, but a count must be at least 0, and small enough for a tensor", name,
           repeats);
  }
  return product;
}

// Each axis from `axis` on that is shifted has two stretches, which change places.
void add_rolled(Pieces& pieces, const std::array<int64_t, kMaxRank>& shifts, int axis,
                const Operand& from, const Operand& to) {
  while (axis < from.rank && shifts[axis] == 0) ++axis;
  if (axis == from.rank) return pieces.copy(from, to);
  const int64_t shift = shifts[axis];
  const int64_t rest = from.dims[axis] - shift;
  add_rolled(pieces, shifts, axis + 1, narrowed(from, axis, 0, rest),
             narrowed(to, axis, shift, rest));
  add_rolled(pieces, shifts, axis + 1, narrowed(from, axis, rest, shift),
             narrowed(to, axis, 0, shift));
}

Work roll_axes(const Operand& self, const std::array<int64_t, kMaxRank>& shifts,
               const Operand& out) {
  Pieces pieces(out, 4);
  add_rolled(pieces, shifts, 0, self, out);
  return pieces.finish();
}

int64_t wrapped(int64_t shift, int64_t length) { return (shift % length + length) % length; }

Work roll_flattened(const Operand& self, int64_t shift, const Operand& out) {
  if (self.is_contiguous() && out.is_contiguous()) {
    const auto flattened = [count = out.count()](Operand operand) {
      operand.rank = 1;
      operand.dims[0] = count;
      operand.strides[0] = 1;
      return operand;
    };
    return roll_axes(flattened(self), {wrapped(shift, out.count())}, flattened(out));
  }
  const Rows from(self, {}, Axes::of(self), out.dtype);
  const Rows to(out, {}, Axes::of(out), out.dtype);
  const int64_t count = out.count();
  return Tiling(to).map_tiles(1, [=](const TileScratch& scratch, const Tile& tile) {
    for (int64_t done = 0; done < tile.columns;) {
      const int64_t first = wrapped(tile.column + done - shift, count);
      const int64_t columns = std::min(tile.columns - done, count - first);
      to.write(scratch, {0, 1, tile.column + done, columns},
               from.read<std::byte>(scratch, {0, 1, first, columns}, 0));
      done += columns;
    }
  });
}

const Operand& output_for(const Operand& self, std::span<const int64_t> shape, const char* reason,
                          Output result) {
  const Operand& out = result.with_shape(shape, self.dtype, reason);
  require_room_for_imaginary_parts(self, out);
  return out;
}

}  // namespace

Work plan_permute(const Operand& self, const IntArray& dims, Output result) {
  Operand turned = self;
  uint32_t seen = 0;
  for (size_t i = 0; std::ssize(dims) == self.rank && i < dims.size(); ++i) {
    const int axis = axis_of("an entry of dims", dims[i], self);
    seen |= 1U << axis;
    turned.dims[i] = self.dims[axis];
    turned.strides[i] = self.strides[axis];
  }
  if (std::ssize(dims) != self.rank || std::popcount(seen) != self.rank) {
    refuse("dims is {}, but must name each axis of self, {}, once", list_text(dims),
           list_text(self.shape()));
  }
  const Operand& out =
      output_for(self, turned.shape(), "that of self in the order of dims", result);
  return copy_of_view(turned, out);
}

Work plan_slice(const Operand& self, int64_t dim, int64_t start, int64_t end, int64_t step,
                Output result) {
  if (self.rank == 0) refuse("self has rank 0, but it must have an axis to slice");
  if (step < 1) refuse("step is {}, but must be at least 1", step);
  const int axis = axis_of("dim", dim, self);
  const int64_t length = self.dims[axis];
  const auto within = [&](int64_t place) {
    return std::clamp<int64_t>(place < 0 ? place + length : place, 0, length);
  };
  const int64_t count = ceil_div(std::max<int64_t>(within(end) - within(start), 0), step);
  const Operand part = narrowed(self, axis, within(start), count, step);
  const Operand& out = output_for(self, part.shape(), "that of the slice", result);
  return copy_of_view(part, out);
}

Work plan_repeat(const Operand& self, const IntArray& repeats, Output result) {
  const int64_t added = std::ssize(repeats) - self.rank;
  if (added < 0) {
    refuse("repeats is {}, but must have an entry for each axis of self, {}", list_text(repeats),
           list_text(self.shape()));
  }
  const auto length_of = [&](int64_t axis) { return axis < added ? 1 : self.dims[axis - added]; };
  IntArray shape = repeats;
  for (int64_t i = 0; i < std::ssize(shape); ++i)
    shape[i] = times(length_of(i), repeats[i], "repeats");
  const Operand& out = output_for(self, shape, "that of self times repeats", result);
  std::vector<PairedAxis> axes;
  for (int i = 0; i < out.rank; ++i) {
    const int64_t stride = stride_of(out, i);
    axes.push_back({repeats[i], 0, stride * length_of(i)});
    if (i >= added) axes.push_back({length_of(i), stride_of(self, i - added), stride});
  }
  return copy_along(std::move(axes), self, out);
}

Work plan_repeat_interleave_int_with_dim(const Operand& self, int64_t repeats, int64_t dim,
                                         int64_t output_size, Output result) {
  const int axis = axis_of("dim", dim, self);
  const Operand from = with_an_axis(self);
  View expected = from;
  expected.dims[axis] = times(from.dims[axis], repeats, "repeats");
  if (output_size != expected.dims[axis]) {
    refuse("outputSize is {}, but must be {}, repeats times the length of axis dim", output_size,
           expected.dims[axis]);
  }
  const Operand& out =
      output_for(self, expected.shape(), "that of self with outputSize along dim", result);
  std::vector<PairedAxis> axes{{repeats, 0, stride_of(out, axis)}};
  for (int i = 0; i < out.rank; ++i) {
    axes.push_back(
        {from.dims[i], stride_of(from, i), stride_of(out, i) * (i == axis ? repeats : 1)});
  }
  return copy_along(std::move(axes), from, out);
}

Work plan_repeat_interleave_int(const Operand& self, int64_t repeats, int64_t output_size,
                                Output result) {
  if (const int64_t count = times(self.count(), repeats, "repeats"); output_size != count) {
    refuse("outputSize is {}, but must be {}, repeats times the number of elements of self",
           output_size, count);
  }
  const Operand& out = output_for(self, std::array{output_size}, "[outputSize]", result);
  if (output_size == 0) return in_turn({});
  std::vector<PairedAxis> axes = unflattened_axes(self, 0, stride_of(out, 0) * repeats);
  axes.push_back({repeats, 0, stride_of(out, 0)});
  return copy_along(std::move(axes), self, out);
}

Work plan_flip(const Operand& self, const IntArray& dims, Output result) {
  const Operand& out = output_for(self, self.shape(), "that of self", result);
  Operand flipped = self;
  uint32_t seen = 0;
  for (const int64_t dim : dims) {
    const int axis = axis_of("an entry of dims", dim, self);
    if ((seen >> axis & 1) != 0)
      refuse("dims is {}, but may name an axis only once", list_text(dims));
    seen |= 1U << axis;
    if (self.count() > 1)
      flipped = narrowed(flipped, axis, self.dims[axis] - 1, self.dims[axis], -1);
  }
  return copy_of_view(flipped, out);
}

Work plan_channel_shuffle(const Operand& self, int64_t groups, Output result) {
  if (self.rank < 3) {
    refuse("self has shape {}, but it must have rank 3 or more", list_text(self.shape()));
  }
  if (groups < 1 || self.dims[1] % groups != 0) {
    refuse("groups is {}, but must be positive and divide the {} channels of self", groups,
           self.dims[1]);
  }
  const Operand& out = output_for(self, self.shape(), "that of self", result);
  const int64_t size = self.dims[1] / groups;
  std::vector<PairedAxis> axes{{groups, stride_of(self, 1) * size, stride_of(out, 1)},
                               {size, stride_of(self, 1), stride_of(out, 1) * groups}};
  for (int i = 0; i < self.rank; ++i) {
    if (i != 1) axes.push_back({self.dims[i], stride_of(self, i), stride_of(out, i)});
  }
  return copy_along(std::move(axes), self, out);
}

Work plan_roll(const Operand& self, const IntArray& shifts, const IntArray& dims, Output result) {
  const Operand& out = result.like(self);
  require_room_for_imaginary_parts(self, out);
  if (shifts.size() != std::max<size_t>(dims.size(), 1)) {
    refuse("shifts is {}, but must have an entry for each of dims, {}, or one if there are none",
           list_text(shifts), list_text(dims));
  }
  std::array<int64_t, kMaxRank> total{};
  for (size_t i = 0; i < dims.size(); ++i) {
    const int axis = axis_of("an entry of dims", dims[i], self);
    const int64_t length = self.count() > 1 ? self.dims[axis] : 1;
    total[axis] = wrapped(total[axis] + shifts[i] % length, length);
  }
  if (self.count() <= 1) return copy_of_view(self, out);
  return dims.empty() ? roll_flattened(self, shifts[0] % self.count(), out)
                      : roll_axes(self, total, out);
}

}  // namespace foothill
