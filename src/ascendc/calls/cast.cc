// Cast: which pairs and modes the chip has. core/rounding.h does the arithmetic.
#include <algorithm>

#include "ascendc/calls/lanes.h"
#include "ascendc/core/rounding.h"

namespace AscendC::foothill_rows {

// kConversions has its types.
FOOTHILL_ROW(Cast, PIPE_V, kAnyType);

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;

namespace {

using enum RoundMode;
using enum Type;
using Modes = EnumSet<RoundMode>;

constexpr Modes kExact = {CAST_NONE};
constexpr Modes kFive = {CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC};
constexpr Modes kSix = {CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC};
constexpr Modes kAll = {CAST_NONE,  CAST_RINT,  CAST_FLOOR, CAST_CEIL,
                        CAST_ROUND, CAST_TRUNC, CAST_ODD};

struct Conversion {
  TypeSet from;
  TypeSet to;
  Modes modes;
};

constexpr Conversion kConversions[] = {
    {{kFloat}, {kHalf}, kAll},
    {{kFloat}, {kBfloat16, kInt16, kInt32, kInt64, kFloat}, kFive},
    {{kHalf, kBfloat16, kInt16}, {kFloat}, kExact},
    {{kHalf}, {kInt4, kInt8, kUint8}, kSix},
    {{kHalf}, {kInt16, kInt32}, kFive},
    {{kBfloat16}, {kInt32}, kFive},
    {{kInt4, kInt8, kUint8}, {kHalf}, kExact},
    {{kInt16}, {kHalf}, kSix},
    {{kInt32}, {kFloat}, kSix},
    {{kInt32}, {kInt16, kInt64}, kExact},
    {{kInt32}, {kHalf}, kAll},  // It scales, and has one way to round.
    {{kInt64}, {kFloat}, kFive},
    {{kInt64}, {kInt32}, kExact},
};

std::string name_of_mode(RoundMode mode) {
  constexpr const char* kNames[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
  return kAll.contains(mode) ? text("CAST_{}", kNames[static_cast<int>(mode)])
                             : text("{}", static_cast<int>(mode));
}

void check_conversion(Core& core, Element to, Element from, RoundMode mode) {
  // These find types that are no numbers, and bfloat16_t on a chip without it.
  core.require_type("src", from, {from.type}, true);
  core.require_type("dst", to, {to.type}, true);
  if (!core.cluster.knows_types()) return;

  const char* chip = core.cluster.launch.chip->name;
  const auto* conversion = std::ranges::find_if(kConversions, [&](const Conversion& row) {
    return row.from.contains(from.type) && row.to.contains(to.type);
  });
  if (conversion == std::end(kConversions)) {
    return core.error(Check::kUnsupportedType, [&] {
      TypeSet targets;
      for (const Conversion& row : kConversions) {
        for (const Type type : row.to.members()) {
          if (row.from.contains(from.type)) targets.insert(type);
        }
      }
      return text("{} has no cast from {} to {}{}", chip, name_of(from.type), name_of(to.type),
                  targets.empty()
                      ? ""
                      : text("\nfrom {} it casts to {}", name_of(from.type), names_of(targets)));
    });
  }
  if (conversion->modes.contains(mode)) return;
  // That CAST_NONE is refused where the list omits it is not confirmed.
  core.cluster.report(mode == CAST_NONE ? Severity::kWarning : Severity::kError,
                      Check::kUnsupportedType, core.number, core.call, [&] {
                        std::vector<std::string> modes;
                        for (const RoundMode other : conversion->modes.members())
                          modes.push_back(name_of_mode(other));
                        return text("the mode is {}, but from {} to {} on {} it must be {}",
                                    name_of_mode(mode), name_of(from.type), name_of(to.type), chip,
                                    join(modes, " or "));
                      });
}

// Null if the cast does not scale.
std::optional<float> scale_for(Core& core, Element to, Element from) {
  if (from.type != kInt32 || to.type != kHalf) return std::nullopt;
  if (!core.vector.dequantisation_scale && core.cluster.knows_types()) {
    core.error(Check::kUnsupportedType,
               [] { return "a cast from int32_t to half needs SetDeqScale before it"; });
  }
  return core.vector.dequantisation_scale;
}

}  // namespace

void cast(Callee callee, const Extent& extent, const Operand& dst, const Operand& src,
          RoundMode mode) {
  cast_lanes(enter(callee), extent, dst, src, mode);
}

uint64_t cast_scalar(Element to, Element from, uint64_t bits, RoundMode mode) {
  check_conversion(enter("ScalarCast"), to, from, mode);
  uint64_t result = 0;
  convert(to, from, mode, reinterpret_cast<const std::byte*>(&bits), 1,
          reinterpret_cast<std::byte*>(&result));
  return result;
}

void set_dequantisation_scale(float scale) {
  enter("SetDeqScale").vector.dequantisation_scale = scale;
}

}  // namespace foothill::kernel

void foothill::ascendc::cast_lanes(Core& core, const Extent& extent, const Operand& dst,
                                   const Operand& src, kernel::RoundMode mode) {
  using namespace kernel;
  check_conversion(core, dst.element, src.element, mode);
  const std::optional<float> scale = scale_for(core, dst.element, src.element);
  const Sweep sweep(core, extent, std::max(dst.element.bits, src.element.bits));
  Source source(sweep, "src", src);
  Destination result(sweep, dst, {&source});
  sweep.for_each_chunk([&](const Chunk& chunk) {
    const Shadowed from = source.load(chunk);
    if (scale) {
      for (int lane = 0; lane < chunk.lanes; ++lane) {
        const double exact = static_cast<int32_t>(lane_at(from.data, lane, 32)) * double{*scale};
        set_lane(result.data(), lane, 16, float_to_half(to_float_keeping_ties(exact)));
      }
    } else {
      convert(dst.element, src.element, mode, from.data, chunk.lanes, result.data());
    }
    result.inherit_garbage(chunk, from, src.element);
    result.store(chunk);
  });
}

void foothill::ascendc::narrow(Element to_type, const float* from, int64_t count, std::byte* to) {
  if (is_real(to_type.type)) return encode(to_type, from, count, to);
  convert(to_type, {Type::kFloat, 32}, RoundMode::CAST_RINT,
          reinterpret_cast<const std::byte*>(from), count, to);
}
