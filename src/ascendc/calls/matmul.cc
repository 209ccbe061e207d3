// Matmul, as values: products are summed in float, or in 32-bit integers, and rounded once.
#include "ascendc/language/matmul.h"

#include <algorithm>
#include <utility>

#include "ascendc/core/cluster.h"
#include "ascendc/core/rounding.h"
#include "base/arithmetic.h"

namespace foothill::kernel {

using namespace ascendc;
using AscendC::CubeFormat;

namespace {

constexpr int64_t kFractalRows = 16;
constexpr int64_t kPieceLanes = 1024;
constexpr int64_t kMostElements = int64_t{1} << 30;
constexpr RealFormat kHf32 = {11, -126, 0x1.FFEp127};

// Part of a matrix.
struct Window {
  int64_t row;
  int64_t column;
  int64_t rows;
  int64_t columns;

  Window transposed() const { return {column, row, columns, rows}; }
};

// How a matrix lies in memory.
struct Storage {
  const char* name;
  Place place;
  CubeFormat format;
  int64_t rows;
  int64_t pitch;
  int64_t fractal_columns;  // For NZ, whose columns come in strips this wide.

  // Calls visit(row, column, count, offset in elements) for runs that lie side by side. The row
  // and the column count from the window's corner.
  template <class Visit>
  void for_each_run(const Window& window, const Visit& visit) const {
    const int64_t row_pitch = format == CubeFormat::ND_ALIGN
                                  ? round_up(pitch, kBlockBytes * 8 / place.element.bits)
                                  : pitch;
    for (int64_t r = 0; r < window.rows; ++r) {
      for (int64_t c = 0, count = 0; c < window.columns; c += count) {
        const int64_t row = window.row + r;
        const int64_t column = window.column + c;
        const int64_t in_strip = column % fractal_columns;
        const bool is_nz = format == CubeFormat::NZ;
        count = std::min(window.columns - c, is_nz ? fractal_columns - in_strip : kPieceLanes);
        visit(r, c, count,
              is_nz ? (column - in_strip) * round_up(rows, kFractalRows) + row * fractal_columns +
                          in_strip
                    : row * row_pitch + column);
      }
    }
  }
};

// Row-major values, with a note of the rows and columns that hold garbage.
template <class Number>
struct Dense {
  std::vector<Number> values;
  std::vector<std::optional<OriginId>> garbage_in_row;
  std::vector<std::optional<OriginId>> garbage_in_column;
};

template <class Number>
struct TileScratch {
  Dense<Number> a, b, bias;
};

template <class Number>
void load(Core& core, const Storage& storage, const Window& window, bool transposed,
          Dense<Number>& to) {
  const Place& place = storage.place;
  const Window stored = transposed ? window.transposed() : window;
  to.values.assign(window.rows * window.columns, 0);
  to.garbage_in_row.assign(window.rows, std::nullopt);
  to.garbage_in_column.assign(window.columns, std::nullopt);
  storage.for_each_run(stored, [&](int64_t r, int64_t c, int64_t count, int64_t offset) {
    std::byte data[kPieceLanes * 4];
    std::byte shadow[kPieceLanes * 4];
    const int64_t bytes = bytes_in(place.element, count);
    offset = bytes_in(place.element, offset);
    Shadowed found = {data, shadow};
    if (place.is_global) {
      found.origin = core.cluster.global.read(
          core, {storage.name, place.global, offset, bytes, PIPE_M}, data, shadow);
    } else {
      found = core.memory.read(
          core.memory.access(storage.name, place.local, offset, bytes, PIPE_M, Use::kRead), bytes);
    }
    Number numbers[kPieceLanes];
    decode(place.element, found.data, count, numbers);
    const bool has_garbage = found.shadow != nullptr && any_set(found.shadow, bytes);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t row = transposed ? c + i : r;
      const int64_t column = transposed ? r : c + i;
      to.values[row * window.columns + column] = numbers[i];
      if (has_garbage && lane_at(found.shadow, i, place.element.bits) != 0)
        to.garbage_in_row[row] = to.garbage_in_column[column] = found.origin;
    }
  });
}

Storage storage_of(const char* name, const MatmulInput& input, int64_t rows, int64_t columns) {
  if (input.transposed) std::swap(rows, columns);
  return {name, input.place, input.format,
          rows, columns,     kBlockBytes * 8 / input.place.element.bits};
}

// Computes `window` of C, and stores it in `target` of `c`.
template <class Number>
void multiply(Core& core, const MatmulState& state, const Window& window, const Storage& c,
              const Window& target) {
  if (core.tile_scratch.type() != typeid(TileScratch<Number>))
    core.tile_scratch = TileScratch<Number>();
  TileScratch<Number>& scratch = *std::any_cast<TileScratch<Number>>(&core.tile_scratch);
  const MatmulState::WholeShape& whole = state.whole;
  load(core, storage_of("A", state.a, whole.m, whole.ka), {window.row, 0, window.rows, state.k},
       state.a.transposed, scratch.a);
  load(core, storage_of("B", state.b, whole.kb, whole.n),
       {0, window.column, state.k, window.columns}, state.b.transposed, scratch.b);
  if (state.bias.is_set)
    load(core, storage_of("the bias", state.bias, 1, whole.n),
         {0, window.column, 1, window.columns}, false, scratch.bias);
  if (state.float_rounding != RoundMode::CAST_NONE && state.a.place.element.type == Type::kFloat) {
    for (std::vector<Number>* values : {&scratch.a.values, &scratch.b.values}) {
      for (Number& value : *values)
        value = static_cast<Number>(round_to(kHf32, value, state.float_rounding));
    }
  }

  const Element element = c.place.element;
  c.for_each_run(target, [&](int64_t row, int64_t first, int64_t count, int64_t offset) {
    Number sums[kPieceLanes] = {};
    for (int64_t i = 0; i < count; ++i)
      sums[i] = state.bias.is_set ? scratch.bias.values[first + i] : 0;
    for (int64_t k = 0; k < state.k; ++k) {
      const Number a = scratch.a.values[row * state.k + k];
      const Number* b = &scratch.b.values[k * window.columns + first];
      for (int64_t i = 0; i < count; ++i) sums[i] += a * b[i];
    }
    std::byte data[kPieceLanes * 4];
    std::byte shadow[kPieceLanes * 4];
    encode(element, sums, count, data);
    Shadowed result = {data};
    for (int64_t i = 0; i < count; ++i) {
      std::optional<OriginId> garbage = scratch.a.garbage_in_row[row];
      if (!garbage) garbage = scratch.b.garbage_in_column[first + i];
      if (!garbage && state.bias.is_set) garbage = scratch.bias.garbage_in_column[first + i];
      set_lane(shadow, i, element.bits, garbage ? ~uint64_t{0} : 0);
      if (garbage) result = {data, shadow, *garbage};
    }
    const int64_t bytes = bytes_in(element, count);
    if (c.place.is_global) {
      core.cluster.global.write(
          core, {"C", c.place.global, bytes_in(element, offset), bytes, PIPE_M}, result);
    } else {
      core.memory.write(core.memory.access("C", c.place.local, bytes_in(element, offset), bytes,
                                           PIPE_M, Use::kWrite),
                        bytes, result);
    }
  });
}

void require(Core& core, bool condition, const char* complaint) {
  if (!condition) core.stop(Check::kBadArgument, [&] { return complaint; });
}

void check_shape(Core& core, const MatmulState& state) {
  require(core, state.has_tiling, "the Matmul has no tiling: give it to REGIST_MATMUL_OBJ or Init");
  const MatmulState::WholeShape& whole = state.whole;
  require(core, state.tiling.baseM != 0 || whole.m != 0 || whole.n != 0,
          "the tiling was all zeros when the Matmul was given it");
  for (const int64_t size :
       {state.m, state.n, state.k, whole.m, whole.n, whole.ka, whole.kb, whole.kc}) {
    if (size >= 0 && size <= kMostElements) continue;
    core.stop(Check::kBadArgument, [&] {
      return text("a size of the product is {}, but must be from 0 to {}", size, kMostElements);
    });
  }
  if (std::max(state.m, state.n) * state.k > kMostElements) {
    core.stop(Check::kBadArgument, [&] {
      return text("the product is {} x {} x {}, but one core's inputs may have at most {} elements",
                  state.m, state.n, state.k, kMostElements);
    });
  }
}

void check_operands(Core& core, const MatmulState& state, const MatmulOutput& c) {
  check_shape(core, state);
  require(core, state.a.is_set && state.b.is_set, "SetTensorA and SetTensorB must come before it");
  if ((state.a.transposed && !state.a.may_transpose) ||
      (state.b.transposed && !state.b.may_transpose)) {
    core.warn(Check::kBadArgument, [] {
      return "an input is transposed, which is thought to need true as the last argument of its "
             "MatmulType";
    });
  }
  if (!c.sequential && c.format == CubeFormat::ND && state.m > 1 && state.n > state.whole.kc) {
    core.warn(Check::kBadArgument, [&] {
      return text("this computes {} columns, but the rows of C lie only {} apart", state.n,
                  state.whole.kc);
    });
  }
  require(core, c.atomic >= 0 && c.atomic <= static_cast<int>(Atomic::kMin),
          "the atomic mode must be 0, or 1 to add, 2 for the maximum or 3 for the minimum");
  require(core, c.atomic == 0 || c.place.is_global, "an atomic mode needs C in global memory");

  constexpr TypeSet kReals = {Type::kHalf, Type::kBfloat16, Type::kFloat};
  const bool is_integer = state.a.place.element.type == Type::kInt8;
  const TypeSet inputs = is_integer ? TypeSet{Type::kInt8} : kReals;
  const TypeSet results = is_integer ? TypeSet{Type::kInt32} : kReals;
  const auto check = [&](const char* name, const Place& place, TypeSet types) {
    if (!types.contains(place.element.type)) {
      core.stop(Check::kUnsupportedType, [&] {
        return text("{} is {}, but must be {}", name, name_of(place.element.type), names_of(types));
      });
    }
    core.require_type(name, place.element, types, true);
    if (!place.is_global) core.memory.require_aligned(name, place.local);
  };
  check("A", state.a.place, inputs);
  check("B", state.b.place, inputs);
  check("C", c.place, results);
  if (state.bias.is_set) check("the bias", state.bias.place, results);
  core.require_type("B", state.b.place.element, {state.a.place.element.type}, false);
}

// `skipped` elements of a sequential C lie before this window's.
void compute(Core& core, const MatmulState& state, const MatmulOutput& c, const Window& window,
             int64_t skipped) {
  Storage storage = {"C", c.place, c.format, state.whole.m, state.whole.kc, kFractalRows};
  if (c.sequential) {
    storage.rows = window.rows;
    storage.pitch = window.columns;
    const int64_t bytes = bytes_in(c.place.element, skipped);
    storage.place.local.address += bytes;
    storage.place.global.address =
        static_cast<const std::byte*>(c.place.global.address) + (c.place.is_global ? bytes : 0);
  }
  const Window target = c.sequential ? Window{0, 0, window.rows, window.columns} : window;
  core.pipes.hand_to_cube();
  // The cube core has its own atomic mode.
  const AtomicState own =
      std::exchange(core.atomic, {static_cast<Atomic>(c.atomic), c.place.element, core.call});
  (is_real(c.place.element.type) ? multiply<float> : multiply<int64_t>)(core, state, window,
                                                                        storage, target);
  core.atomic = own;
  core.pipes.wait(PIPE_S, core.pipes.signal(PIPE_M));
}

int64_t tile_count(Core& core, const MatmulState& state) {
  require(core, state.tiling.baseM > 0 && state.tiling.baseN > 0,
          "the tiling's baseM and baseN must be positive");
  return ceil_div<int64_t>(state.m, state.tiling.baseM) *
         ceil_div<int64_t>(state.n, state.tiling.baseN);
}

Window tile_at(const MatmulState& state, int64_t tile) {
  const int64_t height = state.tiling.baseM;
  const int64_t width = state.tiling.baseN;
  const int64_t down = ceil_div(state.m, height);
  const int64_t across = ceil_div(state.n, width);
  const bool goes_down_first = state.tiling.iterateOrder != 1;
  const int64_t row = (goes_down_first ? tile % down : tile / across) * height;
  const int64_t column = (goes_down_first ? tile / down : tile % across) * width;
  return {row, column, std::min(height, state.m - row), std::min(width, state.n - column)};
}

}  // namespace

void note_matmul() {
  enter("Matmul").cluster.set_task_type(KERNEL_TYPE_MIX_AIC_1_2, LayoutReason::kMatmul);
}

bool register_matmul(const void* pipe, const void* /*workspace*/) {
  Core& core = enter("REGIST_MATMUL_OBJ");
  require(core, pipe != nullptr, "the TPipe is null");
  if (!core.is_cube() || core.cluster.layout().vectors == 0) return false;
  ++core.cluster.serving_cubes;
  return true;
}

bool next_tile(MatmulState& state) {
  Core& core = enter("Iterate");
  check_shape(core, state);
  if (++state.tile >= tile_count(core, state)) state.tile = -1;
  return state.tile >= 0;
}

void multiply_tile(const MatmulState& state, const MatmulOutput& c) {
  Core& core = enter("GetTensorC");
  check_operands(core, state, c);
  require(core, state.tile >= 0 && state.tile < tile_count(core, state),
          "there is no tile: an Iterate that returned true must come before it");
  compute(core, state, c, tile_at(state, state.tile), 0);
}

void multiply_all(const MatmulState& state, const MatmulOutput& c) {
  Core& core = enter("IterateAll");
  check_operands(core, state, c);
  if (!c.sequential) return compute(core, state, c, {0, 0, state.m, state.n}, 0);
  for (int64_t tile = 0, done = 0; tile < tile_count(core, state); ++tile) {
    const Window window = tile_at(state, tile);
    compute(core, state, c, window, done);
    done += window.rows * window.columns;
  }
}

}  // namespace foothill::kernel
