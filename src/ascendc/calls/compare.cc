// Compare and Select. Lane i's bit is bit i % 8 of byte i / 8.
#include <algorithm>
#include <cstring>
#include <functional>

#include "ascendc/calls/lanes.h"
#include "ascendc/calls/short_address.h"
#include "ascendc/language/registers.h"
#include "base/arithmetic.h"

namespace AscendC::foothill_rows {

// Only the mode EQ takes int32_t.
FOOTHILL_ROW(Compare, PIPE_V, confirmed({kInt32, kHalf, kFloat}));
FOOTHILL_ROW(CompareScalar, PIPE_V, kCompare.types);
FOOTHILL_ROW(Select, PIPE_V, confirmed(kRealTypes));

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;
using AscendC::CMPMODE;
using AscendC::SELMODE;

namespace {

constexpr int64_t kSelectReserveBytes = 8192;

template <class Number, class Test>
void set_bits(const Number* a, const Number* b, int count, std::byte* bits, const Test& test) {
  uint8_t truths[kMostChunkLanes + 8];
  for (int i = 0; i < count; ++i) truths[i] = test(a[i], b[i]) ? 1 : 0;
  std::memset(truths + count, 0, 8);
  // The product gathers the low bits of eight bytes in its top byte.
  for (int i = 0; i < count; i += 8) {
    bits[i / 8] =
        static_cast<std::byte>(load_unaligned<uint64_t>(reinterpret_cast<std::byte*>(truths + i)) *
                                   0x0102'0408'1020'4080 >>
                               56);
  }
}

template <class Number>
void compare_lanes(CMPMODE mode, Element element, const std::byte* first, const std::byte* second,
                   int count, std::byte* bits) {
  Number a[kMostChunkLanes];
  Number b[kMostChunkLanes];
  decode(element, first, count, a);
  decode(element, second, count, b);
  switch (mode) {
    case CMPMODE::LT:
      return set_bits(a, b, count, bits, std::less());
    case CMPMODE::GT:
      return set_bits(b, a, count, bits, std::less());
    case CMPMODE::LE:
      return set_bits(a, b, count, bits, std::less_equal());
    case CMPMODE::GE:
      return set_bits(b, a, count, bits, std::less_equal());
    case CMPMODE::EQ:
      return set_bits(a, b, count, bits, std::equal_to());
    default:
      return set_bits(a, b, count, bits, std::not_equal_to());
  }
}

template <class Lane>
void choose(const std::byte* bits, const std::byte* a, const std::byte* b, int count,
            std::byte* to) {
  for (int i = 0; i < count; ++i) {
    const auto takes_a = static_cast<Lane>(-lane_at(bits, i, 1));
    const size_t at = i * sizeof(Lane);
    store_unaligned<Lane>(
        (load_unaligned<Lane>(a + at) & takes_a) | (load_unaligned<Lane>(b + at) & ~takes_a),
        to + at);
  }
}

void choose(Element element, const std::byte* bits, const std::byte* a, const std::byte* b,
            int count, std::byte* to) {
  if (element.bits == 32) return choose<uint32_t>(bits, a, b, count, to);
  if (element.bits == 16) return choose<uint16_t>(bits, a, b, count, to);
  for (int i = 0; i < count; ++i)
    set_lane(to, i, element.bits, lane_at(lane_at(bits, i, 1) != 0 ? a : b, i, element.bits));
}

void check_select(Core& core, const Operand& b, SELMODE mode) {
  if (b.is_scalar != (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE)) {
    core.error(Check::kBadArgument, [&] {
      return b.is_scalar ? "src1 is a scalar, so the mode must be VSEL_TENSOR_SCALAR_MODE"
                         : "src1 is a tensor, so the mode must not be VSEL_TENSOR_SCALAR_MODE";
    });
  }
  const int64_t used = core.memory.used(Space::kUb);
  const int64_t capacity = core.memory.capacity(Space::kUb);
  if (mode == SELMODE::VSEL_CMPMASK_SPR || capacity - used >= kSelectReserveBytes ||
      !core.cluster.knows_types())
    return;
  core.warn(Check::kSelectReserve, [&] {
    return text(
        "the buffers take {} of the Unified Buffer's {} bytes, but in this mode Select is thought "
        "to need {} left free",
        used, capacity, kSelectReserveBytes);
  });
}

void check_compared_type(Core& core, Element element, CMPMODE mode) {
  if (mode == CMPMODE::EQ) {
    core.require_type("the source", element);
  } else {
    core.require_type("the source, in a mode other than EQ,", element, kRealTypes, true);
  }
}

void compare_chunk(CMPMODE mode, Element element, const Shadowed& x, const Shadowed& y, int count,
                   std::byte* bits) {
  (is_real(element.type) ? compare_lanes<float> : compare_lanes<int64_t>)(mode, element, x.data,
                                                                          y.data, count, bits);
}

// Unless the bits advance, each repeat has the same ones.
void select_lanes(const Sweep& sweep, const Operand& dst, const Operand& a, const Operand& b,
                  FunctionRef<Shadowed(const Chunk&)> choices, bool advances) {
  const Element element = dst.element;
  Source first(sweep, "src0", a);
  Source second(sweep, "src1", b);
  Destination result(sweep, dst, {&first, &second});

  const auto select_chunk = [&](const Chunk& chunk) {
    const Shadowed which = choices(chunk);
    const Shadowed x = first.load(chunk);
    const Shadowed y = second.load(chunk);
    choose(element, which.data, x.data, y.data, chunk.lanes, result.data());
    // Garbage that is not chosen leaves no trace.
    for (const Shadowed* source : {&x, &y}) {
      for (int lane = 0; source->shadow != nullptr && lane < chunk.lanes; ++lane) {
        const uint64_t unknown = lane_at(source->shadow, lane, element.bits);
        if (unknown == 0 || (lane_at(which.data, lane, 1) != 0) != (source == &x)) continue;
        set_lane(result.shadow(chunk, source->origin, lane), lane, element.bits, unknown);
      }
    }
    result.inherit_garbage(chunk, which, kBit);
    result.store(chunk);
  };
  if (advances) {
    sweep.for_each_chunk(select_chunk);
  } else {
    sweep.for_each_repeat(select_chunk);
  }
}

void select_by_tensor(const Sweep& sweep, const Operand& dst, const Local& bits, const Operand& a,
                      const Operand& b, SELMODE mode) {
  check_select(sweep.core(), b, mode);
  const bool advances = mode != SELMODE::VSEL_CMPMASK_SPR;
  Source choices(sweep, sweep.packed_track("the mask", bits, kBit, Use::kRead, advances));
  select_lanes(
      sweep, dst, a, b, [&](const Chunk& chunk) { return choices.load(chunk); }, advances);
}

}  // namespace

void compare(Callee callee, const Extent& extent, const Local& bits, const Operand& a,
             const Operand& b, CMPMODE mode) {
  Core& core = enter(callee);
  const Element element = a.element;
  check_compared_type(core, element, mode);
  const Sweep sweep(core, extent, element.bits);
  if (extent.form == Extent::kCount && !sweep.is_empty() &&
      core.cluster.launch.chip->family != ChipFamily::k950 &&
      bytes_in(element, extent.mask.lanes) % kRepeatBytes != 0) {
    core.warn(Check::kCompareSize, [&] {
      return text(
          "the count is {}, or {} bytes, but must be a multiple of {}: a device is thought to "
          "leave "
          "out the last part",
          extent.mask.lanes, bytes_in(element, extent.mask.lanes), kRepeatBytes);
    });
  }
  Source first(sweep, b.is_scalar ? "src" : "src0", a);
  Source second(sweep, "src1", b);
  Destination result(sweep, sweep.packed_track("dst", bits, kBit, Use::kWrite));
  sweep.for_each_chunk([&](const Chunk& chunk) {
    const Shadowed x = first.load(chunk);
    const Shadowed y = second.load(chunk);
    compare_chunk(mode, element, x, y, chunk.lanes, result.data());
    result.inherit_garbage(chunk, x, element);
    result.inherit_garbage(chunk, y, element);
    result.store(chunk);
  });
}

void compare_to_register(Callee callee, const Extent& extent, const Operand& a, const Operand& b,
                         CMPMODE mode) {
  Core& core = enter(callee);
  check_compared_type(core, a.element, mode);
  const Sweep sweep(core, extent, a.element.bits);
  Source first(sweep, "src0", a);
  Source second(sweep, "src1", b);
  sweep.for_each_repeat([&](const Chunk& chunk) {
    const Shadowed x = first.load(chunk);
    const Shadowed y = second.load(chunk);
    CompareMask mask;
    compare_chunk(mode, a.element, x, y, chunk.lanes, mask.data);
    for (int lane = 0; lane < chunk.lanes; ++lane) {
      if (!chunk.is_on(lane)) set_lane(mask.data, lane, 1, 0);
      for (const Shadowed* source : {&x, &y}) {
        if (!chunk.is_on(lane) || source->shadow == nullptr ||
            lane_at(source->shadow, lane, a.element.bits) == 0)
          continue;
        set_lane(mask.shadow, lane, 1, 1);
        mask.origin = source->origin;
      }
    }
    core.registers.compare_mask = mask;
  });
}

void select(Callee callee, const Extent& extent, const Operand& dst, const Local& bits,
            const Operand& a, const Operand& b, SELMODE mode) {
  Core& core = enter(callee);
  core.require_type("dst", dst.element);
  const Sweep sweep(core, extent, dst.element.bits);
  if (!sweep.is_empty()) select_by_tensor(sweep, dst, bits, a, b, mode);
}

void select_with_register(Callee callee, const Extent& extent, const Operand& dst, const Operand& a,
                          const Operand& b, SELMODE mode) {
  Core& core = enter(callee);
  core.require_type("dst", dst.element);
  const Sweep sweep(core, extent, dst.element.bits);
  if (sweep.is_empty()) return;
  const CompareMask& mask =
      require_set(core, core.registers.compare_mask, "SetCmpMask, or a Compare with no dst,");
  if (mode == SELMODE::VSEL_CMPMASK_SPR)
    return select_lanes(
        sweep, dst, a, b, [&](const Chunk&) { return mask.shadowed(); }, false);
  if (mode > SELMODE::VSEL_TENSOR_TENSOR_MODE)
    core.stop(Check::kBadArgument, [] { return "the mode must be 0, 1 or 2"; });
  const bool holds_scalar = mode == SELMODE::VSEL_TENSOR_SCALAR_MODE;
  if (lane_at(mask.shadow, 0, holds_scalar ? dst.element.bits : 32) != 0)
    core.stop(Check::kBadArgument, [] { return "what SetCmpMask loaded is uninitialised"; });
  if (!holds_scalar)
    return select_by_tensor(
        sweep, dst, locate_short_address(core, load_unaligned<uint64_t>(mask.data)), a, b, mode);
  select_by_tensor(sweep, dst, b.tensor, a,
                   {.element = dst.element,
                    .is_scalar = true,
                    .scalar_bits = lane_at(mask.data, 0, dst.element.bits)},
                   mode);
}

}  // namespace foothill::kernel
