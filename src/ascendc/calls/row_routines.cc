#include "ascendc/language/row_routines.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ascendc/calls/routine.h"
#include "base/arithmetic.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(TopK, PIPE_V, kProbablyReal);
FOOTHILL_ROW(Pad, PIPE_V, unconfirmed(kTwoAndFourByteTypes));
FOOTHILL_ROW(UnPad, PIPE_V, unconfirmed(kTwoAndFourByteTypes));
FOOTHILL_ROW(SelectWithBytesMask, PIPE_V, unconfirmed(kRealTypes));
FOOTHILL_ROW(ConfusionTranspose, PIPE_V, unconfirmed(kTwoAndFourByteTypes));

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;
using AscendC::TopKMode;
using AscendC::TransposeType;

namespace {

constexpr int64_t kTopKMultiple = 32;
constexpr int64_t kFractalSide = 16;

void check_top_k(Core& core, const Routine& routine, const TopKCall& call, const PaddedRows& tiled,
                 int64_t tiled_mode) {
  const PaddedRows& shape = call.shape;
  routine.require(call.k >= 1 && call.k <= shape.columns, [&] {
    return text("k is {}, but must be from 1 to n, which is {}", call.k, shape.columns);
  });
  const bool is_small = call.mode == TopKMode::TOPK_NSMALL;
  if (is_small ? shape.pitch != kTopKMultiple : shape.pitch % kTopKMultiple != 0) {
    core.warn(Check::kBadArgument, [&] {
      return text("inner is {}, but in this mode it is thought that it must be {}{}", shape.pitch,
                  is_small ? "" : "a multiple of ", kTopKMultiple);
    });
  }
  if (shape.rows > tiled.rows || shape.pitch != tiled.pitch || call.k != tiled.columns ||
      static_cast<int64_t>(call.mode) != tiled_mode) {
    core.warn(Check::kBadArgument, [&] {
      return text(
          "the tiling is for outter {}, inner {}, k {} and mode {}, but the call has {}, {}, {} "
          "and {}",
          tiled.rows, tiled.pitch, tiled.columns, tiled_mode, shape.rows, shape.pitch, call.k,
          static_cast<int>(call.mode));
    });
  }
}

// Where an element lies in a matrix of the format NZ with this many rows.
int64_t place_in_nz(int64_t rows, int64_t row, int64_t column) {
  return (column / kFractalSide * rows + row) * kFractalSide + column % kFractalSide;
}

}  // namespace

void top_k(const TopKCall& call, const PaddedRows& tiled, int64_t tiled_mode,
           const Scratch& scratch) {
  Core& core = enter(rows::kTopK);
  Routine routine(core, call.src.element);
  if (core.skips_vector_work()) return;
  const PaddedRows& shape = call.shape;
  const int64_t count = routine.check_rows(shape);
  check_top_k(core, routine, call, tiled, tiled_mode);
  if (count == 0) return;
  for (const Value& finished : routine.read_bits("finish", call.finished, shape.rows)) {
    routine.require(finished.bits == 0,
                    [] { return "Foothill does not support a row whose finish is true"; });
  }

  // The small mode packs its results, and takes an index for each element, not for each column.
  const bool is_small = call.mode == TopKMode::TOPK_NSMALL;
  const std::span<Value> src = routine.read_bits("src", call.src, count);
  const std::span<Value> src_indices =
      routine.read_bits("srcIndex", call.src_indices, is_small ? count : shape.pitch);
  const auto pitch_of = [&](const Operand& result) {
    return is_small ? call.k : round_up(call.k, kBlockBytes * 8 / result.element.bits);
  };
  const std::span<Value> values = routine.room_for_bits(shape.rows * pitch_of(call.values));
  const std::span<Value> indices = routine.room_for_bits(shape.rows * pitch_of(call.indices));
  std::ranges::fill(values, routine.padding());
  std::ranges::fill(indices, routine.padding());
  for (int64_t r = 0; r < shape.rows; ++r) {
    const std::span<Value> row = src.subspan(r * shape.pitch, shape.columns);
    const auto key = [&](int64_t i) {
      const float value = decoded<float>(call.src.element, row[i].bits);
      return std::pair(std::isnan(value), std::isnan(value) ? 0 : value);
    };
    std::vector<int64_t> order(shape.columns);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
      return call.takes_largest ? key(a) > key(b) : key(a) < key(b);
    });
    const auto garbage = std::ranges::find_if(row, &Value::is_garbage);
    const Value decider = garbage != row.end() ? *garbage : Value();
    for (int64_t i = 0; i < call.k; ++i) {
      values[r * pitch_of(call.values) + i] = depending(row[order[i]], decider);
      indices[r * pitch_of(call.indices) + i] =
          depending(src_indices.empty() ? Value{static_cast<uint64_t>(order[i])}
                                        : src_indices[(is_small ? r * shape.pitch : 0) + order[i]],
                    decider);
    }
  }
  routine.use(scratch);
  routine.write_bits("dstValue", call.values, values);
  routine.write_bits("dstIndex", call.indices, indices);
}

void pad_rows(const Operand& dst, const Operand& src, const PaddedRows& shape, int64_t left,
              int64_t right, int64_t value, const Scratch& scratch) {
  Core& core = enter(rows::kPad);
  Routine routine(core, src.element);
  if (core.skips_vector_work()) return;
  const int64_t count = routine.count_of({shape.rows, shape.pitch});
  routine.require_filled(count);
  core.require_size("leftPad", left);
  core.require_size("rightPad", right);
  const int64_t width = left + shape.columns + right;
  routine.require(shape.columns == shape.pitch || (left == 0 && width == shape.pitch), [&] {
    return text(
        "src has rows of {} with {} that count, so Foothill supports only a rightPad that fills "
        "them, and no leftPad",
        shape.pitch, shape.columns);
  });
  routine.require_whole_blocks("a padded row", width);
  const std::span<Value> from = routine.read_bits("src", src, count);
  const std::span<Value> to = routine.room_for_bits(routine.count_of({shape.rows, width}));
  std::ranges::fill(
      to, Value{is_real(src.element.type) ? encoded(src.element, static_cast<float>(value))
                                          : encoded(src.element, value)});
  for (int64_t r = 0; r < shape.rows; ++r)
    std::ranges::copy(from.subspan(r * shape.pitch, shape.columns), to.begin() + r * width + left);
  routine.use(scratch);
  routine.write_bits("dst", dst, to);
}

void unpad_rows(const Operand& dst, const Operand& src, const PaddedRows& shape, int64_t left,
                const Scratch& scratch) {
  Core& core = enter(rows::kUnPad);
  Routine routine(core, src.element);
  if (core.skips_vector_work()) return;
  const int64_t count = routine.check_rows(shape);
  routine.require_filled(count);
  routine.require(left == 0, [&] {
    return text("leftPad is {}, but Foothill supports only 0, since a device may ignore it", left);
  });
  const std::span<Value> from = routine.read_bits("src", src, count);
  const std::span<Value> to = routine.room_for_bits(shape.rows * shape.columns);
  for (int64_t r = 0; r < shape.rows; ++r)
    std::ranges::copy(from.subspan(r * shape.pitch, shape.columns), to.begin() + r * shape.columns);
  routine.use(scratch);
  routine.write_bits("dst", dst, to);
}

void select_by_bytes(Callee callee, const Operand& dst, const Operand& if_clear,
                     const Operand& if_set, const MaskedRows& shape, const Scratch& scratch) {
  Core& core = enter(callee);
  Routine routine(core, dst.element);
  if (core.skips_vector_work()) return;
  const int64_t count = routine.check_rows({shape.rows, shape.columns, shape.columns});
  if (count == 0) return;
  routine.require(shape.mask_pitch >= shape.columns, [&] {
    return text("maskLastAxis is {}, but must be at least srcLastAxis, which is {}",
                shape.mask_pitch, shape.columns);
  });
  const std::span<Value> mask =
      routine.read_bits("mask", shape.mask, routine.count_of({shape.rows, shape.mask_pitch}));
  const std::span<Value> results = routine.read_bits("src0", if_clear, count);
  const std::span<Value> others = routine.read_bits("src1", if_set, count);
  for (int64_t i = 0; i < count; ++i) {
    const Value& flag = mask[i / shape.columns * shape.mask_pitch + i % shape.columns];
    results[i] = depending(flag.bits != 0 ? others[i] : results[i], flag);
  }
  routine.use(scratch);
  routine.check_overlap(dst, "src0", if_clear, count);
  routine.check_overlap(dst, "src1", if_set, count);
  routine.write_bits("dst", dst, results);
}

void transpose_heads(const Operand& dst, const Operand& src, int64_t type, int64_t tiled_type,
                     const int64_t (&sizes)[4], const Scratch& scratch) {
  Core& core = enter(rows::kConfusionTranspose);
  Routine routine(core, src.element);
  if (core.skips_vector_work()) return;
  const int64_t heads = sizes[1];
  const int64_t height = sizes[2];
  const int64_t width = sizes[3];
  const int64_t count = routine.count_of({sizes[0], heads, height, width});
  routine.require_filled(count);
  routine.require(type == tiled_type, [&] {
    return text("the TransposeType is {}, but the tiling is for {}", type, tiled_type);
  });
  const auto kind = static_cast<TransposeType>(type);
  routine.require(
      kind >= TransposeType::TRANSPOSE_NZ2ND_0213 && kind <= TransposeType::TRANSPOSE_ND2ND_ONLY,
      [&] { return text("the TransposeType is {}, but must be from 1 to 7", type); });
  routine.require(height % kFractalSide == 0 && width % kFractalSide == 0 &&
                      (kind != TransposeType::TRANSPOSE_NZ2NZ_0213 || heads % kFractalSide == 0),
                  [] { return "Foothill supports only matrices whose sizes are multiples of 16"; });

  // With whole fractals, heads that lie side by side in one NZ matrix also lie one after another.
  const int64_t head_size = height * width;
  const std::span<Value> from = routine.read_bits("src", src, count);
  const std::span<Value> to = routine.room_for_bits(count);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t batch_start = i - i % (heads * head_size);
    const int64_t head = i / head_size % heads;
    const int64_t row = i % head_size / width;
    const int64_t column = i % width;
    const int64_t in_nz = i - i % head_size + place_in_nz(height, row, column);
    switch (kind) {
      case TransposeType::TRANSPOSE_ND2ND_ONLY:
        to[i - i % head_size + column * height + row] = from[i];
        break;
      case TransposeType::TRANSPOSE_NZ2ND_0213:
      case TransposeType::TRANSPOSE_NZ2ND_012_WITHOUT_N:
        to[batch_start + (row * heads + head) * width + column] = from[in_nz];
        break;
      case TransposeType::TRANSPOSE_NZ2NZ_0213:
        to[batch_start + row * heads * width + place_in_nz(heads, head, column)] = from[in_nz];
        break;
      case TransposeType::TRANSPOSE_NZ2ND_012_WITH_N:
        to[i] = from[in_nz];
        break;
      default:
        to[i] = from[i];
    }
  }
  routine.use(scratch);
  routine.write_bits("dst", dst, to);
}

}  // namespace foothill::kernel
