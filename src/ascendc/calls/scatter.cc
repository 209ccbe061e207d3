// Scatter and Gatherb. Each moves the shadow with the value.
#include "ascendc/language/scatter.h"

#include <cstring>

#include "ascendc/calls/lanes.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(Scatter, PIPE_V, unconfirmed(kTwoAndFourByteTypes));
FOOTHILL_ROW(Gatherb, PIPE_V, unconfirmed(kTwoAndFourByteTypes));

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;

namespace {

constexpr int64_t kOffsetBytes = sizeof(uint32_t);

// Returns the address of the `size` bytes of `tensor` that offset number `place` names.
// `table` is where the offsets are read from.
int64_t follow_offset(Core& core, const Local& offsets, int64_t table, int64_t place, int64_t base,
                      const char* name, const Local& tensor, int64_t size, Use use) {
  const Value offset = core.memory.value_at(table + place * kOffsetBytes, kOffsetBytes);
  if (offset.is_garbage) {
    core.stop(Check::kUbBounds, [&] {
      return text("offset {} is uninitialised{}", place, core.memory.note_on("offsets", offsets));
    });
  }
  const int64_t byte = base + static_cast<int64_t>(offset.bits);
  if (byte % size != 0) {
    core.error(Check::kUbAlignment, [&] {
      return text("offset {} names byte {} of {}, but must name a multiple of {}", place, byte,
                  name, size);
    });
  }
  return core.memory.access(name, tensor, byte, size, core.pipe(), use);
}

}  // namespace

void scatter(const Extent& extent, const Local& dst, const Operand& src, const Local& offsets,
             int64_t base) {
  Core& core = enter(rows::kScatter);
  core.require_type("src", src.element);
  core.require_size("base", base);
  const Sweep sweep(core, extent, src.element.bits);
  if (sweep.is_empty()) return;
  if (const Chip& chip = *core.cluster.launch.chip;
      chip.family == ChipFamily::kA2 || chip.family == ChipFamily::kA3)
    core.warn(Check::kUnsupportedType,
              [&] { return text("{} is thought not to have this call", chip.name); });
  const Track from = sweep.track("src", src, Use::kRead);
  const int64_t table =
      sweep.packed_track("offsets", offsets, {Type::kUint32, 32}, Use::kRead).address;
  vector_access(core, "dst", dst, 0, Use::kWrite);
  const int64_t size = bytes_in(src.element, 1);
  sweep.for_each_repeat([&](const Chunk& chunk) {
    // All of a repeat is read before any of it is written.
    Value values[kMostRepeatLanes];
    for (int lane = 0; lane < chunk.lanes; ++lane)
      values[lane] = core.memory.value_at(from.address_of(chunk.repeat, lane), size);
    for (int lane = 0; lane < chunk.lanes; ++lane) {
      if (!chunk.is_on(lane)) continue;
      const int64_t place = chunk.repeat * sweep.lanes_per_repeat() + lane;
      core.memory.set_value(
          follow_offset(core, offsets, table, place, base, "dst", dst, size, Use::kWrite), size,
          values[lane]);
    }
  });
}

void gather_blocks(Callee callee, const Operand& dst, const Local& src, const Local& offsets,
                   int64_t repeat) {
  constexpr int64_t kBlocks = kRepeatBytes / kBlockBytes;
  Core& core = enter(callee);
  core.require_type("dst", dst.element);
  check_repeat(core, repeat);
  check_strides(core, "dst", dst);
  if (core.skips_vector_work() || repeat == 0) return;
  const int64_t table =
      vector_access(core, "offsets", offsets, repeat * kBlocks * kOffsetBytes, Use::kRead);
  vector_access(core, "src", src, 0, Use::kRead);
  vector_access(core, "dst", dst.tensor, 0, Use::kWrite);
  for (int64_t r = 0; r < repeat; ++r) {
    std::byte data[kBlocks][kBlockBytes];
    std::byte shadow[kBlocks][kBlockBytes];
    Shadowed blocks[kBlocks];
    for (int i = 0; i < kBlocks; ++i) {
      const Shadowed block = core.memory.read(follow_offset(core, offsets, table, r * kBlocks + i,
                                                            0, "src", src, kBlockBytes, Use::kRead),
                                              kBlockBytes);
      std::memcpy(data[i], block.data, kBlockBytes);
      if (block.shadow != nullptr) std::memcpy(shadow[i], block.shadow, kBlockBytes);
      blocks[i] = {data[i], block.shadow != nullptr ? shadow[i] : nullptr, block.origin};
    }
    for (int i = 0; i < kBlocks; ++i) {
      const int64_t offset = (r * dst.repeat_stride + i * dst.block_stride) * kBlockBytes;
      core.memory.write(
          core.memory.access("dst", dst.tensor, offset, kBlockBytes, core.pipe(), Use::kWrite),
          kBlockBytes, blocks[i]);
    }
  }
}

}  // namespace foothill::kernel
