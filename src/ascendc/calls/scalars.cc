// What the scalar unit does with memory: single elements, its cache, tiling data and dumps.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "ascendc/core/cluster.h"
#include "base/arithmetic.h"

namespace foothill::kernel {

using namespace ascendc;

namespace {

constexpr int64_t kPieceBytes = 256;
constexpr int kValuesInDumpLine = 16;

struct Spot {
  int64_t offset;
  int64_t bytes;
  int lane;  // Within the byte, for a type narrower than one.
};

Spot spot_of(Element element, int64_t index) {
  if (element.bits < 8) return {index >> 1, 1, static_cast<int>(index & 1)};
  const int64_t size = element.bits / 8;
  return {static_cast<int64_t>(static_cast<uint64_t>(index) * size), size, 0};
}

// Returns the origin of any garbage among the bytes.
std::optional<OriginId> load(Core& core, const char* name, const Place& tensor, int64_t offset,
                             int64_t bytes, std::byte* to) {
  if (!tensor.is_global) {
    const Shadowed found = core.memory.read(
        core.memory.access(name, tensor.local, offset, bytes, PIPE_S, Use::kRead), bytes);
    std::memcpy(to, found.data, bytes);
    return found.shadow != nullptr ? std::optional(found.origin) : std::nullopt;
  }
  std::optional<OriginId> garbage;
  for (int64_t done = 0; done < bytes; done += kPieceBytes) {
    std::byte shadow[kPieceBytes];
    const int64_t piece = std::min(kPieceBytes, bytes - done);
    const OriginId origin = core.cluster.global.read(
        core, {name, tensor.global, offset + done, piece, PIPE_S}, to + done, shadow);
    if (any_set(shadow, piece)) garbage = origin;
  }
  return garbage;
}

void store(Core& core, const Place& tensor, const Spot& spot, const std::byte* from) {
  uint64_t bits = 0;
  std::memcpy(&bits, from, std::min<size_t>(spot.bytes, sizeof(bits)));
  const Value value = core.scalar(tensor.element, bits);
  std::byte shadow[sizeof(bits)];
  std::fill_n(shadow, sizeof(bits), kUndefined);
  const Shadowed bytes = {
      from, value.is_garbage && spot.bytes <= std::ssize(shadow) ? shadow : nullptr, value.origin};
  if (tensor.is_global) {
    core.cluster.global.write(core, {"the element", tensor.global, spot.offset, spot.bytes, PIPE_S},
                              bytes);
  } else {
    core.memory.write(core.memory.access("the element", tensor.local, spot.offset, spot.bytes,
                                         PIPE_S, Use::kWrite),
                      spot.bytes, bytes);
  }
}

std::string value_text(Element element, uint64_t bits) {
  if (element.type == Type::kDouble) return text("{}", std::bit_cast<double>(bits));
  if (is_real(element.type)) return text("{}", decoded<float>(element, bits));
  return element.type == Type::kUint64 ? text("{}", bits)
                                       : text("{}", decoded<int64_t>(element, bits));
}

}  // namespace

void get_value(const Place& tensor, int64_t index, void* value) {
  Core& core = enter("GetValue");
  const Spot spot = spot_of(tensor.element, index);
  auto* bytes = static_cast<std::byte*>(value);
  const std::optional<OriginId> garbage =
      load(core, "the element", tensor, spot.offset, spot.bytes, bytes);
  if (tensor.element.bits < 8)
    *bytes = static_cast<std::byte>(lane_at(bytes, spot.lane, tensor.element.bits));
  if (!is_real(tensor.element.type)) core.cluster.outputs.note_index();
  if (garbage && tensor.element.type != Type::kOther) {
    core.note_garbage_read(tensor.element,
                           {lane_at(bytes, 0, tensor.element.bits), true, *garbage});
  }
}

void set_value(const Place& tensor, int64_t index, const void* value) {
  Core& core = enter("SetValue");
  const Spot spot = spot_of(tensor.element, index);
  const auto* bytes = static_cast<const std::byte*>(value);
  if (tensor.element.bits >= 8) return store(core, tensor, spot, bytes);
  std::byte both{};
  load(core, "the element", tensor, spot.offset, 1, &both);
  set_lane(&both, spot.lane, tensor.element.bits, static_cast<uint64_t>(*bytes));
  store(core, tensor, spot, &both);
}

// Both reach memory as a copy does, and the scalar unit waits for that.
void read_past_cache(const Place& element, void* value) {
  Core& core = enter("ReadGmByPassDCache");
  core.require_type("the element", element.element, {element.element.type}, true);
  std::byte shadow[sizeof(uint64_t)];
  auto* bytes = static_cast<std::byte*>(value);
  const int64_t size = bytes_in(element.element, 1);
  const OriginId origin = core.cluster.global.read(
      core, {"the element", element.global, 0, size, PIPE_MTE2}, bytes, shadow);
  if (any_set(shadow, size))
    core.note_garbage_read(element.element,
                           {lane_at(bytes, 0, element.element.bits), true, origin});
  core.pipes.wait(PIPE_S, core.pipes.signal(PIPE_MTE2));
}

void write_past_cache(const Place& element, const void* value) {
  Core& core = enter("WriteGmByPassDCache");
  core.require_type("the element", element.element, {element.element.type}, true);
  const Atomic mode = std::exchange(core.atomic.mode, Atomic::kNone);
  core.cluster.global.write(
      core, {"the element", element.global, 0, bytes_in(element.element, 1), PIPE_MTE3},
      {static_cast<const std::byte*>(value)});
  core.atomic.mode = mode;
  core.pipes.wait(PIPE_S, core.pipes.signal(PIPE_MTE3));
}

// Whether the kernel then reads or writes the element is not known, so it counts as both.
void* element_address(const Place& tensor, int64_t index) {
  Core& core = enter("operator()");
  if (tensor.element.bits < 8)
    core.stop(Check::kUnsupportedType,
              [] { return "an int4b_t has no address: use GetValue or SetValue"; });
  const Spot spot = spot_of(tensor.element, index);
  if (!is_real(tensor.element.type)) core.cluster.outputs.note_index();
  if (!tensor.is_global) {
    const int64_t address = core.memory.access("the element", tensor.local, spot.offset, spot.bytes,
                                               PIPE_S, Use::kRead);
    std::memset(core.memory.shadow(address), 0, spot.bytes);
    return core.memory.data(address);
  }
  const GlobalAccess access = {"the element", tensor.global, spot.offset, spot.bytes, PIPE_S};
  core.poll(access.address());
  const Span span = core.cluster.global.confine(core, access);
  core.cluster.global.assume_written(span);
  core.cluster.global.note_use(span, Usage::kRead);
  // What lies out of bounds is given a place that harms nothing.
  return span.size() == spot.bytes
             ? reinterpret_cast<void*>(span.begin)
             : core.memory.data(kSpaceCount * kSpaceBytes - round_up(spot.bytes, kBlockBytes));
}

void flush_cache(const char* call, const void* address, int64_t extent) {
  Core& core = enter(call);
  if (extent == static_cast<int>(AscendC::CacheLine::ENTIRE_DATA_CACHE)) {
    core.cluster.caches.flush_all(core);
  } else if (extent == static_cast<int>(AscendC::CacheLine::SINGLE_CACHE_LINE)) {
    core.cluster.caches.flush_line(core, reinterpret_cast<uintptr_t>(address));
  } else {
    core.stop(Check::kBadArgument, [&] {
      return text("the extent is {}, but must be SINGLE_CACHE_LINE or ENTIRE_DATA_CACHE", extent);
    });
  }
  core.poll(reinterpret_cast<uintptr_t>(address));  // It is all that a loop on a raw pointer shows.
}

int64_t read_ticks() { return ++enter("GetSystemCycle").registers.ticks; }

void read_tiling_data(void* to, const void* data, size_t offset, size_t bytes) {
  Core& core = enter("GET_TILING_DATA");
  const Span span = core.cluster.global.confine(core, {"the tiling struct",
                                                       {data, data},
                                                       static_cast<int64_t>(offset),
                                                       static_cast<int64_t>(bytes),
                                                       PIPE_S});
  core.cluster.global.note_use(span, Usage::kRead);
  std::memset(to, 0, bytes);
  if (span.size() > 0) std::memcpy(to, reinterpret_cast<const void*>(span.begin), span.size());
}

void dump_tensor(const Place& tensor, int64_t tag, int64_t count, int64_t columns) {
  Core& core = enter("DumpTensor");
  const Element element = tensor.element;
  core.require_type("the tensor", element, {element.type}, true);
  core.require_size("the count", count);
  const int64_t bytes = bytes_in(element, count);
  // A dump only looks: it waits for no pipe, and hides no hazard.
  const std::byte* data = nullptr;
  const std::byte* shadow = nullptr;
  if (tensor.is_global) {
    const Span span =
        core.cluster.global.confine(core, {"the tensor", tensor.global, 0, bytes, PIPE_S});
    data = reinterpret_cast<const std::byte*>(span.begin);
    count = std::min(count, span.size() * 8 / element.bits);
  } else {
    core.memory.require_inside("the tensor", tensor.local, 0, bytes);
    core.memory.notice_raw_writes(tensor.local, tensor.local.address, bytes);
    data = core.memory.data(tensor.local.address);
    shadow = core.memory.shadow(tensor.local.address);
  }

  std::string lines =
      text("DumpTensor {}: {} x {} in {} memory, on {}", tag, count, name_of(element.type),
           tensor.is_global ? "global" : "local", core.cluster.name_of_core(core.number));
  for (int64_t i = 0; i < count; ++i) {
    lines += i % (columns > 0 ? columns : kValuesInDumpLine) == 0 ? "\n  " : " ";
    lines += shadow != nullptr && lane_at(shadow, i, element.bits) != 0
                 ? "?"
                 : value_text(element, lane_at(data, i, element.bits));
  }
  std::puts(lines.c_str());
}

}  // namespace foothill::kernel
