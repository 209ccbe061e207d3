// The members of a Matmul: their rules, and the order of tiles and batches.
#include "ascendc/language/matmul.h"

#include <algorithm>

#include "ascendc/calls/product.h"
#include "base/arithmetic.h"

namespace AscendC::foothill_rows {

constexpr Accepted kFactorTypes = confirmed({kHalf, kBfloat16, kFloat, kInt8, kInt4});
FOOTHILL_ROW(Iterate, PIPE_M, kFactorTypes);
FOOTHILL_ROW(GetTensorC, PIPE_M, kFactorTypes);
FOOTHILL_ROW(IterateAll, PIPE_M, kFactorTypes);
FOOTHILL_ROW(IterateBatch, PIPE_M, kFactorTypes);

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;
using AscendC::CubeFormat;
using AscendC::LayoutMode;

namespace {

constexpr int64_t kMostFactorElements = int64_t{1} << 30;
constexpr TypeSet kRealFactors = {Type::kHalf, Type::kBfloat16, Type::kFloat};

void require(Core& core, bool condition, const char* complaint) {
  if (!condition) core.stop(Check::kBadArgument, [&] { return complaint; });
}

// Where cube and vector cores are apart, a MatmulImpl does nothing on a vector core.
bool skips_product(Core& core, const MatmulState& state) {
  if (!state.is_on_cube || core.is_cube()) return false;
  if (core.cluster.layout().runs_cube) return true;
  if (!profile_of(core.cluster.launch.chip->family).has_split_cores) return false;
  core.warn(Check::kBadArgument,
            [] { return "a MatmulImpl does nothing on a vector core, and no cube core runs it"; });
  return true;
}

void check_shape(Core& core, const MatmulState& state) {
  require(core, state.has_tiling, "the Matmul has no tiling: give it to REGIST_MATMUL_OBJ or Init");
  const MatmulState::WholeShape& whole = state.whole;
  require(core, state.tiling.baseM != 0 || whole.m != 0 || whole.n != 0,
          "the tiling was all zeros when the Matmul was given it");
  for (const int64_t size :
       {state.m, state.n, state.k, whole.m, whole.n, whole.ka, whole.kb, whole.kc}) {
    if (size >= 0 && size <= kMostFactorElements) continue;
    core.stop(Check::kBadArgument, [&] {
      return text("a size of the product is {}, but must be from 0 to {}", size,
                  kMostFactorElements);
    });
  }
  if (std::max(state.m, state.n) * state.k > kMostFactorElements) {
    core.stop(Check::kBadArgument, [&] {
      return text("the product is {} x {} x {}, but one core's inputs may have at most {} elements",
                  state.m, state.n, state.k, kMostFactorElements);
    });
  }
}

void check_matrix(Core& core, const char* name, const Place& place, TypeSet types,
                  const char* advice = "") {
  if (!types.contains(place.element.type)) {
    core.stop(Check::kUnsupportedType, [&] {
      return text("{} is {}, but must be {}{}", name, name_of(place.element.type), names_of(types),
                  advice);
    });
  }
  core.require_type(name, place.element, types, true);
  if (!place.is_global) core.memory.require_aligned(name, place.local);
}

bool has_integer_sums(const MatmulState& state) {
  return state.a.place.element.type == Type::kInt8 || state.a.place.element.type == Type::kInt4;
}

void check_inputs(Core& core, const MatmulState& state) {
  check_shape(core, state);
  require(core, state.a.is_set && state.b.is_set, "SetTensorA and SetTensorB must come before it");
  for (const MatmulInput* input : {&state.a, &state.b}) {
    if (input->transposed && !input->may_transpose) {
      core.warn(Check::kBadArgument, [] {
        return "an input is transposed, which is thought to need true as the fourth argument of "
               "its MatmulType";
      });
    }
    if (input->loader == nullptr) continue;
    require(core, input->place.is_global && input->place.element.bits == 16,
            "Foothill supports a callback only for a global input of half or bfloat16_t");
    require(core, std::min({state.tiling.baseM, state.tiling.baseN, state.tiling.baseK}) > 0,
            "with a callback, the tiling's baseM, baseN and baseK must be positive");
  }
  const bool is_integer = has_integer_sums(state);
  const TypeSet factors = is_integer ? TypeSet{state.a.place.element.type} : kRealFactors;
  check_matrix(core, "A", state.a.place, factors);
  check_matrix(core, "B", state.b.place, factors);
  if (state.bias.is_set) {
    check_matrix(core, "the bias", state.bias.place,
                 is_integer ? TypeSet{Type::kInt32} : kRealFactors);
  }
  core.require_type("B", state.b.place.element, {state.a.place.element.type}, false);
}

void check_output(Core& core, const MatmulState& state, const MatmulOutput& c) {
  if (!c.sequential && c.format == CubeFormat::ND && state.m > 1 && state.n > state.whole.kc) {
    core.warn(Check::kBadArgument, [&] {
      return text("this computes {} columns, but the rows of C lie only {} apart", state.n,
                  state.whole.kc);
    });
  }
  require(core, c.atomic >= 0 && c.atomic <= static_cast<int>(Atomic::kMin),
          "the atomic mode must be 0, or 1 to add, 2 for the maximum or 3 for the minimum");
  require(core, c.atomic == 0 || c.place.is_global, "an atomic mode needs C in global memory");
  require(core,
          !state.fixed->cfg.isEnableChannelSplit ||
              (c.format == CubeFormat::NZ && c.place.element.type == Type::kFloat),
          "isEnableChannelSplit needs a C of float in the format NZ");

  const bool is_integer = has_integer_sums(state);
  if (!state.has_quantiser) {
    return check_matrix(core, "C", c.place, is_integer ? TypeSet{Type::kInt32} : kRealFactors,
                        " without SetQuantScalar or SetQuantVector");
  }
  check_matrix(core, "C", c.place,
               {Type::kInt8, Type::kUint8, Type::kHalf, Type::kBfloat16, Type::kFloat},
               " after SetQuantScalar or SetQuantVector");
  core.require_type("a quantised C", c.place.element,
                    is_integer ? TypeSet{Type::kInt8, Type::kUint8, Type::kHalf}
                               : TypeSet{Type::kInt8, Type::kUint8},
                    false);
}

int64_t tile_count(Core& core, const MatmulState& state) {
  require(core, state.tiling.baseM > 0 && state.tiling.baseN > 0,
          "the tiling's baseM and baseN must be positive");
  return ceil_div<int64_t>(state.m, state.tiling.baseM) *
         ceil_div<int64_t>(state.n, state.tiling.baseN);
}

product::Window tile_at(const MatmulState& state, int64_t tile) {
  const int64_t height = state.tiling.baseM;
  const int64_t width = state.tiling.baseN;
  const int64_t down = ceil_div(state.m, height);
  const int64_t across = ceil_div(state.n, width);
  const bool goes_down_first = state.tiling.iterateOrder != 1;
  const int64_t row = (goes_down_first ? tile % down : tile / across) * height;
  const int64_t column = (goes_down_first ? tile / down : tile % across) * width;
  return {row, column, std::min(height, state.m - row), std::min(width, state.n - column)};
}

void hold_tile(Core& core, const MatmulState& state, bool adds_to_held) {
  check_inputs(core, state);
  const product::Window window = tile_at(state, state.tile);
  if (window.rows * window.columns > kSpaceBytes) {
    core.stop(Check::kBadArgument, [&] {
      return text("a tile of {} by {} is far too large for L0C", window.rows, window.columns);
    });
  }
  if (adds_to_held) {
    const product::Window* held = product::held_window(core, state);
    require(core, tile_count(core, state) == 1,
            "enPartialSum needs a product of one tile: baseM and baseN must cover it");
    require(core, held != nullptr && held->rows == window.rows && held->columns == window.columns,
            "enPartialSum needs an earlier Iterate of the same shape to add to");
  }
  product::hold(core, state, window, adds_to_held);
}

// Afterwards the tile that GetTensorC gives is held.
void come_to_tile(Core& core, MatmulState& state) {
  check_inputs(core, state);
  const bool moves_on = state.is_streaming && (state.tile_was_taken || state.tile < 0);
  if (moves_on) ++state.tile;
  require(core, state.tile >= 0 && state.tile < tile_count(core, state),
          moves_on ? "there is no tile: all those of the asynchronous Iterate have been taken"
                   : "there is no tile: an Iterate that returned true must come before it");
  if (moves_on || product::held_window(core, state) == nullptr) hold_tile(core, state, false);
  state.tile_was_taken = true;
}

// Where the matrices of a batch lie. Each is stored with `rows` rows.
struct BatchLayout {
  int64_t rows;
  int64_t pitch;
  int64_t step;       // From one to the next in a group, and then
  int64_t group = 1;  // after this many
  int64_t group_step = step;

  int64_t start_of(int64_t matrix) const {
    return matrix / group * group_step + matrix % group * step;
  }
};

// As the tiling has them: the axes B, S, N and G, and D or the second S.
struct BatchAxes {
  int64_t b, s, n, g, d;
};

BatchLayout batch_layout(Core& core, const char* name, LayoutMode mode, CubeFormat format,
                         const BatchAxes& axes, int64_t rows, int64_t columns, int64_t strip) {
  if (mode == LayoutMode::NORMAL || mode == LayoutMode::BNGS1S2) {
    const bool is_padded = format == CubeFormat::NZ || format == CubeFormat::ND_ALIGN;
    return {rows, columns,
            (format == CubeFormat::NZ ? round_up(rows, product::kFractalRows) : rows) *
                (is_padded ? round_up(columns, strip) : columns)};
  }
  const auto refuse_layout = [&](const char* complaint) {
    core.stop(Check::kBadArgument, [&] { return text("{}{}", name, complaint); });
  };
  if (mode == LayoutMode::NONE) refuse_layout("'s MatmulType must have a LayoutMode");
  if (format != CubeFormat::ND) refuse_layout(" must have the format ND in this LayoutMode");
  double elements = 1;
  for (const int64_t size : {axes.b, axes.s, axes.n, axes.g, axes.d})
    elements *= static_cast<double>(std::max<int64_t>(size, 0));
  if (elements < 1 || elements > kMostFactorElements)
    refuse_layout(" has no valid layout in the tiling: see SetALayout, SetBLayout and SetCLayout");
  const int64_t heads = axes.n * axes.g;
  if (mode == LayoutMode::SBNGD) return {rows, axes.b * heads * axes.d, axes.d};
  return {rows, heads * axes.d, axes.d, heads, axes.s * heads * axes.d};
}

BatchLayout input_layout(Core& core, const char* name, const MatmulInput& input,
                         const BatchAxes& axes, int64_t rows, int64_t columns, int64_t stride) {
  core.require_size("a matrix stride", stride);
  if (input.transposed) std::swap(rows, columns);
  const BatchLayout layout = batch_layout(core, name, input.layout, input.format, axes, rows,
                                          columns, kBlockBytes * 8 / input.place.element.bits);
  return stride != 0 ? BatchLayout{layout.rows, layout.pitch, stride} : layout;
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

void start_matmul(MatmulState& state, const TCubeTiling* tiling) {
  Core& core = enter("Init");
  const AscendC::MatmulApiStaticTiling& fixed = *state.fixed;
  require(core, tiling != nullptr || fixed.singleCoreM > 0,
          "the tiling is null, and the Matmul's settings do not fix its sizes");
  TCubeTiling& own = state.tiling = tiling != nullptr ? *tiling : fixed;
  if (tiling == nullptr) {
    own.M = own.singleCoreM;
    own.N = own.singleCoreN;
    own.Ka = own.Kb = own.singleCoreK;
  }
  for (int32_t TCubeTiling::*size :
       {&TCubeTiling::baseM, &TCubeTiling::baseN, &TCubeTiling::baseK}) {
    if (fixed.*size > 0) own.*size = fixed.*size;
  }
  if (fixed.cfg.iterateOrder != AscendC::IterateOrder::UNDEF) own.iterateOrder = fixed.iterateOrder;
  state.has_tiling = true;
  state.whole = {own.M, own.N, own.Ka, own.Kb, own.N};
  state.m = own.singleCoreM;
  state.n = own.singleCoreN;
  state.k = own.singleCoreK;
}

void report_disabled(const char* call, const char* setting) {
  enter(call).warn(Check::kBadArgument, [&] {
    return text("the MatmulConfig's {} switches this call off, so a device may ignore it", setting);
  });
}

void check_local_workspace(const Local& workspace) {
  enter("SetLocalWorkspace").memory.require_aligned("the workspace", workspace);
}

bool next_tile(MatmulState& state, bool sync, bool adds_to_earlier) {
  Core& core = enter(rows::kIterate);
  if (skips_product(core, state)) return false;
  check_shape(core, state);
  state.is_streaming = !sync;
  state.tile_was_taken = false;
  if (++state.tile >= tile_count(core, state)) state.tile = -1;
  if (state.tile >= 0 && state.a.is_set && state.b.is_set) hold_tile(core, state, adds_to_earlier);
  return state.tile >= 0;
}

void take_tile(MatmulState& state, const MatmulOutput& c, const MatmulOutput* also) {
  Core& core = enter(rows::kGetTensorC);
  if (skips_product(core, state)) return;
  come_to_tile(core, state);
  for (const MatmulOutput* given : {&c, also}) {
    if (given == nullptr) continue;
    MatmulOutput output = *given;
    // A tile that has waited in the workspace is copied in as it lies there.
    output.sequential |= state.is_streaming && state.has_workspace && !output.place.is_global;
    check_output(core, state, output);
    product::store_held(core, state, output);
  }
}

int64_t take_tile_in_workspace(MatmulState& state, MatmulOutput c) {
  Core& core = enter(rows::kGetTensorC);
  if (skips_product(core, state)) return 0;
  require(core, state.is_streaming && state.has_workspace,
          "without a tensor, it must follow SetWorkspace and an asynchronous Iterate");
  come_to_tile(core, state);
  const int64_t start = state.tile * state.tiling.baseM * state.tiling.baseN;
  c.place.global = state.workspace;
  c.place = product::moved_on(c.place, start);
  c.sequential = true;
  check_output(core, state, c);
  product::store_held(core, state, c);
  return start;
}

void multiply_all(const MatmulState& state, const MatmulOutput& c) {
  Core& core = enter(rows::kIterateAll);
  if (skips_product(core, state)) return;
  check_inputs(core, state);
  check_output(core, state, c);
  if (!c.sequential) return product::compute(core, state, {0, 0, state.m, state.n}, c);
  MatmulOutput rest = c;
  for (int64_t tile = 0; tile < tile_count(core, state); ++tile) {
    const product::Window window = tile_at(state, tile);
    product::compute(core, state, window, rest);
    rest.place = product::moved_on(rest.place, window.rows * window.columns);
  }
}

void multiply_batch(const MatmulState& state, const MatmulOutput& c, const MatmulBatch& batch) {
  Core& core = enter(rows::kIterateBatch);
  if (skips_product(core, state)) return;
  check_inputs(core, state);
  require(core, !batch.adds_to_earlier, "Foothill does not support enPartialSum in a batch");
  require(core, batch.c_stride == 0, "Foothill supports only 0 for matrixStrideC");
  const auto [fewer, count] = std::minmax(batch.a_count, batch.b_count);
  if (fewer < 1 || count > kMostFactorElements || count % fewer != 0) {
    core.stop(Check::kBadArgument, [&] {
      return text("batchA is {} and batchB {}, but each must be positive, and one divide the other",
                  batch.a_count, batch.b_count);
    });
  }

  const TCubeTiling& t = state.tiling;
  const BatchLayout a =
      input_layout(core, "A", state.a,
                   {t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD},
                   state.m, state.k, batch.a_stride);
  const BatchLayout b =
      input_layout(core, "B", state.b,
                   {t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD},
                   state.k, state.n, batch.b_stride);
  const bool has_short_strips = c.format == CubeFormat::ND_ALIGN || c.place.element.bits == 8 ||
                                state.fixed->cfg.isEnableChannelSplit;
  const BatchLayout results = batch_layout(
      core, "C", c.sequential ? LayoutMode::NORMAL : batch.c_layout, c.format,
      {t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2}, state.m,
      state.n, has_short_strips ? kBlockBytes * 8 / c.place.element.bits : product::kFractalRows);

  MatmulState one = state;
  one.whole = {state.a.transposed ? a.pitch : a.rows, state.b.transposed ? b.rows : b.pitch,
               state.a.transposed ? a.rows : a.pitch, state.b.transposed ? b.pitch : b.rows,
               results.pitch};
  MatmulOutput result = c;
  result.sequential |= c.format == CubeFormat::NZ;
  check_output(core, one, result);
  for (int64_t i = 0; i < count; ++i) {
    one.a.place = product::moved_on(state.a.place, a.start_of(i / (count / batch.a_count)));
    one.b.place = product::moved_on(state.b.place, b.start_of(i / (count / batch.b_count)));
    if (state.fixed->cfg.isBiasBatch)
      one.bias.place = product::moved_on(state.bias.place, i * state.n);
    result.place = product::moved_on(c.place, results.start_of(i));
    product::compute(core, one, {0, 0, state.m, state.n}, result);
  }
}

}  // namespace foothill::kernel
