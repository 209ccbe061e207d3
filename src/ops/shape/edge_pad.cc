// Padding with a tensor's own elements: its mirror image, or copies of its edge.
#include <algorithm>
#include <vector>

#include "loops/axes.h"
#include "loops/imaginary_parts.h"
#include "loops/index/combining.h"
#include "loops/index/made_operands.h"
#include "loops/index/pieces.h"
#include "ops/shape/plans.h"

namespace foothill {
namespace {

enum class Edge { kReflect, kReplicate };

struct PaddedAxis {
  // The place in the input that a place in the output has its element from.
  int64_t source_of(int64_t place) const {
    const int64_t own = place - before;
    const int64_t nearest = std::clamp<int64_t>(own, 0, length - 1);
    return edge == Edge::kReflect ? nearest - (own - nearest) : nearest;
  }

  Edge edge;
  int axis;
  int64_t length;
  int64_t before;
  int64_t padded_length;
};

// `padding` has a pair for each of the last `count` axes, the last axis first.
std::vector<PaddedAxis> padded_axes(Edge edge, int count, const Operand& self,
                                    const IntArray& padding) {
  if (self.rank != count + 1 && self.rank != count + 2) {
    refuse("self has shape {}, but it must have rank {} or {}", list_text(self.shape()), count + 1,
           count + 2);
  }
  if (std::ssize(padding) != int64_t{2} * count) {
    refuse("padding is {}, but must have {} sizes", list_text(padding), 2 * count);
  }
  std::vector<PaddedAxis> axes;
  for (size_t i = 0; i < padding.size(); i += 2) {
    const int axis = self.rank - 1 - static_cast<int>(i / 2);
    const int64_t length = self.dims[axis];
    if (edge == Edge::kReflect && std::max(padding[i], padding[i + 1]) >= length) {
      refuse("padding is {}, but a reflection must be shorter than its axis of self, {}",
             list_text(padding), list_text(self.shape()));
    }
    int64_t end = 0;
    int64_t padded = 0;
    if (__builtin_add_overflow(length, padding[i + 1], &end) ||
        __builtin_add_overflow(end, padding[i], &padded) || padded < 0 ||
        (length == 0 && padded > 0) || padding[i] == INT64_MIN) {
      refuse("padding is {}, which does not suit self, of shape {}", list_text(padding),
             list_text(self.shape()));
    }
    axes.push_back({edge, axis, length, padding[i], padded});
  }
  return axes;
}

View padded_shape(View shape, std::span<const PaddedAxis> axes) {
  for (const PaddedAxis& each : axes) shape.dims[each.axis] = each.padded_length;
  return shape;
}

// Along each axis the output has up to three stretches, each of which is a view of the input.
void add_stretches(Pieces& pieces, std::span<const PaddedAxis> axes, const Operand& from,
                   const Operand& to) {
  if (axes.empty()) return pieces.copy(from, to);
  const PaddedAxis& own = axes.front();
  const int64_t start = std::clamp<int64_t>(own.before, 0, own.padded_length);
  const int64_t end = std::clamp<int64_t>(std::min(own.before, own.padded_length) + own.length, 0,
                                          own.padded_length);
  const int64_t outer_step = own.edge == Edge::kReflect ? -1 : 0;
  const auto add = [&](int64_t first, int64_t count, int64_t step) {
    if (count == 0) return;
    add_stretches(pieces, axes.subspan(1),
                  narrowed(from, own.axis, own.source_of(first), count, step),
                  narrowed(to, own.axis, first, count));
  };
  add(start, end - start, 1);
  add(0, start, outer_step);
  add(end, own.padded_length - end, outer_step);
}

Work pad_edges(Edge edge, int count, const Operand& self, const IntArray& padding, Output result) {
  const std::vector<PaddedAxis> axes = padded_axes(edge, count, self, padding);
  const Operand& out =
      result.with_shape(padded_shape(self, axes).shape(), self.dtype, "that of self, padded");
  require_room_for_imaginary_parts(self, out);
  if (out.count() == 0) return in_turn({});
  Pieces pieces(out, count * count * 3);
  const PaddedAxis& row = axes.front();
  if (pieces.pad_rows(self, out, padding[0], padding[1],
                      [&](int64_t place) { return row.source_of(place); })) {
    add_stretches(pieces, std::span(axes).subspan(1), self,
                  narrowed(out, row.axis, row.before, row.length));
  } else {
    add_stretches(pieces, axes, self, out);
  }
  return pieces.finish();
}

// Only the shape of `self` is used.
Work fold_edges(Edge edge, int count, const Operand& grad_output, const Operand& self,
                const IntArray& padding, Output result) {
  const std::vector<PaddedAxis> axes = padded_axes(edge, count, self, padding);
  require_shape(grad_output, padded_shape(self, axes).shape(), "that of self, padded");
  const Operand& grad_input = result.like(self, grad_output.dtype);
  require_room_for_imaginary_parts(grad_output, grad_input);
  if (grad_input.count() == 0) return in_turn({});

  Steps steps;
  Selection sources{grad_input, std::vector<int>(self.rank, Selection::kIndexed), {}};
  for (int axis = 0; axis < self.rank - count; ++axis) sources.walks[axis] = axis;
  for (const PaddedAxis& each : axes) {
    IntArray shape(self.rank, 1);
    shape[each.axis] = each.padded_length;
    const auto source_of = [each](int64_t place) { return each.source_of(place); };
    sources.indices.push_back({computed_index(steps, shape, source_of), 1U << each.axis});
  }
  steps.add(sum_into(sources, grad_output));
  return steps.finish();
}

}  // namespace

Work plan_reflection_pad1d(const Operand& self, const IntArray& padding, Output result) {
  return pad_edges(Edge::kReflect, 1, self, padding, result);
}

Work plan_reflection_pad1d_backward(const Operand& grad_output, const Operand& self,
                                    const IntArray& padding, Output result) {
  return fold_edges(Edge::kReflect, 1, grad_output, self, padding, result);
}

Work plan_reflection_pad2d(const Operand& self, const IntArray& padding, Output result) {
  return pad_edges(Edge::kReflect, 2, self, padding, result);
}

Work plan_reflection_pad2d_backward(const Operand& grad_output, const Operand& self,
                                    const IntArray& padding, Output result) {
  return fold_edges(Edge::kReflect, 2, grad_output, self, padding, result);
}

Work plan_reflection_pad3d(const Operand& self, const IntArray& padding, Output result) {
  return pad_edges(Edge::kReflect, 3, self, padding, result);
}

Work plan_reflection_pad3d_backward(const Operand& grad_output, const Operand& self,
                                    const IntArray& padding, Output result) {
  return fold_edges(Edge::kReflect, 3, grad_output, self, padding, result);
}

Work plan_replication_pad1d(const Operand& self, const IntArray& padding, Output result) {
  return pad_edges(Edge::kReplicate, 1, self, padding, result);
}

Work plan_replication_pad1d_backward(const Operand& grad_output, const Operand& self,
                                     const IntArray& padding, Output result) {
  return fold_edges(Edge::kReplicate, 1, grad_output, self, padding, result);
}

Work plan_replication_pad2d(const Operand& self, const IntArray& padding, Output result) {
  return pad_edges(Edge::kReplicate, 2, self, padding, result);
}

Work plan_replication_pad2d_backward(const Operand& grad_output, const Operand& self,
                                     const IntArray& padding, Output result) {
  return fold_edges(Edge::kReplicate, 2, grad_output, self, padding, result);
}

Work plan_replication_pad3d(const Operand& self, const IntArray& padding, Output result) {
  return pad_edges(Edge::kReplicate, 3, self, padding, result);
}

Work plan_replication_pad3d_backward(const Operand& grad_output, const Operand& self,
                                     const IntArray& padding, Output result) {
  return fold_edges(Edge::kReplicate, 3, grad_output, self, padding, result);
}

}  // namespace foothill
