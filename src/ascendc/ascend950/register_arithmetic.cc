// Calls on registers that compute. Those that tensors have too use the same rows.
#include "ascendc/language/ascend950/register_arithmetic.h"

#include <cmath>
#include <functional>

#include "ascendc/ascend950/register_access.h"
#include "ascendc/calls/formulas.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(RegNeg, PIPE_V, kAnyType, wrapping(std::negate()));
FOOTHILL_ROW(RegAbsSub, PIPE_V, kAnyType,
             of_numbers([](float x, float y) { return std::abs(x - y); },
                        [](int64_t x, int64_t y) {
                          return static_cast<uint64_t>(std::max(x, y)) - std::min(x, y);
                        }));
FOOTHILL_ROW(RegExpSub, PIPE_V, kAnyType,
             of_reals([](float x, float y) { return std::exp(x - y); }));
FOOTHILL_ROW(RegAddCarry, PIPE_V, confirmed({kInt32, kUint32}));
FOOTHILL_ROW(RegMull, PIPE_V, confirmed({kInt32, kUint32}));
FOOTHILL_ROW(RegReduce, PIPE_V, kAnyType);
FOOTHILL_ROW(RegHistograms, PIPE_V, confirmed({kUint8}));

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;
using AscendC::CMPMODE;
using AscendC::Reg::ReduceType;

namespace {

constexpr int kMostLanes = kRegisterBytes;

void require_arithmetic(Core& core, Element element) {
  if (element.type < Type::kDouble) return;
  core.stop(Check::kUnsupportedType, [&] {
    return text("the registers hold {}, which has no arithmetic", name_of(element.type));
  });
}

bool is_bitwise(const Row& row) { return row.formula.on_reals == nullptr; }

// Bitwise formulas see any type as unsigned.
template <class Number>
void compute_lanes(Core& core, Formula::Loop<Number> loop, const Gate& gate, const Lanes& dst,
                   const Lanes& a, const Lanes& b) {
  const Row& row = *core.row;
  const auto seen = [&](const Lanes& lanes) {
    return is_bitwise(row) ? Element{Type::kUint64, lane_bits(lanes)} : lanes.element;
  };
  const Lanes operands[] = {a, b, row.formula.reads_dst ? dst : Lanes{}};
  Number values[4][kMostLanes];
  for (int i = 0; i < 3; ++i) {
    const Lanes& operand = operands[i];
    if (operand.held != nullptr) {
      decode(seen(operand), settled(core, *operand.held).data, dst.count, values[i]);
    } else {
      std::fill_n(values[i], dst.count,
                  operand.element.bits > 0 ? decoded<Number>(seen(operand), operand.scalar_bits)
                                           : Number{});
    }
  }
  loop(values[0], values[1], values[2], values[3], dst.count);
  std::byte bytes[2 * kRegisterBytes] = {};
  encode(seen(dst), values[3], dst.count, bytes);

  // A known operand of this value decides the result by itself.
  std::optional<uint64_t> deciding;
  if (&row == &rows::kAnd || (std::is_integral_v<Number> && row.formula.has_absorbing_zero))
    deciding = 0;
  if (&row == &rows::kOr) deciding = ~uint64_t{0} >> (64 - lane_bits(dst));

  const LaneReader readers[] = {{core, a}, {core, b}, {core, operands[2]}};
  fill_lanes(core, gate, dst, [&](int lane) {
    const Value result = {lane_at(bytes, lane, lane_bits(dst))};
    const Value x = readers[0][lane];
    const Value y = readers[1][lane];
    if ((!x.is_garbage && x.bits == deciding) || (!y.is_garbage && y.bits == deciding))
      return result;
    return depending(depending(depending(result, x), y), readers[2][lane]);
  });
}

template <class Number>
bool holds(CMPMODE mode, Number x, Number y) {
  switch (mode) {
    case CMPMODE::LT:
      return x < y;
    case CMPMODE::GT:
      return x > y;
    case CMPMODE::LE:
      return x <= y;
    case CMPMODE::GE:
      return x >= y;
    case CMPMODE::EQ:
      return x == y;
    default:
      return x != y;
  }
}

bool holds_for_bits(CMPMODE mode, Element element, uint64_t x, uint64_t y) {
  if (is_real(element.type))
    return holds(mode, decoded<float>(element, x), decoded<float>(element, y));
  if (element.type == Type::kUint64) return holds(mode, x, y);
  return holds(mode, decoded<int64_t>(element, x), decoded<int64_t>(element, y));
}

// Lanes that are off count as this.
uint64_t neutral_bits(ReduceType how, Element element) {
  if (how == ReduceType::SUM) return 0;
  const bool is_lowest = how == ReduceType::MAX;
  if (is_real(element.type)) return encoded(element, is_lowest ? -INFINITY : INFINITY);
  const uint64_t ones = ~uint64_t{0} >> (64 - element.bits);
  const bool is_signed = element.type != Type::kUint64 && decoded<int64_t>(element, ones) < 0;
  const uint64_t highest = is_signed ? ones >> 1 : ones;
  return is_lowest ? ones & ~highest : highest;
}

}  // namespace

void apply_to_lanes(Callee callee, const Gate& gate, const Lanes& dst, const Lanes& a,
                    const Lanes& b) {
  Core& core = enter_950(callee);
  const Row& row = *callee.row;
  if (!is_bitwise(row)) require_arithmetic(core, dst.element);
  const bool is_shift = &row == &rows::kShiftLeft || &row == &rows::kShiftRight;
  const bool has_reals = is_real(dst.element.type) && !is_bitwise(row);
  if (has_reals ? is_shift : row.formula.on_integers == nullptr) {
    core.stop(Check::kUnsupportedType, [&] {
      return text("the registers hold {}, but must hold {}", name_of(dst.element.type),
                  is_shift ? "integers" : "floating-point numbers");
    });
  }
  if (has_reals) return compute_lanes(core, row.formula.on_reals, gate, dst, a, b);
  compute_lanes(core, row.formula.for_integers(dst.element), gate, dst, a, b);
}

void compare_lanes(Callee callee, const Gate& gate, const Lanes& dst, const Lanes& a,
                   const Lanes& b, CMPMODE mode) {
  Core& core = enter_950(callee);
  require_arithmetic(core, a.element);
  const LaneReader first(core, a);
  const LaneReader second(core, b);
  fill_lanes(core, gate, dst, [&](int lane) {
    const Value x = first[lane];
    const Value y = second[lane];
    return depending(depending({holds_for_bits(mode, a.element, x.bits, y.bits) ? 1U : 0U}, x), y);
  });
}

void reduce_lanes(Callee callee, const Gate& gate, const Lanes& dst, const Lanes& src,
                  ReduceType how, Group group) {
  Core& core = enter_950(callee);
  const Element element = dst.element;
  require_arithmetic(core, src.element);
  const bool widens = how == ReduceType::SUM && group == Group::kRepeat &&
                      src.element.type < Type::kHalf && element.type < Type::kHalf &&
                      element.bits > src.element.bits;
  if (element.type != src.element.type && !widens) {
    core.stop(Check::kUnsupportedType, [&] {
      return text("dst holds {} and src {}, but only a sum of integers may change its type",
                  name_of(element.type), name_of(src.element.type));
    });
  }
  const MaskReader mask(core, gate.mask, src.count);
  const LaneReader source(core, src);
  Value tree[kMostLanes];
  for (int lane = 0; lane < src.count; ++lane) {
    Value value = mask.is_on(lane) ? source[lane] : Value{neutral_bits(how, src.element)};
    if (widens) value.bits = encoded(element, decoded<int64_t>(src.element, value.bits));
    tree[lane] = depending(value, mask[lane]);
  }

  const int group_lanes = group == Group::kRepeat  ? src.count
                          : group == Group::kBlock ? kBlockBytes * 8 / src.element.bits
                                                   : 2;
  const int results = src.count / group_lanes;
  const Row& row = how == ReduceType::SUM   ? rows::kAdd
                   : how == ReduceType::MAX ? rows::kMax
                                            : rows::kMin;
  for (int count = src.count / 2; count >= results; count /= 2) {
    for (int i = 0; i < count; ++i) tree[i] = combined(row, element, tree[2 * i], tree[2 * i + 1]);
  }

  LaneWriter result(dst);
  if (gate.merges) result.keep(core);
  for (int i = 0; i < results; ++i) result.set(i, tree[i]);
  if (how != ReduceType::SUM && group == Group::kRepeat) {
    const auto is_result = [&](uint64_t bits) {
      return holds_for_bits(CMPMODE::EQ, element, bits, tree[0].bits) ||
             holds_for_bits(CMPMODE::NE, element, bits, bits);
    };
    uint64_t index = 0;
    for (int lane = src.count - 1; lane >= 0; --lane) {
      if (mask.is_on(lane) && is_result(source[lane].bits)) index = lane;
    }
    result.set(1, depending({index}, tree[0]));
  }
  result.finish();
}

void count_bytes(Register* mask, const Lanes& dst, const Lanes& src, int first, bool accumulates) {
  Core& core = enter_950({rows::kRegHistograms, "Reg::Histograms"});
  const MaskReader on(core, mask, src.count);
  const LaneReader source(core, src);
  uint64_t counts[UINT8_MAX + 1] = {};
  Value garbage;
  for (int lane = 0; lane < src.count; ++lane) {
    garbage = depending(garbage, on[lane]);
    if (!on.is_on(lane)) continue;
    ++counts[source[lane].bits];
    garbage = depending(garbage, source[lane]);
  }
  for (int bin = 1; accumulates && bin <= UINT8_MAX; ++bin) counts[bin] += counts[bin - 1];
  const LaneReader old(core, dst);
  fill_lanes(core, {}, dst, [&](int lane) {
    return depending(depending({old[lane].bits + counts[first + lane]}, old[lane]), garbage);
  });
}

void multiply_long(Register* mask, const Lanes& low, const Lanes& high, const Lanes& a,
                   const Lanes& b) {
  Core& core = enter_950({rows::kRegMull, "Reg::Mull"});
  const LaneReader first(core, a);
  const LaneReader second(core, b);
  Value products[kMostLanes];
  for (int lane = 0; lane < a.count; ++lane) {
    const uint64_t x = decoded<int64_t>(a.element, first[lane].bits);
    const uint64_t y = decoded<int64_t>(a.element, second[lane].bits);
    products[lane] = depending(depending({x * y}, first[lane]), second[lane]);
  }
  fill_lanes(core, {mask}, low, [&](int lane) { return products[lane]; });
  fill_lanes(core, {mask}, high,
             [&](int lane) { return depending({products[lane].bits >> 32}, products[lane]); });
}

void add_with_carry(Callee callee, bool subtracts, Register* mask, const Lanes& carry,
                    const Lanes& dst, const Lanes& a, const Lanes& b, const Lanes& carry_in) {
  Core& core = enter_950(callee);
  if (!callee.row->types.allowed.contains(dst.element.type)) {
    core.stop(Check::kUnsupportedType, [&] {
      return text("the registers hold {}, but must hold 32-bit integers",
                  name_of(dst.element.type));
    });
  }
  const LaneReader first(core, a);
  const LaneReader second(core, b);
  const MaskReader given(core, carry_in.held, dst.count);
  Value sums[kMostLanes];
  for (int lane = 0; lane < dst.count; ++lane) {
    const Value in = carry_in.held != nullptr ? given[lane] : Value{subtracts ? 1U : 0U};
    const uint64_t addend = subtracts ? second[lane].bits ^ UINT32_MAX : second[lane].bits;
    sums[lane] = depending(
        depending(depending({first[lane].bits + addend + in.bits}, in), first[lane]), second[lane]);
  }
  // The carry comes last, since it may be the mask.
  fill_lanes(core, {mask}, dst, [&](int lane) { return sums[lane]; });
  fill_lanes(core, {mask}, carry,
             [&](int lane) { return depending({sums[lane].bits >> 32}, sums[lane]); });
}

}  // namespace foothill::kernel
