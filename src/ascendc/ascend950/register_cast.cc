// Casts between registers, where each wide lane lies over several narrow ones.
#include <cmath>

#include "ascendc/ascend950/register_access.h"
#include "ascendc/core/rounding.h"
#include "ascendc/language/ascend950/register_arithmetic.h"

namespace AscendC {
FOOTHILL_DECLARE_ROW(Cast)
}

namespace foothill::kernel {

using namespace ascendc;
using AscendC::Reg::SatMode;

namespace {

constexpr Element kOfFloat = kElementOf<float>;

uint64_t converted(Element to, Element from, uint64_t bits, RoundMode mode) {
  uint64_t result = 0;
  convert(to, from, mode, reinterpret_cast<const std::byte*>(&bits), 1,
          reinterpret_cast<std::byte*>(&result));
  return result;
}

uint64_t cast_value(Element to, Element from, uint64_t bits, const AscendC::Reg::CastTrait& trait) {
  const RoundMode mode = trait.roundMode;
  if (!is_real(to.type) && trait.satMode == SatMode::NO_SAT) {
    // Writing the lane keeps the low bits.
    return is_real(from.type) ? converted(kElementOf<int64_t>, from, bits, mode)
                              : decoded<int64_t>(from, bits);
  }
  const uint64_t result = converted(to, from, bits, mode);
  if (!is_real(to.type) || trait.satMode != SatMode::SAT) return result;
  const auto value = decoded<float>(from, bits);
  const bool has_overflowed = !std::isnan(value) && !std::isfinite(decoded<float>(to, result));
  return has_overflowed ? encoded(to, std::copysign(largest_of(to.type), value)) : result;
}

}  // namespace

void cast_lanes(Register* mask, const Lanes& dst, const Lanes& src,
                const AscendC::Reg::CastTrait& trait) {
  Core& core = enter_950({rows::kCast, "Reg::Cast"});
  core.require_type("src", src.element);
  core.require_type("dst", dst.element);
  const auto values_in = [](const Lanes& lanes) {
    return lanes.count * lane_bits(lanes) / lanes.element.bits;
  };
  const int count = std::min(values_in(dst), values_in(src));
  const int ratio = std::max(values_in(dst), values_in(src)) / count;
  const int layout = ratio == 1 ? 0 : std::max(0, static_cast<int>(trait.layoutMode));
  if (layout >= ratio) {
    core.stop(Check::kBadArgument, [&] {
      return text("the layout is {}, but between {} and {} it must be below {}", layout,
                  name_of(src.element.type), name_of(dst.element.type), ratio);
    });
  }
  const auto place_in = [&](const Lanes& lanes, int i) {
    if (values_in(lanes) == count) return i;
    // 4-bit values go two at a time.
    return lanes.element.bits == 4 ? (i / 2 * ratio + layout) * 2 + i % 2 : i * ratio + layout;
  };

  // A lane of the source is on if the bit for its first byte is.
  const MaskReader on(core, mask, src.count);
  const LaneReader source(core, src, src.element.bits);
  const bool merges = trait.mrgMode == MaskMergeMode::MERGING;
  const LaneReader old(core, merges ? dst : Lanes{}, dst.element.bits);
  LaneWriter result(dst, dst.element.bits);
  if (merges) result.keep(core);
  for (int i = 0; i < count; ++i) {
    const int from = place_in(src, i);
    const int to = place_in(dst, i);
    const Value is_on = on[from * src.count / values_in(src)];
    Value value = is_on.bits != 0 ? source[from] : old[to];
    if (is_on.bits != 0) value.bits = cast_value(dst.element, src.element, value.bits, trait);
    result.set(to, depending(value, is_on));
  }
  result.finish();
}

void truncate_lanes(const Gate& gate, const Lanes& dst, const Lanes& src, RoundMode mode) {
  Core& core = enter_950({rows::kCast, "Reg::Truncate"});
  if (!is_real(src.element.type) || src.element.bits < 16) {
    core.stop(Check::kUnsupportedType, [&] {
      return text("the registers hold {}, but must hold half, bfloat16_t or float",
                  name_of(src.element.type));
    });
  }
  const LaneReader source(core, src);
  fill_lanes(core, gate, dst, [&](int lane) {
    const uint64_t wide = encoded(kOfFloat, decoded<float>(src.element, source[lane].bits));
    const auto whole = decoded<float>(kOfFloat, converted(kOfFloat, kOfFloat, wide, mode));
    return depending({encoded(dst.element, whole)}, source[lane]);
  });
}

}  // namespace foothill::kernel
