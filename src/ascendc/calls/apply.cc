// Runs a row's formula on each lane.
#include <cmath>
#include <cstring>

#include "ascendc/calls/lanes.h"
#include "base/arithmetic.h"

namespace foothill::kernel {

using namespace ascendc;

namespace {

const char* name_of_first(const Operand& second) {
  return is_given(second) && !second.is_scalar ? "src0" : "src";
}

// An operand that is not given touches no memory.
Operand or_zero(const Operand& operand) {
  return is_given(operand) ? operand : Operand{.element = {Type::kInt8, 8}, .is_scalar = true};
}

// Zeros and infinities are exact on a device too, and garbage gives NaN.
void check_approximation(Core& core, const Chunk& chunk, const float* results) {
  const float error = core.row->formula.device_error;
  for (int lane = 0; error > 0 && lane < chunk.lanes; ++lane) {
    if (!chunk.is_on(lane) || results[lane] == 0 || !std::isfinite(results[lane])) continue;
    return core.warn(Check::kApproximation, [&] {
      return text(
          "a device is thought to approximate this, with a relative error of up to {}, but "
          "Foothill's result is exact"
          "\nunless the kernel refines it or can bear that error, divide with Div",
          error);
    });
  }
}

template <class Number>
void map_lanes(Core& core, Formula::Loop<Number> loop, const Extent& extent, const Operand& dst,
               const Operand& first, const Operand& second, const Operand& third) {
  const Sweep sweep(core, extent, std::max(dst.element.bits, first.element.bits));
  Source a(sweep, name_of_first(second), first);
  Source b(sweep, "src1", or_zero(second));
  Source c(sweep, "src2", or_zero(third));
  if (core.row->formula.reads_dst) sweep.track("dst", dst, Use::kRead);
  Destination result(sweep, dst, {&a, &b, &c});
  Source old(sweep, result.track());

  Number values[4][kMostChunkLanes];
  sweep.for_each_chunk([&](const Chunk& chunk) {
    const auto take = [&](Source& source, Number* to) {
      const Shadowed bytes = source.load(chunk);
      decode(source.element(), bytes.data, chunk.lanes, to);
      result.inherit_garbage(chunk, bytes, source.element());
    };
    take(a, values[0]);
    if (is_given(second)) take(b, values[1]);
    if (is_given(third)) take(c, values[2]);
    if (core.row->formula.reads_dst) take(old, values[2]);
    loop(values[0], values[1], values[2], values[3], chunk.lanes);
    if constexpr (std::is_same_v<Number, float>) check_approximation(core, chunk, values[3]);
    encode(dst.element, values[3], chunk.lanes, result.data());
    result.store(chunk);
  });
}

// A chunk's bits, with each bit of garbage taken as 0 and as 1.
struct BitBounds {
  BitBounds(const Shadowed& source, int64_t bytes) {
    const int64_t count = ceil_div<int64_t>(bytes, 8);
    as_found[count - 1] = bounds[1][count - 1] = 0;
    std::memcpy(as_found, source.data, bytes);
    if (source.shadow != nullptr) std::memcpy(bounds[1], source.shadow, bytes);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t unknown = source.shadow != nullptr ? bounds[1][i] : 0;
      bounds[0][i] = as_found[i] & ~unknown;
      bounds[1][i] = as_found[i] | unknown;
    }
  }

  int64_t as_found[kMostChunkLanes];
  int64_t bounds[2][kMostChunkLanes];
};

// Authors give a count of bytes for masks, which runs twice as far. Results are right as long as
// nothing in use lies there, so the part beyond dst's buffer is a warning, and is left out.
Extent held_to_buffer(Core& core, const Extent& extent, const Operand& dst) {
  const Buffer* buffer = core.memory.buffer_of(dst.tensor);
  if (extent.form != Extent::kCount || dst.element.bits != 8 || buffer == nullptr || core.is_cube())
    return extent;
  const int64_t count = extent.mask.lanes;
  const int64_t room = buffer->begin + buffer->bytes - dst.tensor.address;
  if (count > room || 2 * count <= room) return extent;
  core.warn(Check::kUbBounds, [&] {
    return text(
        "the count is {}, and is thought to count 16-bit lanes, which would take {} bytes of dst's "
        "{}{}",
        count, 2 * count, room, core.memory.note_on("dst", dst.tensor));
  });
  return counted(room / 2);
}

}  // namespace

void apply(Callee callee, const Extent& extent, const Operand& dst, const Operand& a,
           const Operand& b, const Operand& c) {
  Core& core = enter(callee);
  core.require_type("dst", dst.element);
  if (a.element.type != dst.element.type)
    core.require_type("the source", a.element, {Type::kHalf}, true);
  const Formula& formula = core.row->formula;
  if (is_real(dst.element.type) && formula.on_reals == nullptr) {
    core.stop(Check::kUnsupportedType, [] { return "dst must have an integer type"; });
  } else if (dst.element.type == Type::kHalf && formula.on_halves != nullptr) {
    map_lanes(core, formula.on_halves, extent, dst, a, b, c);
  } else if (is_real(dst.element.type) || formula.on_integers == nullptr) {
    map_lanes(core, formula.on_reals, extent, dst, a, b, c);
  } else if (formula.has_absorbing_zero && b.is_scalar && b.scalar_bits == 0) {
    const Source unused(Sweep(core, extent, a.element.bits), "src", a);
    map_lanes(core, formula.on_integers, extent, dst, b, b, c);
  } else {
    map_lanes(core, formula.for_integers(dst.element), extent, dst, a, b, c);
  }
}

void apply_logic(Callee callee, const Extent& extent, const Operand& dst, const Operand& a,
                 const Operand& b) {
  Core& core = enter(callee);
  core.require_type("dst", dst.element);
  // The chips whose types are known run 16-bit lanes, whatever the type.
  const Element element = core.cluster.knows_types() ? Element{Type::kUint16, 16} : dst.element;
  const auto retyped = [&](Operand operand) {
    operand.element = element;
    return operand;
  };
  const Sweep sweep(core, core.cluster.knows_types() ? held_to_buffer(core, extent, dst) : extent,
                    element.bits);
  Source first(sweep, name_of_first(b), retyped(a));
  Source second(sweep, "src1", retyped(or_zero(b)));
  Destination result(sweep, retyped(dst), {&first, &second});

  const Formula::Loop<int64_t> loop = core.row->formula.on_integers;
  sweep.for_each_chunk([&](const Chunk& chunk) {
    const int64_t bytes = bytes_in(element, chunk.lanes);
    const auto count = static_cast<int>(ceil_div<int64_t>(bytes, 8));
    const Shadowed x = first.load(chunk);
    const Shadowed y = second.load(chunk);
    const BitBounds p(x, bytes);
    const BitBounds q(y, bytes);
    int64_t words[kMostChunkLanes];
    loop(p.as_found, q.as_found, nullptr, words, count);
    std::memcpy(result.data(), words, bytes);
    if (x.shadow != nullptr || y.shadow != nullptr) {
      // A bit is garbage if other garbage would have changed it. So a known 0 decides And.
      std::byte* shadow = result.shadow(
          chunk, x.defined_bytes(bytes) <= y.defined_bytes(bytes) ? x.origin : y.origin);
      for (int corner = 0; corner < 4; ++corner) {
        loop(p.bounds[corner / 2], q.bounds[corner % 2], nullptr, words, count);
        for (int64_t i = 0; i < bytes; ++i)
          shadow[i] |= result.data()[i] ^ reinterpret_cast<const std::byte*>(words)[i];
      }
    }
    result.store(chunk);
  });
}

}  // namespace foothill::kernel
