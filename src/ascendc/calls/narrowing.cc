// Calls that compute and then narrow. They round to nearest and saturate. The rows' types are the
// sources'.
#include "ascendc/language/narrowing.h"

#include <algorithm>
#include <functional>

#include "ascendc/calls/formulas.h"
#include "ascendc/calls/lanes.h"
#include "ascendc/calls/quantisation.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(MulCast, PIPE_V, unconfirmed({kHalf}, {kBfloat16}), of_reals(std::multiplies()));
FOOTHILL_ROW(AddReluCast, PIPE_V, unconfirmed({kInt16, kHalf, kFloat}, {kBfloat16}),
             of_reals([](float x, float y) { return larger(x + y, 0.0F); }));
FOOTHILL_ROW(SubReluCast, PIPE_V, kAddReluCast.types,
             of_reals([](float x, float y) { return larger(x - y, 0.0F); }));
// The integers are added first, and exactly.
FOOTHILL_ROW(AddDeqRelu, PIPE_V, unconfirmed({kInt32}),
             {.on_reals = of_reals([](float sum, float scale) {
                            return larger(sum * scale, 0.0F);
                          }).on_reals,
              .on_integers = wrapping(std::plus()).on_integers});
FOOTHILL_ROW(CastDeq, PIPE_V, unconfirmed({kInt16, kInt32}));
FOOTHILL_ROW(SetDeqScale, PIPE_V);

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;

namespace {

constexpr int kTableWords = 16;
constexpr int64_t kWordBytes = sizeof(uint64_t);

void require_narrower(Core& core, Element dst, Element source) {
  core.require_type("the source", source);
  core.require_type("dst", dst,
                    source.bits == 32 ? TypeSet{Type::kHalf} : TypeSet{Type::kInt8, Type::kUint8},
                    false);
}

uint64_t quantised(int16_t value, QuantisationWord word) {
  return word.to_byte(value * word.scale(), word.is_signed());
}

}  // namespace

void apply_and_narrow(Callee callee, const Extent& extent, const Operand& dst, const Operand& a,
                      const Operand& b) {
  Core& core = enter(callee);
  const Element element = a.element;
  require_narrower(core, dst.element, element);
  const Sweep sweep(core, extent, std::max(dst.element.bits, element.bits));
  if (sweep.is_empty()) return;
  const Formula& formula = core.row->formula;
  const bool dequantises = formula.on_integers != nullptr;
  const float scale =
      dequantises ? require_set(core, core.vector.dequantisation_scale, "SetDeqScale") : 1;
  Source first(sweep, "src0", a);
  Source second(sweep, "src1", b);
  Destination result(sweep, dst, {&first, &second});
  sweep.for_each_chunk([&](const Chunk& chunk) {
    const Shadowed x = first.load(chunk);
    const Shadowed y = second.load(chunk);
    float reals[3][kMostChunkLanes];
    if (dequantises) {
      int64_t integers[3][kMostChunkLanes];
      decode(element, x.data, chunk.lanes, integers[0]);
      decode(element, y.data, chunk.lanes, integers[1]);
      formula.on_integers(integers[0], integers[1], nullptr, integers[2], chunk.lanes);
      std::copy_n(integers[2], chunk.lanes, reals[0]);
      std::fill_n(reals[1], chunk.lanes, scale);
    } else {
      decode(element, x.data, chunk.lanes, reals[0]);
      decode(element, y.data, chunk.lanes, reals[1]);
    }
    formula.on_reals(reals[0], reals[1], nullptr, reals[2], chunk.lanes);
    narrow(dst.element, reals[2], chunk.lanes, result.data());
    result.inherit_garbage(chunk, x, element);
    result.inherit_garbage(chunk, y, element);
    result.store(chunk);
  });
}

void cast_quantised(Callee callee, const Extent& extent, const Operand& dst, const Operand& src,
                    bool uses_table, bool to_upper_half) {
  Core& core = enter(callee);
  require_narrower(core, dst.element, src.element);
  if (src.element.bits != 16) return cast_lanes(core, extent, dst, src, RoundMode::CAST_NONE);
  const Sweep sweep(core, extent, src.element.bits);
  if (sweep.is_empty()) return;
  Value words[kTableWords];
  if (uses_table) {
    const int64_t table =
        vector_access(core, "SetDeqScale's tensor",
                      require_set(core, core.registers.quantisation_table,
                                  "SetDeqScale with a tensor, unless isVecDeq is false,"),
                      kTableWords * kWordBytes, Use::kRead);
    for (int i = 0; i < kTableWords; ++i)
      words[i] = core.memory.value_at(table + i * kWordBytes, kWordBytes);
  } else {
    std::fill_n(
        words, kTableWords,
        Value{require_set(core, core.registers.quantisation, "SetDeqScale with an offset")});
  }
  Source source(sweep, "src", src);
  check_strides(core, "dst", dst);
  vector_access(core, "dst", dst.tensor, 0, Use::kWrite);
  sweep.for_each_repeat([&](const Chunk& chunk) {
    const Shadowed from = source.load(chunk);
    Value results[kMostRepeatLanes];
    for (int lane = 0; lane < chunk.lanes; ++lane) {
      const Value& word = words[lane % kTableWords];
      const bool is_garbage = from.shadow != nullptr && lane_at(from.shadow, lane, 16) != 0;
      results[lane] = {quantised(static_cast<int16_t>(lane_at(from.data, lane, 16)), {word.bits}),
                       is_garbage || word.is_garbage, is_garbage ? from.origin : word.origin};
    }
    for (int lane = 0; lane < chunk.lanes; ++lane) {
      if (!chunk.is_on(lane)) continue;
      const int64_t block =
          chunk.repeat * dst.repeat_stride + lane / kTableWords * dst.block_stride;
      const int64_t offset =
          block * kBlockBytes + (to_upper_half ? kTableWords : 0) + lane % kTableWords;
      core.memory.set_value(
          core.memory.access("dst", dst.tensor, offset, 1, core.pipe(), Use::kWrite), 1,
          results[lane]);
    }
  });
}

void set_quantisation(uint64_t word) { enter("SetDeqScale").registers.quantisation = word; }

void set_quantisation_table(const Local& table, const uint64_t (&words)[kTableWords]) {
  Core& core = enter(rows::kSetDeqScale);
  if (core.skips_vector_work()) return;
  core.memory.write(vector_access(core, "the tensor", table, sizeof(words), Use::kWrite),
                    sizeof(words), {reinterpret_cast<const std::byte*>(words)});
  core.registers.quantisation_table = table;
}

}  // namespace foothill::kernel
