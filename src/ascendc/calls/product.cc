#include "ascendc/calls/product.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "ascendc/calls/quantisation.h"
#include "ascendc/core/rounding.h"
#include "base/arithmetic.h"

namespace foothill::ascendc::product {
namespace {

using AscendC::CubeFormat;
using kernel::MatmulInput;
using kernel::Place;

constexpr int64_t kPieceLanes = 1024;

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

using Garbage = std::optional<OriginId>;

// Row-major values, with a note of the rows and columns that hold garbage.
template <class Number>
struct Dense {
  std::vector<Number> values;
  std::vector<Garbage> garbage_in_row;
  std::vector<Garbage> garbage_in_column;

  void clear(int64_t rows, int64_t columns) {
    values.assign(rows * columns, 0);
    garbage_in_row.assign(rows, std::nullopt);
    garbage_in_column.assign(columns, std::nullopt);
  }
  int64_t columns() const { return std::ssize(garbage_in_column); }
};

template <class Number>
struct Inputs {
  Dense<Number> a, b, bias;
};

// A double holds either kind of sum exactly.
struct Sum {
  double value = 0;
  Garbage garbage;
};

struct Held {
  Window window;
  std::vector<Sum> sums;
};

// It belongs to the core, since a call that stops the kernel destroys nothing on its stack.
struct Workshop {
  std::tuple<Inputs<float>, Inputs<int64_t>> inputs;
  Dense<int64_t> quantisers;
  std::map<const MatmulState*, Held> held;
  Local loaded_tile;
};

Workshop& workshop_of(Core& core) {
  if (!core.products.has_value()) core.products = Workshop();
  return *std::any_cast<Workshop>(&core.products);
}

// Reads `window` of the matrix into `to`, with its corner at that of `target`.
template <class Number>
void load(Core& core, const Storage& storage, const Window& window, bool transposed,
          Dense<Number>& to, const Window& target = {}) {
  const Place& place = storage.place;
  const Window stored = transposed ? window.transposed() : window;
  storage.for_each_run(stored, [&](int64_t r, int64_t c, int64_t count, int64_t offset) {
    if (offset * place.element.bits % 8 != 0) {
      core.stop(Check::kBadArgument,
                [&] { return text("a row of {} starts in the middle of a byte", storage.name); });
    }
    std::byte data[kPieceLanes * 8];
    std::byte shadow[kPieceLanes * 8];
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
      const int64_t row = target.row + (transposed ? c + i : r);
      const int64_t column = target.column + (transposed ? r : c + i);
      to.values[row * to.columns() + column] = numbers[i];
      if (has_garbage && lane_at(found.shadow, i, place.element.bits) != 0)
        to.garbage_in_row[row] = to.garbage_in_column[column] = found.origin;
    }
  });
}

struct Extents {
  int64_t rows;
  int64_t columns;
};

Storage storage_of(const char* name, const MatmulInput& input, Extents whole) {
  if (input.transposed) std::swap(whole.rows, whole.columns);
  return {name,       input.place,   input.format,
          whole.rows, whole.columns, kBlockBytes * 8 / input.place.element.bits};
}

// Has the author's function put one tile in L1, which is work for the cube core.
Local ask_for_tile(Core& core, const MatmulState& state, const MatmulInput& input, Extents base,
                   const Window& tile) {
  const int64_t bytes = bytes_in(input.place.element, round_up(base.rows, kFractalRows) *
                                                          round_up(base.columns, kFractalRows));
  Local& l1 = workshop_of(core).loaded_tile;
  if (l1.bytes < bytes || core.memory.buffer_of(l1) == nullptr)
    l1 = core.memory.make_buffer(TPosition::A1, bytes, -1);
  core.memory.write_garbage(l1.address, bytes,
                            core.origin_here("what a callback left unwritten in L1, for"));

  const Call call = core.call;
  const Row* row = core.row;
  core.pipes.finish_all();
  core.acts_for_cube = true;
  input.loader(l1, input.place.global.address, tile.row / base.rows, tile.column / base.columns,
               tile.rows, tile.columns, state.loader_info, state.loader_data);
  core.acts_for_cube = false;
  core.pipes.finish_all();
  core.call = call;
  core.row = row;
  return l1;
}

// `part` is what this core works on, in tiles of `base`. The window holds whole tiles.
template <class Number>
void load_input(Core& core, const MatmulState& state, const char* name, const MatmulInput& input,
                Extents whole, Extents base, const Window& window, Dense<Number>& to) {
  to.clear(window.rows, window.columns);
  if (input.loader == nullptr)
    return load(core, storage_of(name, input, whole), window, input.transposed, to);

  for (int64_t r = 0; r < window.rows; r += base.rows) {
    for (int64_t c = 0; c < window.columns; c += base.columns) {
      const Window tile = {window.row + r, window.column + c, std::min(base.rows, window.rows - r),
                           std::min(base.columns, window.columns - c)};
      MatmulInput in_l1 = input;
      in_l1.format = CubeFormat::NZ;
      in_l1.place = {input.place.element, false, ask_for_tile(core, state, input, base, tile), {}};
      load(core, storage_of(name, in_l1, {tile.rows, tile.columns}),
           {0, 0, tile.rows, tile.columns}, input.transposed, to, {r, c, 0, 0});
    }
  }
}

template <class Number>
void load_row(Core& core, const char* name, const MatmulInput& input, const Window& window,
              Dense<Number>& to) {
  to.clear(1, window.columns);
  if (!input.is_set) return;
  load(core, storage_of(name, input, {1, 0}), {0, window.column, 1, window.columns}, false, to);
}

template <class Number>
const Inputs<Number>& load_inputs(Core& core, const MatmulState& state, const Window& window,
                                  bool with_bias) {
  auto& in = std::get<Inputs<Number>>(workshop_of(core).inputs);
  const MatmulState::WholeShape& whole = state.whole;
  const TCubeTiling& tiling = state.tiling;
  load_input(core, state, "A", state.a, {whole.m, whole.ka}, {tiling.baseM, tiling.baseK},
             {window.row, 0, window.rows, state.k}, in.a);
  load_input(core, state, "B", state.b, {whole.kb, whole.n}, {tiling.baseK, tiling.baseN},
             {0, window.column, state.k, window.columns}, in.b);
  load_row(core, "the bias", with_bias ? state.bias : MatmulInput(), window, in.bias);
  if (state.float_rounding != RoundMode::CAST_NONE && state.a.place.element.type == Type::kFloat) {
    for (std::vector<Number>* values : {&in.a.values, &in.b.values}) {
      for (Number& value : *values)
        value = static_cast<Number>(round_to(kHf32, value, state.float_rounding));
    }
  }
  return in;
}

// Adds to `count` sums of a row, from column `first`. There are at most kPieceLanes.
template <class Number>
void add_products(const Inputs<Number>& in, int64_t row, int64_t first, int64_t count, Sum* to) {
  Number sums[kPieceLanes];
  for (int64_t i = 0; i < count; ++i)
    sums[i] = static_cast<Number>(to[i].value) + in.bias.values[first + i];
  for (int64_t k = 0; k < in.a.columns(); ++k) {
    const Number a = in.a.values[row * in.a.columns() + k];
    const Number* b = &in.b.values[k * in.b.columns() + first];
    for (int64_t i = 0; i < count; ++i) sums[i] += a * b[i];
  }
  for (int64_t i = 0; i < count; ++i) {
    if constexpr (std::is_integral_v<Number>) sums[i] = static_cast<int32_t>(sums[i]);
    to[i].value = static_cast<double>(sums[i]);
    for (const Garbage& garbage : {in.a.garbage_in_row[row], in.b.garbage_in_column[first + i],
                                   in.bias.garbage_in_column[first + i]}) {
      if (!to[i].garbage) to[i].garbage = garbage;
    }
  }
}

// C's type decides whether a byte is signed.
double quantised(double sum, QuantisationWord word, Type type) {
  const float scaled = static_cast<float>(sum) * word.cube_scale();
  return is_real(type) ? double{scaled} : word.to_byte(scaled, type == Type::kInt8);
}

// Stores `window` of C. sums_of(row, first, count) gives a run of its sums.
void store(Core& core, const MatmulState& state, const Window& window, const MatmulOutput& c,
           FunctionRef<const Sum*(int64_t, int64_t, int64_t)> sums_of) {
  Dense<int64_t>& words = workshop_of(core).quantisers;
  load_row(core, "the tensor of SetQuantVector", state.quantisers, window, words);
  if (!state.quantisers.is_set) std::ranges::fill(words.values, state.quantiser);

  const Element element = c.place.element;
  const int64_t strip = element.bits == 8                       ? kBlockBytes
                        : state.fixed->cfg.isEnableChannelSplit ? kFractalRows / 2
                                                                : kFractalRows;
  const Storage storage = {"C",
                           c.place,
                           c.format,
                           c.sequential ? window.rows : state.whole.m,
                           c.sequential ? window.columns : state.whole.kc,
                           strip};
  // The cube core has its own atomic mode.
  const AtomicState own =
      std::exchange(core.atomic, {static_cast<kernel::Atomic>(c.atomic), element, core.call});
  const Window target = c.sequential ? Window{0, 0, window.rows, window.columns} : window;
  storage.for_each_run(target, [&](int64_t row, int64_t first, int64_t count, int64_t offset) {
    const Sum* sums = sums_of(row, first, count);
    std::byte data[kPieceLanes * 4];
    std::byte shadow[kPieceLanes * 4];
    Shadowed result = {data};
    for (int64_t i = 0; i < count; ++i) {
      const double value =
          state.has_quantiser
              ? quantised(sums[i].value, {static_cast<uint64_t>(words.values[first + i])},
                          element.type)
              : sums[i].value;
      set_lane(data, i, element.bits,
               is_real(element.type) ? encoded(element, static_cast<float>(value))
                                     : encoded(element, static_cast<int64_t>(value)));
      const Garbage garbage =
          sums[i].garbage ? sums[i].garbage : words.garbage_in_column[first + i];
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
  core.atomic = own;
}

// Runs work(0) with a zero of the type that the sums have, as one piece of the cube core's work.
template <class Work>
void on_cube(Core& core, const MatmulState& state, const Work& work) {
  core.pipes.hand_to_cube();
  if (is_real(state.a.place.element.type)) {
    work(float{});
  } else {
    work(int64_t{});
  }
  core.pipes.wait(PIPE_S, core.pipes.signal(PIPE_M));
}

}  // namespace

Place moved_on(Place place, int64_t elements) {
  const int64_t bytes = bytes_in(place.element, elements);
  if (place.is_global) {
    place.global.address =
        reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(place.global.address) + bytes);
  } else {
    place.local.address += bytes;
  }
  return place;
}

void compute(Core& core, const MatmulState& state, const Window& window, const MatmulOutput& c) {
  on_cube(core, state, [&](auto zero) {
    const auto& inputs = load_inputs<decltype(zero)>(core, state, window, true);
    Sum sums[kPieceLanes];
    store(core, state, window, c, [&](int64_t row, int64_t first, int64_t count) -> const Sum* {
      std::fill_n(sums, count, Sum());
      add_products(inputs, row, first, count, sums);
      return sums;
    });
  });
}

void hold(Core& core, const MatmulState& state, const Window& window, bool adds_to_held) {
  on_cube(core, state, [&](auto zero) {
    const auto& inputs = load_inputs<decltype(zero)>(core, state, window, !adds_to_held);
    Held& held = workshop_of(core).held[&state];
    held.window = window;
    if (!adds_to_held) held.sums.assign(window.rows * window.columns, {});
    for (int64_t row = 0; row < window.rows; ++row) {
      for (int64_t first = 0; first < window.columns; first += kPieceLanes) {
        add_products(inputs, row, first, std::min(kPieceLanes, window.columns - first),
                     &held.sums[row * window.columns + first]);
      }
    }
  });
}

const Window* held_window(Core& core, const MatmulState& state) {
  const auto& held = workshop_of(core).held;
  const auto found = held.find(&state);
  return found != held.end() ? &found->second.window : nullptr;
}

void store_held(Core& core, const MatmulState& state, const MatmulOutput& c) {
  const Held& held = workshop_of(core).held.at(&state);
  on_cube(core, state, [&](auto /*zero*/) {
    store(core, state, held.window, c, [&](int64_t row, int64_t first, int64_t /*count*/) {
      return &held.sums[row * held.window.columns + first];
    });
  });
}

}  // namespace foothill::ascendc::product
