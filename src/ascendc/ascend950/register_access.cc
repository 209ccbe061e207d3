#include "ascendc/ascend950/register_access.h"

#include <algorithm>

namespace foothill::ascendc {

const Register& settled(Core& core, Register& held) {
  if (!held.is_set) {
    fill_with_garbage(held.data, sizeof(held.data));
    std::ranges::fill(held.shadow, kUndefined);
    held.origin = core.origin_here("a register that nothing had written, used at");
    held.is_set = true;
  }
  return held;
}

LaneReader::LaneReader(Core& core, const Lanes& lanes, int bits) : bits_(bits) {
  if (lanes.held != nullptr) {
    held_ = &settled(core, *lanes.held);
  } else if (lanes.element.bits > 0) {
    scalar_ = core.scalar(lanes.element, lanes.scalar_bits);
  }
}

LaneWriter::LaneWriter(const Lanes& dst, int bits)
    : dst_(dst.held), bits_(bits), result_{{}, {}, 0, true} {}

void fill_lanes(Core& core, const Gate& gate, const Lanes& dst, FunctionRef<Value(int)> value_of) {
  const MaskReader mask(core, gate.mask, dst.count);
  const LaneReader old(core, gate.merges ? dst : Lanes{});
  LaneWriter result(dst);
  for (int lane = 0; lane < dst.count; ++lane) {
    const Value on = mask[lane];
    result.set(lane, depending(on.bits != 0 ? value_of(lane) : old[lane], on));
  }
  result.finish();
}

Value combined(const Row& row, Element element, const Value& a, const Value& b) {
  const auto with = [&]<class Number>(Formula::Loop<Number> loop) {
    const auto x = decoded<Number>(element, a.bits);
    const auto y = decoded<Number>(element, b.bits);
    Number result{};
    loop(&x, &y, &y, &result, 1);
    return encoded(element, result);
  };
  const uint64_t bits =
      is_real(element.type) ? with(row.formula.on_reals) : with(row.formula.for_integers(element));
  return depending(depending({bits}, a), b);
}

}  // namespace foothill::ascendc
