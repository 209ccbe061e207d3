// Mmad. It computes whole fractals of C, from exactly k terms each, which it adds in order.
#include <cstring>

#include "ascendc/calls/cube_operand.h"
#include "ascendc/core/rounding.h"
#include "base/arithmetic.h"

namespace foothill::kernel::cube {

using namespace ascendc;

namespace {

constexpr Row kMmad = {"Mmad", PIPE_M,
                       confirmed({Type::kInt4, Type::kInt8, Type::kUint8, Type::kHalf,
                                  Type::kBfloat16, Type::kFloat})};

constexpr int64_t kLongestSide = 4095;

// Where a product's elements lie.
struct Fractals {
  Fractals(const AscendC::MmadParams& params, Element input)
      : lanes(lanes_in_block(input)),
        rows(round_up(params.m, kFractalLines)),
        columns(round_up(params.n, kFractalLines)),
        k(params.k),
        pitch_of_a(round_up(k, params.kDirectionAlign ? std::max(lanes, kFractalLines) : lanes)),
        is_vector(params.m == 1 && !params.disableGemv) {}

  int64_t rows_of_a() const { return is_vector ? 1 : rows; }
  int64_t lanes_of_a() const { return is_vector ? k : rows * pitch_of_a; }
  int64_t lanes_of_b() const { return round_up(k, lanes) * columns; }
  int64_t in_c(int64_t row, int64_t column) const { return lane_in_l0c(row, column, rows); }

  // Calls visit(line, term, lane) for each element that counts. A line is a row of A, or a column
  // of B.
  template <class Visit>
  void for_each(bool of_a, const Visit& visit) const {
    for (int64_t line = 0; line < (of_a ? rows_of_a() : columns); ++line) {
      for (int64_t term = 0; term < k; term += lanes) {
        const int64_t first = !of_a       ? term * columns + line * lanes
                              : is_vector ? term
                                          : lane_in_l0a(line, term, pitch_of_a, lanes);
        for (int64_t i = 0; i < std::min(lanes, k - term); ++i) visit(line, term + i, first + i);
      }
    }
  }

  int64_t lanes;
  int64_t rows;
  int64_t columns;
  int64_t k;
  int64_t pitch_of_a;
  bool is_vector;  // A is one row, whose elements lie side by side.
};

// Adds to `c`, which lies as in L0C. `a` and `b` give the value of a lane of L0A and of L0B.
template <class Sum, class OfA, class OfB>
void accumulate(const Fractals& shape, const OfA& a, const OfB& b, std::byte* c) {
  const int64_t k = shape.k;
  std::vector<Sum> rows(shape.rows_of_a() * k);
  std::vector<Sum> strips(shape.columns * k);
  shape.for_each(true,
                 [&](int64_t row, int64_t term, int64_t lane) { rows[row * k + term] = a(lane); });
  shape.for_each(false, [&](int64_t column, int64_t term, int64_t lane) {
    strips[lane_in_l0c(term, column, k)] = b(lane);
  });

  // Every processor has registers of this size, and four of them hold a line of sums.
  typedef Sum Quarter __attribute__((vector_size(16)));
  for (int64_t column = 0; column < shape.columns; column += kFractalLines) {
    for (int64_t row = 0; row < shape.rows_of_a(); ++row) {
      std::byte* line = c + shape.in_c(row, column) * sizeof(Sum);
      const Sum* factor = &rows[row * k];
      const Sum* others = &strips[column * k];
      Quarter sums[4];
      std::memcpy(sums, line, sizeof(sums));
      for (int64_t term = 0; term < k; ++term, others += kFractalLines) {
        for (int i = 0; i < 4; ++i) {
          Quarter quarter;
          std::memcpy(&quarter, others + 4 * i, sizeof(quarter));
          sums[i] += factor[term] * quarter;
        }
      }
      std::memcpy(line, sums, sizeof(sums));
    }
  }
}

struct Factor {
  Factor(const CubeState& state, const Staged& its_bytes, Element its_element, int64_t lanes)
      : bytes(its_bytes), bits(its_element.bits), values(lanes) {
    decode(its_element, bytes.data(0), lanes, values.data());
    if (!state.uses_hf32 || its_element.type != Type::kFloat) return;
    for (float& value : values)
      value = static_cast<float>(round_to(kHf32, value, state.hf32_rounding));
  }

  bool is_garbage(int64_t lane) const { return bytes.is_garbage(lane, bits); }

  // For each line, the origin of some garbage in it.
  std::vector<std::optional<OriginId>> spoilt_lines(const Fractals& shape, bool is_a) const {
    std::vector<std::optional<OriginId>> origins(is_a ? shape.rows : shape.columns);
    shape.for_each(is_a, [&](int64_t line, int64_t, int64_t lane) {
      if (is_garbage(lane)) origins[line] = bytes.origin_of(lane, bits);
    });
    return origins;
  }

  const Staged& bytes;
  int bits;
  std::vector<float> values;
};

// Garbage spoils its whole row or column, since it may be NaN. An integer 0 cancels it.
void follow_garbage(const Fractals& shape, const Factor& a, const Factor& b, bool is_integer,
                    Staged& c) {
  const auto in_row = a.spoilt_lines(shape, true);
  const auto in_column = b.spoilt_lines(shape, false);
  std::vector<uint32_t> spoilt_terms(shape.rows * shape.columns, is_integer ? 0 : 1);
  if (is_integer) {
    const auto garbage = [](const Factor& factor) {
      return [&factor](int64_t lane) { return factor.is_garbage(lane) ? 1 : 0; };
    };
    const auto not_zero = [](const Factor& factor) {
      return [&factor](int64_t lane) {
        return factor.is_garbage(lane) || factor.values[lane] != 0 ? 1 : 0;
      };
    };
    auto* counts = reinterpret_cast<std::byte*>(spoilt_terms.data());
    accumulate<uint32_t>(shape, garbage(a), not_zero(b), counts);
    accumulate<uint32_t>(shape, not_zero(a), garbage(b), counts);
  }
  for (int64_t row = 0; row < shape.rows_of_a(); ++row) {
    for (int64_t column = 0; column < shape.columns; ++column) {
      const std::optional<OriginId> origin = in_row[row] ? in_row[row] : in_column[column];
      const int64_t lane = shape.in_c(row, column);
      if (origin && spoilt_terms[lane] != 0) c.spoil_lane(lane, 32, *origin);
    }
  }
}

// From the staged A and B to the staged C. It cannot stop the kernel, so it may hold memory.
void add_product(CubeState& state, const Fractals& shape, Element of_a, Element of_b) {
  const Factor a(state, state.in, of_a, shape.lanes_of_a());
  const Factor b(state, state.other, of_b, shape.lanes_of_b());
  const bool is_integer = !is_real(of_a.type);
  if (is_integer) {
    const auto wrapping = [](const Factor& factor) {
      return [&factor](int64_t lane) {
        return static_cast<uint32_t>(static_cast<int32_t>(factor.values[lane]));
      };
    };
    accumulate<uint32_t>(shape, wrapping(a), wrapping(b), state.out.data(0));
  } else {
    accumulate<float>(
        shape, [&](int64_t lane) { return a.values[lane]; },
        [&](int64_t lane) { return b.values[lane]; }, state.out.data(0));
  }
  if (a.bytes.has_garbage() || b.bytes.has_garbage())
    follow_garbage(shape, a, b, is_integer, state.out);
}

void check_product(Core& core, const Place& c, const Place& a, const Place& b,
                   const AscendC::MmadParams& params) {
  const CubeOperand sums(core, "c", c);
  const CubeOperand left(core, "a", a);
  const CubeOperand right(core, "b", b);
  sums.require_in({Space::kL0C});
  left.require_in({Space::kL0A});
  right.require_in({Space::kL0B});
  core.memory.require_aligned("c", c.local, kSumFractalBytes);
  left.require_type(core.row->types.allowed);
  right.require_type(a.element.bits == 8 ? TypeSet{Type::kInt8, Type::kUint8}
                                         : TypeSet{a.element.type});
  sums.require_type(is_real(a.element.type) ? TypeSet{Type::kFloat}
                                            : TypeSet{Type::kInt32, Type::kUint32});
  require_field(core, "m", params.m, kLongestSide);
  require_field(core, "n", params.n, kLongestSide);
  require_field(core, "k", params.k, kLongestSide);
  require_zero(core, "fmOffset", params.fmOffset);
  require_zero(core, "enSsparse", params.enSsparse ? 1 : 0);
  require_zero(core, "enWinogradA", params.enWinogradA ? 1 : 0);
  require_zero(core, "enWinogradB", params.enWinogradB ? 1 : 0);
}

// Stages what the sums start from: a row in the bias table, or a matrix in L0C.
void start_from(Core& core, const char* name, const Place& start, const Fractals& shape,
                int64_t n) {
  const CubeOperand operand(core, name, start);
  Staged& out = core.cube.out;
  if (operand.is_in(Space::kL0C)) return operand.read(0, {1, shape.rows * shape.columns * 4}, out);
  Staged& bias = stage(core, core.cube.in, shape.columns * 4);
  operand.read(0, {1, n * 4}, bias);
  bias.fill(n * 4, (shape.columns - n) * 4, start.element,
            garbage_from(core.origin_here("beyond the bias at")));
  for (int64_t column = 0; column < shape.columns; column += kFractalLines) {
    for (int64_t row = 0; row < shape.rows; ++row)
      out.write(shape.in_c(row, column) * 4, kSumLineBytes, bias.read(column * 4, kSumLineBytes));
  }
}

// Where the sums are written. They do no harm if they run on past the last buffer in L0C, as those
// of a product that is only there to make a kernel mixed often do.
Place room_for_sums(Core& core, Place c, int64_t bytes) {
  LocalMemory& memory = core.memory;
  const Buffer* buffer = memory.buffer_of(c.local);
  if (buffer == nullptr || c.local.address < buffer->begin) return c;
  const int64_t begin = c.local.address - buffer->begin;
  const bool is_last = buffer->begin % kSpaceBytes + buffer->bytes == memory.used(Space::kL0C);
  if (!is_last || begin > buffer->bytes || begin + bytes <= buffer->bytes) return c;
  core.warn(Check::kUbBounds, [&] {
    return text(
        "c covers bytes [{}, {}) of its buffer, which has {}\nonly because no buffer follows is "
        "that safe{}",
        begin, begin + bytes, buffer->bytes, memory.note_on("c", c.local));
  });
  c.local = memory.locate(TPosition::CO1, c.local.address % kSpaceBytes);
  return c;
}

void take_unit_flags(Core& core, int64_t begin, int64_t end, int64_t unit_flag) {
  IntervalMap<bool>& finished = core.cube.finished;
  if (!finished.all_of(begin, end, [](uint64_t, uint64_t, bool) { return false; })) {
    core.warn(Check::kEventFlag, [] {
      return "c holds a result that no Fixpipe with unitFlag 3 has taken, so a device is thought "
             "to wait for one";
    });
  }
  core.pipes.wait(PIPE_M, core.pipes.signal(PIPE_FIX));
  if (unit_flag == kUnitFlagPassesOn)
    finished.update(begin, end, [](uint64_t, uint64_t, bool& is_finished) { is_finished = true; });
}

}  // namespace

void multiply(const char* call, const Place& c, const Place& a, const Place& b, const Place* bias,
              const AscendC::MmadParams& params) {
  Core& core = enter({kMmad, call});
  if (skips_cube_work(core)) return;
  check_product(core, c, a, b, params);
  const bool is_flagged = uses_unit_flag(core, params.unitFlag);
  if (params.m == 0 || params.n == 0 || params.k == 0) return;
  const Fractals shape(params, a.element);
  const int64_t bytes = shape.rows * shape.columns * 4;
  CubeState& state = core.cube;
  stage(core, state.out, bytes);
  if (is_flagged) take_unit_flags(core, c.local.address, c.local.address + bytes, params.unitFlag);

  if (params.cmatrixInitVal && !params.isBias) {
    if (bias != nullptr)
      core.warn(Check::kBadArgument,
                [] { return "cmatrixInitVal is true, so the bias is thought not to be added"; });
  } else if (bias != nullptr) {
    const CubeOperand operand(core, "bias", *bias);
    operand.require_in({Space::kL0C, Space::kBias});
    operand.require_type({c.element.type});
    start_from(core, "bias", *bias, shape, params.n);
  } else if (params.cmatrixSource) {
    start_from(core, "the bias", {c.element, false, core.memory.locate(TPosition::C2, 0), {}},
               shape, params.n);
  } else {
    start_from(core, "c", c, shape, params.n);
  }

  const int64_t bytes_of_a = bytes_in(a.element, shape.lanes_of_a());
  const int64_t bytes_of_b = bytes_in(b.element, shape.lanes_of_b());
  CubeOperand(core, "a", a).read(0, {1, bytes_of_a}, stage(core, state.in, bytes_of_a));
  CubeOperand(core, "b", b).read(0, {1, bytes_of_b}, stage(core, state.other, bytes_of_b));
  add_product(state, shape, a.element, b.element);
  for (int64_t column = 0; shape.is_vector && column < shape.columns; column += kFractalLines) {
    state.out.fill(shape.in_c(1, column) * 4, kSumFractalBytes - kSumLineBytes, c.element,
                   garbage_from(core.origin_here("below the one row of the product at")));
  }
  CubeOperand(core, "c", room_for_sums(core, c, bytes)).write(0, {1, bytes}, state.out);
}

void set_hf32(bool is_on) { enter("SetHF32Mode").cube.uses_hf32 = is_on; }

void set_hf32_rounding(RoundMode mode) { enter("SetHF32TransMode").cube.hf32_rounding = mode; }

}  // namespace foothill::kernel::cube
