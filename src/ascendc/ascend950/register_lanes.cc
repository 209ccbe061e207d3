// Calls that fill registers and masks, or move their lanes about.
#include "ascendc/language/ascend950/register_lanes.h"

#include "ascendc/ascend950/register_access.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(RegMove, PIPE_V, kAnyType);
FOOTHILL_ROW(RegMask, PIPE_V, kAnyType);

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;
using AscendC::Reg::MaskPattern;

namespace {

void make_mask(Core& core, const Lanes& mask, FunctionRef<bool(int)> is_on) {
  fill_lanes(core, {}, mask, [&](int lane) { return Value{is_on(lane) ? 1U : 0U}; });
}

}  // namespace

void create_mask(const Lanes& mask, MaskPattern pattern) {
  make_mask(enter_950({rows::kRegMask, "Reg::CreateMask"}), mask, [&](int lane) {
    switch (pattern) {
      case MaskPattern::ALL:
        return true;
      case MaskPattern::M3:
        return lane % 3 == 0;
      case MaskPattern::M4:
        return lane % 4 == 0;
      case MaskPattern::H:
        return lane < mask.count / 2;
      case MaskPattern::Q:
        return lane < mask.count / 4;
      default:
        return lane < static_cast<int>(pattern);
    }
  });
}

void enable_first_lanes(const Lanes& mask, uint32_t& remaining) {
  Core& core = enter_950({rows::kRegMask, "Reg::UpdateMask"});
  VectorFunctions& state = vector_functions_of(core);
  if (state.depth > 0) state.counts_before.emplace(&remaining, remaining);
  const auto count = static_cast<int>(std::min<uint32_t>(remaining, mask.count));
  make_mask(core, mask, [&](int lane) { return lane < count; });
  remaining -= count;
}

void take_cores_mask(const Lanes& mask) {
  Core& core = enter_950({rows::kRegMask, "Reg::MoveMask"});
  make_mask(core, mask,
            [&](int lane) { return (core.vector.mask[lane / 64] >> (lane % 64) & 1) != 0; });
}

void mask_from_bits(const Lanes& mask, Register* bits, int part) {
  Core& core = enter_950({rows::kRegMask, "Reg::MaskGenWithRegTensor"});
  const LaneReader source(core, {bits}, 1);
  fill_lanes(core, {}, mask, [&](int lane) { return source[part * mask.count + lane]; });
}

void copy_lanes(Callee callee, const Gate& gate, const Lanes& dst, const Lanes& src, int only) {
  Core& core = enter_950(callee);
  const LaneReader source(core, src);
  fill_lanes(core, gate, dst, [&](int lane) { return source[only >= 0 ? only : lane]; });
}

void select_lanes(Callee callee, Register* mask, const Lanes& dst, const Lanes& a, const Lanes& b) {
  Core& core = enter_950(callee);
  const MaskReader on(core, mask, dst.count);
  const LaneReader first(core, a);
  const LaneReader second(core, b);
  fill_lanes(core, {}, dst, [&](int lane) {
    return depending(on.is_on(lane) ? first[lane] : second[lane], on[lane]);
  });
}

void count_lanes(const Lanes& dst, const Lanes& first, bool falls) {
  Core& core = enter_950({rows::kRegMove, "Reg::Arange"});
  const Element element = dst.element;
  const Value start = LaneReader(core, first)[0];
  fill_lanes(core, {}, dst, [&](int lane) {
    const int step = falls ? -lane : lane;
    return depending(
        {is_real(element.type) ? encoded(element, decoded<float>(element, start.bits) + step)
                               : start.bits + step},
        start);
  });
}

void interleave_lanes(Callee callee, bool undoes, const Lanes& dst0, const Lanes& dst1,
                      const Lanes& src0, const Lanes& src1) {
  Core& core = enter_950(callee);
  const int count = dst0.count;
  const LaneReader sources[] = {{core, src0}, {core, src1}};
  LaneWriter results[] = {LaneWriter(dst0), LaneWriter(dst1)};
  for (int i = 0; i < 2 * count; ++i) {
    if (undoes) {
      results[i % 2].set(i / 2, sources[i / count][i % count]);
    } else {
      results[i / count].set(i % count, sources[i % 2][i / 2]);
    }
  }
  for (const LaneWriter& result : results) result.finish();
}

void resize_lanes(Callee callee, const Lanes& dst, const Lanes& src, HighLowPart part) {
  Core& core = enter_950(callee);
  const int count = std::min(dst.count, src.count);
  const auto start_in = [&](const Lanes& lanes) {
    return part == HighLowPart::HIGHEST ? lanes.count - count : 0;
  };
  const LaneReader source(core, src);
  LaneWriter result(dst);
  for (int i = 0; i < count; ++i) {
    Value value = source[start_in(src) + i];
    value.bits = decoded<int64_t>(src.element, value.bits);
    result.set(start_in(dst) + i, value);
  }
  result.finish();
}

void permute_lanes(const Lanes& dst, const Lanes& src, const Lanes& indices) {
  Core& core = enter_950({rows::kRegMove, "Reg::Gather"});
  const LaneReader source(core, src);
  const LaneReader index(core, indices);
  fill_lanes(core, {}, dst, [&](int lane) {
    return depending(source[index[lane].bits % src.count], index[lane]);
  });
}

void squeeze_lanes(Callee callee, Register* mask, const Lanes& dst, const Lanes& src,
                   bool is_for_store) {
  Core& core = enter_950(callee);
  const MaskReader on(core, mask, src.count);
  const LaneReader source(core, src);
  LaneWriter result(dst);
  Value kept;  // Its count, which is garbage after a lane that may be on or off.
  for (int lane = 0; lane < src.count; ++lane) {
    kept = depending(kept, on[lane]);
    if (on.is_on(lane)) result.set(kept.bits++, depending(source[lane], kept));
  }
  result.finish();
  if (is_for_store) vector_functions_of(core).squeezed_next = kept.bits * lane_bits(src) / 8;
}

void count_earlier_lanes(Callee callee, Register* mask, const Lanes& dst) {
  Core& core = enter_950(callee);
  const MaskReader on(core, mask, dst.count);
  LaneWriter result(dst);
  Value total;
  for (int lane = 0; lane < dst.count; ++lane) {
    result.set(lane, total);
    total.bits += on[lane].bits;
    total = depending(total, on[lane]);
  }
  result.finish();
}

int64_t squeezed_bytes() { return vector_functions_of(enter("GetSpr")).squeezed_total; }

void clear_squeezed_bytes() { vector_functions_of(enter("ClearSpr")).squeezed_total = 0; }

}  // namespace foothill::kernel
