// Vector calls that fill, move and pick elements. Each moves the shadow with the value.
#include <algorithm>
#include <cstring>

#include "ascendc/calls/lanes.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(Duplicate, PIPE_V, unconfirmed(kTwoAndFourByteTypes));
FOOTHILL_ROW(Copy, PIPE_V, unconfirmed(kTwoAndFourByteTypes));
FOOTHILL_ROW(CreateVecIndex, PIPE_V, unconfirmed({kInt16, kInt32, kHalf, kFloat}, {kBfloat16}));
FOOTHILL_ROW(ArithProgression, PIPE_V, kCreateVecIndex.types);
FOOTHILL_ROW(Gather, PIPE_V, confirmed(kTwoAndFourByteTypes));
FOOTHILL_ROW(GatherMask, PIPE_V, unconfirmed(kTwoAndFourByteTypes));
FOOTHILL_ROW(Brcb, PIPE_V, unconfirmed(kTwoAndFourByteTypes));
FOOTHILL_ROW(BroadCast, PIPE_V, kAnyType);

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;

namespace {

constexpr Element kOffset = {Type::kUint32, 32};
constexpr int64_t kMostCompactedRepeats = 65535;
constexpr int kBlocksInRepeat = kRepeatBytes / kBlockBytes;

// A fixed pattern keeps each lane whose number leaves this remainder.
struct FixedPattern {
  int period;
  int remainder;
};
constexpr FixedPattern kFixedPatterns[] = {{2, 0}, {2, 1}, {4, 0}, {4, 1}, {4, 2}, {4, 3}, {1, 0}};

// Returns the address of the element that a lane of Gather names.
int64_t gathered_address(Core& core, const Local& src, int64_t offset, int64_t size, int64_t lane) {
  const Buffer* buffer = core.memory.buffer_of(src);
  const int64_t room = buffer != nullptr ? buffer->begin + buffer->bytes - src.address : src.bytes;
  if (offset > room - size) {
    core.error(Check::kUbBounds, [&] {
      return text("base and the offset of element {} come to byte {}, but src has {} bytes{}", lane,
                  offset, room, core.memory.note_on("src", src));
    });
  }
  if (offset % size != 0) {
    core.error(Check::kUbAlignment, [&] {
      return text(
          "base and the offset of element {} come to {}, but they count bytes and must come to a "
          "multiple of {}",
          lane, offset, size);
    });
  }
  return core.memory.access("src", src, offset, size, core.pipe(), Use::kRead);
}

}  // namespace

void move_lanes(Callee callee, const Extent& extent, const Operand& dst, const Operand& src) {
  Core& core = enter(callee);
  core.require_type("dst", dst.element);
  const Sweep sweep(core, extent, dst.element.bits);
  Source source(sweep, "src", src);
  Destination result(sweep, dst, {&source});
  sweep.for_each_chunk([&](const Chunk& chunk) {
    const Shadowed from = source.load(chunk);
    const int64_t bytes = bytes_in(dst.element, chunk.lanes);
    std::memcpy(result.data(), from.data, bytes);
    if (from.shadow != nullptr) std::memcpy(result.shadow(chunk, from.origin), from.shadow, bytes);
    result.store(chunk);
  });
}

void progression(Callee callee, const Extent& extent, const Operand& dst, uint64_t first,
                 uint64_t step) {
  Core& core = enter(callee);
  const Element element = dst.element;
  core.require_type("dst", element);
  const Sweep sweep(core, extent, element.bits);
  Destination result(sweep, dst, {});
  sweep.for_each_chunk([&](const Chunk& chunk) {
    for (int lane = 0; lane < chunk.lanes; ++lane) {
      const int64_t i = chunk.repeat * sweep.lanes_per_repeat() + lane;
      const auto real = [&] {
        return decoded<float>(element, first) +
               static_cast<double>(i) * decoded<float>(element, step);
      };
      set_lane(
          result.data(), lane, element.bits,
          is_real(element.type) ? encoded(element, static_cast<float>(real())) : first + i * step);
    }
    result.store(chunk);
  });
}

void gather(const Extent& extent, const Operand& dst, const Local& src, const Local& offsets,
            int64_t base) {
  Core& core = enter(rows::kGather);
  core.require_type("dst", dst.element);
  core.require_size("base", base);
  const Sweep sweep(core, extent, dst.element.bits);
  if (sweep.is_empty()) return;
  vector_access(core, "src", src, 0, Use::kRead);
  Source places(sweep, sweep.packed_track("offsets", offsets, kOffset, Use::kRead));
  Destination result(sweep, dst, {});
  const int64_t size = bytes_in(dst.element, 1);
  sweep.for_each_chunk([&](const Chunk& chunk) {
    const Shadowed place = places.load(chunk);
    for (int lane = 0; lane < chunk.lanes; ++lane) {
      if (!chunk.is_on(lane)) continue;
      if (place.shadow != nullptr && lane_at(place.shadow, lane, kOffset.bits) != 0) {
        core.stop(Check::kUbBounds, [&] {
          return text("the offset of element {} is uninitialised{}",
                      chunk.repeat * sweep.lanes_per_repeat() + lane,
                      core.memory.note_on("offsets", offsets));
        });
      }
      const auto offset = static_cast<int64_t>(base + lane_at(place.data, lane, kOffset.bits));
      const int64_t address =
          gathered_address(core, src, offset, size, chunk.repeat * sweep.lanes_per_repeat() + lane);
      if (extent.form == Extent::kCount && src.address != dst.tensor.address) {
        core.forbid_overlap(extent.mask.lanes * size, "an element of src", size,
                            address - dst.tensor.address);
      }
      const Value value = core.memory.value_at(address, size);
      set_lane(result.data(), lane, dst.element.bits, value.bits);
      if (value.is_garbage)
        set_lane(result.shadow(chunk, value.origin), lane, dst.element.bits, ~uint64_t{0});
    }
    result.store(chunk);
  });
}

uint64_t compact(const Local& dst, const Operand& src, const Compaction& compaction) {
  Core& core = enter(rows::kGatherMask);
  const Operand& pattern = compaction.pattern;
  core.require_type("src", src.element);
  core.require_size("mask", compaction.lanes);
  check_repeat(core, compaction.repeat, kMostCompactedRepeats);
  check_strides(core, "src", src);
  check_strides(core, "the pattern", pattern);
  if (pattern.is_scalar && pattern.scalar_bits - 1 >= std::size(kFixedPatterns)) {
    core.stop(Check::kBadArgument, [&] {
      return text("the pattern is {}, but must be from 1 to {}",
                  static_cast<int64_t>(pattern.scalar_bits), std::size(kFixedPatterns));
    });
  }
  if (!compaction.counts && compaction.lanes != 0) {
    core.warn(Check::kBadArgument, [&] {
      return text("mask is {}, but without reduceMode whole repeats are taken and it must be 0",
                  compaction.lanes);
    });
  }
  const int64_t lanes = compaction.counts ? compaction.lanes : lanes_in_repeat(src.element.bits);
  core.registers.kept = 0;
  if (core.skips_vector_work() || lanes == 0) return 0;
  vector_access(core, "src", src.tensor, 0, Use::kRead);
  vector_access(core, "dst", dst, 0, Use::kWrite);
  if (!pattern.is_scalar) vector_access(core, "the pattern", pattern.tensor, 0, Use::kRead);

  LocalMemory& memory = core.memory;
  const int64_t size = bytes_in(src.element, 1);
  const Track track = {src.element, 0, src.block_stride, src.repeat_stride * kBlockBytes};
  int64_t kept = 0;
  for (int64_t repeat = 0; repeat < compaction.repeat; ++repeat) {
    const int64_t bits = pattern.is_scalar
                             ? 0
                             : memory.access("the pattern", pattern.tensor,
                                             repeat * pattern.repeat_stride * kBlockBytes,
                                             bytes_in(kBit, lanes), core.pipe(), Use::kRead);
    for (int64_t lane = 0; lane < lanes; ++lane) {
      const FixedPattern fixed = kFixedPatterns[pattern.is_scalar ? pattern.scalar_bits - 1 : 0];
      if (pattern.is_scalar ? lane % fixed.period != fixed.remainder
                            : lane_at(memory.data(bits), lane, 1) == 0)
        continue;
      Value value =
          memory.value_at(memory.access_source("src", src.tensor, track.address_of(repeat, lane),
                                               size, core.pipe()),
                          size);
      if (!pattern.is_scalar && lane_at(memory.shadow(bits), lane, 1) != 0)
        value = {value.bits, true, memory.read(bits + lane / 8, 1).origin};
      memory.set_value(memory.access("dst", dst, kept++ * size, size, core.pipe(), Use::kWrite),
                       size, value);
    }
  }
  core.registers.kept = kept;
  if (!pattern.is_scalar) core.cluster.outputs.note_index();
  return kept;
}

void spread_to_blocks(Callee callee, const Operand& dst, const Local& src, int64_t repeat) {
  Core& core = enter(callee);
  core.require_type("dst", dst.element);
  check_repeat(core, repeat);
  check_strides(core, "dst", dst);
  if (core.skips_vector_work() || repeat == 0) return;
  const int64_t size = bytes_in(dst.element, 1);
  const int64_t from = vector_access(core, "src", src, repeat * kBlocksInRepeat * size, Use::kRead);
  vector_access(core, "dst", dst.tensor, 0, Use::kWrite);
  for (int64_t r = 0; r < repeat; ++r) {
    Value values[kBlocksInRepeat];
    for (int i = 0; i < kBlocksInRepeat; ++i)
      values[i] = core.memory.value_at(from + (r * kBlocksInRepeat + i) * size, size);
    for (int i = 0; i < kBlocksInRepeat; ++i) {
      const int64_t block = core.memory.access(
          "dst", dst.tensor, (r * dst.repeat_stride + i * dst.block_stride) * kBlockBytes,
          kBlockBytes, core.pipe(), Use::kWrite);
      for (int64_t at = 0; at < kBlockBytes; at += size)
        core.memory.set_value(block + at, size, values[i]);
    }
  }
}

void broadcast(const Operand& dst, const Local& src, const int64_t (&to)[2],
               const int64_t (&from)[2], int axis) {
  Core& core = enter(rows::kBroadCast);
  core.require_type("dst", dst.element);
  if (from[1 - axis] != to[1 - axis] || (from[axis] != 1 && from[axis] != to[axis]) ||
      std::min(to[0], to[1]) < 0 || std::max(to[0], to[1]) > kSpaceBytes) {
    core.stop(Check::kBadArgument, [&] {
      return text("a shape of {} cannot be broadcast to {} along that axis", list_text(from),
                  list_text(to));
    });
  }
  if (core.skips_vector_work() || to[0] * to[1] == 0) return;
  const int64_t size = bytes_in(dst.element, 1);
  const int64_t source = vector_access(core, "src", src, from[0] * from[1] * size, Use::kRead);
  const int64_t result = vector_access(core, "dst", dst.tensor, to[0] * to[1] * size, Use::kWrite);
  // Backward, so that it works in place.
  for (int64_t i = to[0] * to[1]; i-- > 0;) {
    const int64_t place = i / to[1] % from[0] * from[1] + i % to[1] % from[1];
    core.memory.set_value(result + i * size, size,
                          core.memory.value_at(source + place * size, size));
  }
}

}  // namespace foothill::kernel
