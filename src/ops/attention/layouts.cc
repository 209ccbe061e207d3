#include "ops/attention/layouts.h"

#include <array>

#include "loops/axes.h"

namespace foothill {
namespace {

struct LayoutAxes {
  const char* form;
  int rank;
  bool joins_heads;  // Whether the last axis is the heads and their elements together.
  // Where the batch, the head and the position are, once there are four axes.
  std::array<int, 3> places;
};

// In the order of Layout.
constexpr LayoutAxes kLayoutAxes[] = {{"[B, N, S, D]", 4, false, {0, 1, 2}},
                                      {"[B, S, N, D]", 4, false, {0, 2, 1}},
                                      {"[B, S, H]", 3, true, {0, 2, 1}},
                                      {"[S, B, H]", 3, true, {1, 2, 0}},
                                      {"[T, N, D]", 3, false, {0, 2, 1}}};

const LayoutAxes& axes_of(Layout layout) { return kLayoutAxes[static_cast<int>(layout)]; }

void require_like(const Operand& operand, const Operand& model, int axis, const char* what) {
  if (operand.dims[axis] != model.dims[axis]) {
    refuse("{} has a {} of {}, but it must be {}, that of {}", operand.name, what,
           operand.dims[axis], model.dims[axis], model.name);
  }
}

}  // namespace

Operand as_bnsd(const Operand& given, Layout layout, int64_t heads) {
  const LayoutAxes& axes = axes_of(layout);
  require_rank(given, axes.rank, axes.form);
  Operand split = layout == Layout::kTnd ? with_new_axis(given, 0) : given;
  if (axes.joins_heads && given.dims[2] % heads == 0) {
    split = with_new_axis(given, 2);
    split.dims[2] = heads;
    split.dims[3] /= heads;
    split.strides[2] = heads > 1 ? split.dims[3] * stride_of(given, 2) : 0;
  }
  Operand operand = split;
  for (const int axis : {kBatch, kHead, kPosition}) {
    operand.dims[axis] = split.dims[axes.places[axis]];
    operand.strides[axis] = split.strides[axes.places[axis]];
  }
  if (operand.rank != 4 || operand.dims[kHead] != heads || operand.dims[kLast] < 1 ||
      operand.dims[kLast] > kLargestHead) {
    refuse("{} has shape {}, but it must have {} heads, of 1 to {} elements", given.name,
           list_text(given.shape()), heads, kLargestHead);
  }
  return operand;
}

int64_t heads_of_key(const Operand& key, Layout layout, const Operand& query) {
  const LayoutAxes& axes = axes_of(layout);
  require_rank(key, axes.rank, axes.form);
  const int64_t heads = axes.joins_heads ? key.dims[2] / query.dims[kLast]
                                         : key.dims[axes.places[kHead] + axes.rank - 4];
  if (heads < 1 || query.dims[kHead] % heads != 0) {
    refuse("{} has shape {}, but its number of heads must divide the {} of {}", key.name,
           list_text(key.shape()), query.dims[kHead], query.name);
  }
  return heads;
}

IntArray result_shape(const Operand& query, const Operand& value, Layout layout) {
  const LayoutAxes& axes = axes_of(layout);
  IntArray shape(4, value.dims[kLast]);
  for (const int axis : {kBatch, kHead, kPosition}) shape[axes.places[axis]] = query.dims[axis];
  if (layout == Layout::kTnd) shape.erase(shape.begin());
  if (!axes.joins_heads) return shape;
  int64_t joined = 0;
  if (__builtin_mul_overflow(shape[2], shape[3], &joined)) {
    refuse("{} has {} heads, which gives more than a tensor holds", query.name, shape[2]);
  }
  return {shape[0], shape[1], joined};
}

void require_matching_heads(const Attention& attention) {
  for (const Operand* operand : {&attention.key, &attention.value, &attention.out}) {
    require_like(*operand, attention.query, kBatch, "batch");
  }
  require_like(attention.key, attention.query, kLast, "head size");
  require_like(attention.value, attention.key, kPosition, "length");
  require_like(attention.out, attention.query, kPosition, "length");
  require_like(attention.out, attention.value, kLast, "head size");
}

Operand scores_of(const Attention& attention) {
  Operand scores = attention.query;
  scores.name = "the scores";
  scores.dims[kLast] = attention.key.dims[kPosition];
  return scores;
}

void require_within(const char* name, int64_t value, int64_t most) {
  if (value < 0 || value > most) {
    refuse("{} is {}, but Foothill supports only {}", name, value,
           most == 0 ? "0" : text("0 to {}", most));
  }
}

}  // namespace foothill
