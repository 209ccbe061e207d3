// DataCopy and DataCopyPad, as bursts of bytes between global memory and a core's own.
#include "ascendc/calls/copies.h"

#include <algorithm>
#include <cstring>

#include "ascendc/calls/cube_copies.h"
#include "ascendc/core/cluster.h"
#include "ascendc/language/copy_params.h"
#include "base/arithmetic.h"

namespace foothill::kernel {

using namespace ascendc;

namespace {

constexpr int64_t kMostBursts = 4095;
constexpr int64_t kLargestShortField = 65535;
constexpr int64_t kLongestExtendedBurst = (int64_t{1} << 21) - 1;

// A copy's row depends on where it goes.
constexpr Row kCopyIn = {"a copy from global memory", PIPE_MTE2};
constexpr Row kCopyOut = {"a copy to global memory", PIPE_MTE3};
constexpr Row kCopyToUb = {"a copy within the Unified Buffer", PIPE_V};
constexpr Row kCopyToCube = {"a copy to the cube's memories", PIPE_MTE3};
constexpr Row kFill = {"a fill of global memory", PIPE_MTE3};
constexpr Row kSetAtomic = {
    "an atomic mode", PIPE_S,
    unconfirmed({Type::kInt16, Type::kInt32, Type::kHalf, Type::kBfloat16, Type::kFloat})};

const Row& row_of_copy(Core& core, const Place& to, const Place& from) {
  if (from.is_global) return kCopyIn;
  if (to.is_global) return kCopyOut;
  return core.memory.space_of(to.local) == Space::kUb ? kCopyToUb : kCopyToCube;
}

}  // namespace

void check_atomic_type(Core& core, Element written) {
  const AtomicState& atomic = core.atomic;
  if (atomic.mode == Atomic::kNone || written.type == Type::kOther ||
      atomic.element.type == written.type)
    return;
  core.warn(Check::kBadArgument, [&] {
    return text("this copies {}, but {} combines it as {}", name_of(written.type),
                describe(atomic.set_by), name_of(atomic.element.type));
  });
}

bool begin_copy(Core& core, const Place& to, const Place& from, int64_t bytes) {
  core.row = &row_of_copy(core, to, from);
  bool uses_vector_core = false;
  for (const Place* side : {&to, &from}) {
    if (side->is_global) continue;
    uses_vector_core = uses_vector_core || core.memory.space_of(side->local) == Space::kUb;
  }
  if (bytes == 0 || (uses_vector_core && core.skips_vector_work())) return false;
  if (!to.is_global) core.memory.require_aligned("dst", to.local);
  if (!from.is_global) core.memory.require_aligned("src", from.local);
  if (to.is_global) check_atomic_type(core, to.element);
  if (to.element.type == Type::kBfloat16)
    core.require_type("dst", to.element, {Type::kBfloat16}, true);
  return true;
}

void copy_burst(Core& core, const Place& to, int64_t to_offset, const Place& from,
                int64_t from_offset, int64_t bytes) {
  LocalMemory& memory = core.memory;
  const pipe_t pipe = core.pipe();
  if (from.is_global) {
    const int64_t address = memory.access("dst", to.local, to_offset, bytes, pipe, Use::kWrite);
    const OriginId origin =
        core.cluster.global.read(core, {"src", from.global, from_offset, bytes, pipe},
                                 memory.data(address), memory.shadow(address));
    if (origin != 0) memory.set_origin(address, bytes, origin);
    return;
  }
  const Shadowed source =
      memory.read(memory.access_source("src", from.local, from_offset, bytes, pipe), bytes);
  if (to.is_global) {
    core.cluster.global.write(core, {"dst", to.global, to_offset, bytes, pipe}, source);
  } else {
    const int64_t distance = from.local.address + from_offset - to.local.address - to_offset;
    if (distance != 0) core.forbid_overlap(bytes, "src", bytes, distance);
    memory.write(memory.access("dst", to.local, to_offset, bytes, pipe, Use::kWrite), bytes,
                 source);
  }
}

namespace {

void check_limits(Core& core, const Bursts& bursts, bool is_extended) {
  const auto check = [&](const char* field, int64_t value, int64_t most) {
    if (value < 0 || value > most) {
      core.error(Check::kCopyLimit, [&] {
        return text("{} is {}, but in {} it must be from 0 to {}", field, value,
                    is_extended ? "DataCopyExtParams" : "DataCopyParams", most);
      });
    }
    core.require_size(field, value);
  };
  check("blockCount", bursts.count, kMostBursts);
  check("blockLen", bursts.length, is_extended ? kLongestExtendedBurst : kLargestShortField);
  check("srcStride", bursts.source_gap, is_extended ? UINT32_MAX : kLargestShortField);
  check("dstStride", bursts.destination_gap, is_extended ? UINT32_MAX : kLargestShortField);
}

int64_t padding_bytes(Core& core, const char* field, Element element, int64_t count) {
  core.require_size(field, count);
  const int64_t bytes = bytes_in(element, count);
  if (bytes > kBlockBytes) {
    core.warn(Check::kCopyLimit, [&] {
      return text("{} is {} elements, which are {} bytes, but the most is thought to be {}", field,
                  count, bytes, kBlockBytes);
    });
  }
  return bytes;
}

void pad(Core& core, const Place& to, int64_t offset, int64_t bytes,
         const std::optional<uint64_t>& value) {
  if (bytes == 0) return;
  LocalMemory& memory = core.memory;
  const int64_t address = memory.access("dst", to.local, offset, bytes, core.pipe(), Use::kWrite);
  if (!value)
    return memory.write_garbage(address, bytes,
                                core.origin_here("the padding after a burst, from"));
  const int64_t size = std::min<int64_t>(bytes_in(to.element, 1), sizeof(*value));
  for (int64_t i = 0; i < bytes; ++i)
    memory.set_value(address + i, 1, {*value >> 8 * ((offset + i) % size)});
}

void copy_in_padded(Core& core, const Place& to, const Place& from, const PaddedCopy& copy) {
  const Bursts& bursts = copy.bursts;
  const Padding& padding = copy.padding;
  const int64_t left = padding_bytes(core, "leftPadding", to.element, padding.left);
  const int64_t right = padding_bytes(core, "rightPadding", to.element, padding.right);
  if (padding.has_value && core.registers.pad_value) core.registers.pad_value = padding.value_bits;
  std::optional<uint64_t> value = padding.has_value ? padding.value_bits : core.registers.pad_value;
  if (left + right == 0) value.reset();
  int64_t offset = 0;
  for (int64_t i = 0; i < bursts.count; ++i) {
    const int64_t data_end = offset + left + bursts.length;
    const bool ends_block = !copy.is_compact || i + 1 == bursts.count;
    const int64_t end = ends_block ? round_up(data_end + right, kBlockBytes) : data_end + right;
    core.memory.require_inside("dst", to.local, offset, end - offset);
    pad(core, to, offset, left, value);
    copy_burst(core, to, offset + left, from, i * (bursts.length + bursts.source_gap),
               bursts.length);
    pad(core, to, data_end, end - data_end, value);
    offset = end + (copy.is_compact ? 0 : bursts.destination_gap * kBlockBytes);
  }
}

}  // namespace

void copy_elements(const Place& to, const Place& from, int64_t count) {
  Core& core = enter("DataCopy");
  core.require_size("the count", count);
  const int64_t bytes = bytes_in(to.element, count);
  if (cube::takes_copy(core, to, from, nullptr, bytes) || !begin_copy(core, to, from, bytes))
    return;
  const int64_t whole = bytes / kBlockBytes * kBlockBytes;
  if (whole != bytes) {
    core.warn(Check::kCopySize, [&] {
      return text(
          "the count is {}, or {} bytes, but must be a multiple of {}\nthe last {} bytes are not "
          "copied, as is thought to happen on a device: DataCopyPad copies any number",
          count, bytes, kBlockBytes, bytes - whole);
    });
  }
  if (whole > 0) copy_burst(core, to, 0, from, 0, whole);
}

void copy_whole_blocks(Core& core, const Place& to, const Place& from, const Bursts& bursts) {
  if (cube::takes_copy(core, to, from, &bursts, 0)) return;
  check_limits(core, bursts, false);
  if (!begin_copy(core, to, from, std::min(bursts.count, bursts.length))) return;
  for (int64_t i = 0; i < bursts.count; ++i) {
    copy_burst(core, to, i * (bursts.length + bursts.destination_gap) * kBlockBytes, from,
               i * (bursts.length + bursts.source_gap) * kBlockBytes, bursts.length * kBlockBytes);
  }
}

void copy_blocks(const Place& to, const Place& from, const Bursts& bursts, const char* call) {
  copy_whole_blocks(enter(call), to, from, bursts);
}

void copy_enhanced(const Place& to, const Place& from, const Bursts& bursts,
                   const AscendC::DataCopyEnhancedParams& enhanced) {
  Core& core = enter("DataCopy");
  const auto require_default = [&](const char* field, bool is_default) {
    if (is_default) return;
    core.stop(Check::kBadArgument, [&] {
      return text("{} of DataCopyEnhancedParams is set, but this copy takes only its default",
                  field);
    });
  };
  require_default("deqScale", enhanced.deqScale == AscendC::DeqScale::DEQ_NONE);
  require_default("sidStoreMode", enhanced.sidStoreMode == 0);
  require_default("padMode", enhanced.padMode == 0);
  if (enhanced.blockMode == AscendC::BlockMode::BLOCK_MODE_MATRIX)
    return cube::copy_matrices(core, to, from, bursts, enhanced.isRelu);
  require_default("blockMode", enhanced.blockMode == AscendC::BlockMode::BLOCK_MODE_NORMAL);
  require_default("isRelu", !enhanced.isRelu);
  if (to.element.type != from.element.type)
    core.stop(Check::kBadArgument,
              [] { return "only BLOCK_MODE_MATRIX converts one type to another"; });
  copy_whole_blocks(core, to, from, bursts);
}

void set_pad_value(uint64_t bits) { enter("SetPadValue").registers.pad_value = bits; }

void copy_padded(const Place& to, const Place& from, const PaddedCopy& copy, const char* call) {
  Core& core = enter(call);
  const Bursts& bursts = copy.bursts;
  check_limits(core, bursts, copy.is_extended);
  if (const Chip& chip = *core.cluster.launch.chip; chip.family == ChipFamily::k310P) {
    core.warn(Check::kUnsupportedType,
              [&] { return text("{} is thought not to have this call", chip.name); });
  }
  if (!begin_copy(core, to, from, std::min(bursts.count, bursts.length))) return;
  if (from.is_global) return copy_in_padded(core, to, from, copy);
  if (copy.padding.left != 0 || copy.padding.right != 0)
    core.stop(Check::kBadArgument, [] { return "a copy to global memory cannot be padded"; });
  const int64_t step = copy.is_compact
                           ? bursts.length
                           : round_up(bursts.length, kBlockBytes) + bursts.source_gap * kBlockBytes;
  for (int64_t i = 0; i < bursts.count; ++i) {
    copy_burst(core, to, i * (bursts.length + bursts.destination_gap), from, i * step,
               bursts.length);
  }
}

void fill_global(const char* call, const Place& to, int64_t count, uint64_t value_bits) {
  Core& core = enter({kFill, call});
  core.require_size("the count", count);
  core.require_type("dst", to.element);
  if (core.skips_vector_work()) return;
  std::byte piece[16384];
  const int64_t bytes = bytes_in(to.element, count);
  const int64_t piece_bytes = std::min<int64_t>(bytes, sizeof(piece));
  for (int64_t lane = 0; lane < piece_bytes * 8 / to.element.bits; ++lane)
    set_lane(piece, lane, to.element.bits, value_bits);
  // The routine waits for the core's earlier work, and for its own.
  core.pipes.finish_all();
  const Span span = core.cluster.global.confine(core, {"dst", to.global, 0, bytes, core.pipe()});
  for (int64_t done = 0; done < span.size(); done += piece_bytes) {
    core.cluster.global.write(
        core, {"dst", to.global, done, std::min(piece_bytes, span.size() - done), core.pipe()},
        {piece});
  }
  core.pipes.finish_all();
}

void set_atomic(Atomic mode, Element element) {
  constexpr const char* kCalls[] = {"SetAtomicNone", "SetAtomicAdd", "SetAtomicMax",
                                    "SetAtomicMin"};
  Core& core = enter({kSetAtomic, kCalls[static_cast<int>(mode)]});
  if (mode != Atomic::kNone) core.require_type("the type", element);
  if (mode != Atomic::kNone) core.registers.atomic_operation = mode;
  core.atomic = {mode, element, core.call};
}

void set_atomic_type(const char* call, Element element) {
  Core& core = enter({kSetAtomic, call});
  core.require_type("the type", element);
  core.atomic = {core.registers.atomic_operation, element, core.call};
}

void set_atomic_operation(const char* call, Atomic operation) {
  Core& core = enter({kSetAtomic, call});
  core.registers.atomic_operation = operation;
  if (core.atomic.mode != Atomic::kNone) core.atomic.mode = operation;
}

void reset_modes() {
  Core& core = enter("InitSocState");
  core.atomic = {};
  core.registers.atomic_operation = Atomic::kAdd;
  core.vector = {};
}

}  // namespace foothill::kernel
