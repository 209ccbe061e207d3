// Loads and stores between registers and the Unified Buffer. A load has no mask, so its lanes may
// lie past a buffer's end or be stale. Such lanes become garbage, and only their use is reported.
#include "ascendc/language/ascend950/register_copies.h"

#include <algorithm>
#include <cstring>

#include "ascendc/ascend950/register_access.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(RegLoad, PIPE_V, kAnyType);
FOOTHILL_ROW(RegStore, PIPE_V, kAnyType);
FOOTHILL_ROW(RegGather, PIPE_V, kAnyType);
FOOTHILL_ROW(RegScatter, PIPE_V, kAnyType);

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;

namespace {

constexpr int kBlocksInRegister = kRegisterBytes / kBlockBytes;

// Bytes on their way between memory and registers.
struct Transit {
  std::byte data[4 * kRegisterBytes];
  std::byte shadow[4 * kRegisterBytes];
  OriginId origin = 0;

  Value get(int lane, int bits) const {
    return {lane_at(data, lane, bits), lane_at(shadow, lane, bits) != 0, origin};
  }
  void set(int lane, int bits, const Value& value) {
    set_lane(data, lane, bits, value.bits);
    set_lane(shadow, lane, bits, value.is_garbage ? ~uint64_t{0} : 0);
    if (value.is_garbage) origin = value.origin;
  }
};

// The Unified Buffer from a pointer on, for one call on one register.
class Port {
 public:
  Port(Core& core, const char* name, const void* pointer, int64_t alignment, const Register* held)
      : core_(core),
        state_(vector_functions_of(core)),
        name_(name),
        held_(held),
        place_(core.memory.locate(TPosition::VECCALC, reinterpret_cast<uintptr_t>(pointer))),
        is_idle_(core.skips_vector_work()) {
    if (!is_idle_) core.memory.require_aligned(name, place_, std::min(alignment, kBlockBytes));
  }

  // Puts the bytes at `at` in the transit.
  void read(int64_t offset, int64_t bytes, Transit& to, int64_t at = 0) const {
    std::byte* const shadow = to.shadow + at;
    std::memset(shadow, 0, bytes);
    if (is_idle_) return fill_with_garbage(to.data + at, bytes);
    const Shadowed found =
        core_.memory.read(core_.memory.access_source(name_, place_, offset, bytes, PIPE_V), bytes);
    std::memcpy(to.data + at, found.data, bytes);
    if (found.shadow != nullptr) {
      std::memcpy(shadow, found.shadow, bytes);
      to.origin = found.origin;
    }
    const uint64_t address = place_.address + offset;
    state_.unsettled.for_each(
        address, address + bytes, [&](uint64_t begin, uint64_t end, const Register* stored) {
          // A load into the register that was stored waits for that store.
          if (stored == held_ || !is_on(Check::kPipeHazard)) return;
          std::fill(shadow + (begin - address), shadow + (end - address), kUndefined);
          to.origin = core_.origin_here(
              "bytes that the same vector function had stored, with no "
              "LocalMemBar<VEC_STORE, VEC_LOAD> before the load at");
        });
  }

  void write(int64_t offset, int64_t bytes, const Shadowed& from) const {
    if (is_idle_ || bytes == 0) return;
    const int64_t address = core_.memory.access(name_, place_, offset, bytes, PIPE_V, Use::kWrite);
    const bool has_garbage = any_set(from.shadow, bytes);
    core_.memory.write(address, bytes,
                       {from.data, has_garbage ? from.shadow : nullptr, from.origin});
    if (has_garbage) core_.memory.keep_garbage(address, bytes);
    if (state_.depth == 0) return;
    state_.unsettled.update(address, address + bytes,
                            [&](uint64_t, uint64_t, const Register*& stored) { stored = held_; });
  }

  void write(int64_t offset, int64_t bytes, const Transit& from, int64_t at = 0) const {
    write(offset, bytes, {from.data + at, from.shadow + at, from.origin});
  }

 private:
  Core& core_;
  VectorFunctions& state_;
  const char* name_;
  const Register* held_;
  Local place_;
  bool is_idle_;
};

// A LoadDist or a StoreDist, for one register.
struct Distribution {
  Distribution(Core& core, uint8_t code, const Lanes& first, const Lanes& second)
      : map(static_cast<LaneMap>(code >> 4)),
        lane_bytes((code & 0xF) != 0 ? code & 0xF : lane_bits(first) / 8),
        lanes{first.held, {Type::kUint64, 8 * lane_bytes}, size_of(first) / lane_bytes},
        element_bits(8 * lane_bytes /
                     (map == LaneMap::kHalfWidth      ? 2
                      : map == LaneMap::kQuarterWidth ? 4
                                                      : 1)) {
    const bool takes_two = map == LaneMap::kTwoRegisters;
    if (takes_two == (second.held != nullptr)) return;
    core.stop(Check::kBadArgument, [&] {
      return takes_two ? "this distribution takes two registers, but one is given"
                       : "this distribution takes one register, but two are given";
    });
  }

  // Which element in memory a lane of the first register is.
  int element_of(int lane) const {
    const int lanes_in_block = kBlockBytes / lane_bytes;
    switch (map) {
      case LaneMap::kFirst:
        return 0;
      case LaneMap::kTwice:
        return lane / 2;
      case LaneMap::kEveryOther:
      case LaneMap::kTwoRegisters:
        return 2 * lane;
      case LaneMap::kOneBlock:
        return lane % lanes_in_block;
      case LaneMap::kToBlocks:
        return lane / lanes_in_block;
      default:
        return lane;
    }
  }

  // Of memory.
  int64_t bytes() const {
    const int last = element_of(lanes.count - 1) + (map == LaneMap::kTwoRegisters ? 1 : 0);
    return (last + 1) * element_bits / 8;
  }

  LaneMap map;
  int lane_bytes;
  Lanes lanes;
  int element_bits;
};

void take_bytes(const Transit& from, int64_t bytes, Register& to) {
  std::memcpy(to.data, from.data, bytes);
  std::memcpy(to.shadow, from.shadow, bytes);
  to.origin = from.origin;
  to.is_set = true;
}

Shadowed bytes_of(Core& core, Register* held) {
  const Register& source = settled(core, *held);
  return {source.data, source.shadow, source.origin};
}

// Writes each run of lanes that are on. Each has `bytes`, and lane `first` goes to `offset`.
void write_lanes(const Port& port, const MaskReader& on, int first, int end, int64_t bytes,
                 int64_t offset, const Transit& from) {
  for (int lane = first; lane < end; ++lane) {
    const int start = lane;
    while (lane < end && on.is_on(lane)) ++lane;
    port.write(offset + (start - first) * bytes, (lane - start) * bytes, from, start * bytes);
  }
}

// The low `bits` of each lane.
Transit narrowed(Core& core, const Lanes& lanes, const MaskReader& on, int bits) {
  const LaneReader parts(core, lanes, bits);
  Transit transit;
  for (int lane = 0; lane < lanes.count; ++lane)
    transit.set(lane, bits, depending(parts[lane * lane_bits(lanes) / bits], on[lane]));
  return transit;
}

uintptr_t block_around(const void* address) {
  return reinterpret_cast<uintptr_t>(address) / kBlockBytes * kBlockBytes;
}

int place_in_block(const void* address) {
  return reinterpret_cast<uintptr_t>(address) % kBlockBytes;
}

const void* past(const void* address, int64_t bytes) {
  return reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(address) + bytes);
}

void require_continuing(Core& core, Remainder& remainder, const void* address) {
  if (remainder.first == remainder.end ||
      remainder.address + remainder.end == reinterpret_cast<uintptr_t>(address)) {
    return;
  }
  core.warn(Check::kBadArgument, [&] {
    return text(
        "this does not start where the UnalignReg's last store ended, so the {} bytes that it "
        "holds back are lost\nend the earlier stores with StoreUnAlignPost",
        remainder.end - remainder.first);
  });
  remainder.first = remainder.end = 0;
}

void flush(Core& core, Remainder& remainder) {
  if (remainder.first == remainder.end) return;
  const int first = remainder.first;
  Port(core, "dst", reinterpret_cast<const void*>(remainder.address + first), 1, nullptr)
      .write(0, remainder.end - first,
             {remainder.data + first, remainder.shadow + first, remainder.origin});
  remainder.first = remainder.end = 0;
}

// Stores whole blocks, and holds back what falls in a block that is not yet full.
void store_through(Core& core, Remainder& remainder, const void* to, int64_t bytes,
                   const Lanes& src) {
  require_continuing(core, remainder, to);
  const Shadowed from = bytes_of(core, src.held);
  const void* const end = past(to, bytes);
  const int64_t held = std::min<int64_t>(bytes, place_in_block(end));
  if (held < bytes) {
    flush(core, remainder);
    Port(core, "dst", to, lane_bits(src) / 8, src.held).write(0, bytes - held, from);
  }
  if (held == 0) return;
  const int start = place_in_block(end) - held;
  if (remainder.first == remainder.end) remainder.first = start;
  remainder.address = block_around(end);
  remainder.end = place_in_block(end);
  remainder.stored_at = core.call.site;
  std::memcpy(remainder.data + start, from.data + bytes - held, held);
  std::memcpy(remainder.shadow + start, from.shadow + bytes - held, held);
  if (any_set(remainder.shadow + start, held)) remainder.origin = from.origin;
}

// How many elements move. An index that is wider than a lane goes with the first lane below it.
int count_indexed(Core& core, const Lanes& indices, const Lanes& lanes) {
  if (indices.element.type < Type::kHalf) return std::min(indices.count, lanes.count);
  core.stop(Check::kUnsupportedType, [&] {
    return text("the indices are {}, but must be integers", name_of(indices.element.type));
  });
}

}  // namespace

void load_register(Callee callee, uint8_t how, const void* from, const Lanes& dst,
                   const Lanes& second) {
  Core& core = enter_950(callee);
  const Distribution distribution(core, how, dst, second);
  Transit transit;
  Port(core, "src", from, distribution.bytes(), dst.held).read(0, distribution.bytes(), transit);
  if (distribution.map == LaneMap::kPlain)
    return take_bytes(transit, distribution.bytes(), *dst.held);
  Lanes lanes = distribution.lanes;
  for (int which = 0; lanes.held != nullptr && which < 2; ++which, lanes.held = second.held) {
    fill_lanes(core, {}, lanes, [&](int lane) {
      return transit.get(distribution.element_of(lane) + which, distribution.element_bits);
    });
  }
}

void store_register(Callee callee, uint8_t how, Register* mask, void* to, const Lanes& src,
                    const Lanes& second) {
  Core& core = enter_950(callee);
  const Distribution distribution(core, how, src, second);
  const Lanes& lanes = distribution.lanes;
  const int bits = distribution.element_bits;
  const Port port(core, "dst", to, distribution.bytes(), src.held);
  const MaskReader on(core, mask, lanes.count);
  if (distribution.map != LaneMap::kFirst && distribution.map != LaneMap::kTwoRegisters)
    return write_lanes(port, on, 0, lanes.count, bits / 8, 0, narrowed(core, lanes, on, bits));

  Transit transit;
  const LaneReader sources[] = {{core, lanes}, {core, second, bits}};
  for (int i = 0; i < distribution.bytes() * 8 / bits; ++i) {
    transit.set(i, bits, sources[i % 2][i / 2]);
    if (on.is_on(i / 2)) continue;
    core.warn(Check::kBadArgument, [&] {
      return text(
          "lane {} is off, but with this distribution a store is thought to ignore its mask",
          i / 2);
    });
  }
  port.write(0, distribution.bytes(), transit);
}

void load_mask(Callee callee, LaneMap map, const void* from, Register* mask) {
  Core& core = enter_950(callee);
  const auto bit_for = [&](int lane) {
    return map == LaneMap::kTwice ? lane / 2 : map == LaneMap::kEveryOther ? 2 * lane : lane;
  };
  const int64_t bytes = bit_for(kRegisterBytes) / 8;
  Transit transit;
  Port(core, "src", from, bytes, mask).read(0, bytes, transit);
  fill_lanes(core, {}, {mask, {Type::kBool, 1}, kRegisterBytes},
             [&](int lane) { return transit.get(bit_for(lane), 1); });
}

void store_mask(Callee callee, LaneMap map, void* to, Register* mask) {
  Core& core = enter_950(callee);
  const int count = map == LaneMap::kHalfWidth ? kRegisterBytes / 2 : kRegisterBytes;
  const MaskReader on(core, mask, count);
  Transit transit{};
  for (int lane = 0; lane < count; ++lane) transit.set(lane, 1, on[lane]);
  Port(core, "dst", to, count / 8, mask).write(0, count / 8, transit);
}

// A block is loaded if any of its bits in the mask is on, and is otherwise 0.
void load_blocks(Callee callee, Register* mask, const void* from, int64_t stride,
                 const Lanes& dst) {
  Core& core = enter_950(callee);
  core.require_size("the block stride", stride);
  const int blocks = size_of(dst) / kBlockBytes;
  const Port port(core, "src", from, kBlockBytes, dst.held);
  const LaneReader on(core, {mask}, kRegisterBytes / blocks);
  Transit transit{};
  for (int block = 0; block < blocks; ++block) {
    if (on[block].bits != 0)
      port.read(block * stride * kBlockBytes, kBlockBytes, transit, block * kBlockBytes);
  }
  take_bytes(transit, size_of(dst), *dst.held);
}

void store_blocks(Callee callee, Register* mask, void* to, int64_t stride, const Lanes& src) {
  Core& core = enter_950(callee);
  core.require_size("the block stride", stride);
  const int bits = lane_bits(src);
  const int lanes_in_block = kBlockBytes * 8 / bits;
  const Port port(core, "dst", to, kBlockBytes, src.held);
  const MaskReader on(core, mask, src.count);
  const Transit transit = narrowed(core, src, on, bits);
  for (int block = 0; block < src.count / lanes_in_block; ++block) {
    write_lanes(port, on, block * lanes_in_block, (block + 1) * lanes_in_block, bits / 8,
                block * stride * kBlockBytes, transit);
  }
}

void read_ahead(Callee callee, Remainder& remainder, const void* from) {
  require_continuing(enter_950(callee), remainder, nullptr);
  remainder.address = block_around(from);
}

void load_unaligned_register(Callee callee, Remainder* remainder, const void* from,
                             const void* next, const Lanes& dst) {
  Core& core = enter_950(callee);
  Transit transit;
  Port(core, "src", from, lane_bits(dst) / 8, dst.held).read(0, size_of(dst), transit);
  take_bytes(transit, size_of(dst), *dst.held);
  if (remainder == nullptr) return;
  if (place_in_block(from) != 0 && remainder->address != block_around(from)) {
    core.warn(Check::kBadArgument, [&] {
      return text(
          "the first {} bytes are thought to come from the UnalignReg, which has not read them\n"
          "call LoadUnAlignPre with this address first",
          kBlockBytes - place_in_block(from));
    });
  }
  remainder->address = block_around(next);
}

void store_unaligned_register(Callee callee, Remainder* remainder, void* to, int64_t bytes,
                              const Lanes& src) {
  Core& core = enter_950(callee);
  if (bytes < 0 || bytes > size_of(src)) {
    core.stop(Check::kBadArgument, [&] {
      return text("the count comes to {} bytes, but the register has {}", bytes, size_of(src));
    });
  }
  if (remainder != nullptr) return store_through(core, *remainder, to, bytes, src);
  Port(core, "dst", to, lane_bits(src) / 8, src.held).write(0, bytes, bytes_of(core, src.held));
}

void store_squeezed(Callee callee, Remainder& remainder, void* base, const Lanes& src) {
  Core& core = enter_950(callee);
  VectorFunctions& state = vector_functions_of(core);
  const int64_t bytes = std::exchange(state.squeezed_next, -1);
  if (bytes < 0 || bytes > size_of(src)) {
    core.stop(Check::kBadArgument, [] {
      return "with no count, this must store the result of a Squeeze with STORE_REG";
    });
  }
  store_through(core, remainder, past(base, state.squeezed_total), bytes, src);
  state.squeezed_total += bytes;
}

void store_remainder(Callee callee, Remainder& remainder, const void* end, bool was_squeezed) {
  Core& core = enter_950(callee);
  require_continuing(core, remainder,
                     past(end, was_squeezed ? vector_functions_of(core).squeezed_total : 0));
  flush(core, remainder);
}

void report_unstored(const Remainder& remainder) {
  core_in({"Reg::StoreUnAlign", remainder.stored_at}).warn(Check::kBadArgument, [&] {
    return text("the last {} bytes are never stored, since no StoreUnAlignPost follows",
                remainder.end - remainder.first);
  });
}

void gather_elements(Callee callee, Register* mask, const void* base, Element element,
                     const Lanes& indices, const Lanes& dst) {
  Core& core = enter_950(callee);
  const int bytes = std::max(element.bits / 8, 1);
  if (bytes > lane_bits(dst) / 8) {
    core.stop(Check::kUnsupportedType, [&] {
      return text("{} does not fit in a lane of {}", name_of(element.type),
                  name_of(dst.element.type));
    });
  }
  const int count = count_indexed(core, indices, dst);
  const Port port(core, "the element", base, bytes, dst.held);
  const LaneReader index(core, indices);
  fill_lanes(core, {mask}, {dst.held, {Type::kUint64, size_of(dst) * 8 / count}, count},
             [&](int lane) {
               if (index[lane].is_garbage) return index[lane];
               Transit transit;
               port.read(index[lane].bits * bytes, bytes, transit);
               return transit.get(0, 8 * bytes);
             });
}

void gather_blocks(Callee callee, Register* mask, const void* base, const Lanes& offsets,
                   const Lanes& dst) {
  Core& core = enter_950(callee);
  const MaskReader on(core, mask, offsets.count);
  const LaneReader offset(core, offsets);
  Transit transit{};
  for (int block = 0; block < kBlocksInRegister; ++block) {
    if (!on.is_on(block)) continue;
    Port(core, "the block", past(base, offset[block].bits), kBlockBytes, dst.held)
        .read(0, kBlockBytes, transit, block * kBlockBytes);
  }
  take_bytes(transit, size_of(dst), *dst.held);
}

void scatter_elements(Callee callee, Register* mask, void* base, const Lanes& indices,
                      const Lanes& src) {
  Core& core = enter_950(callee);
  const int bits = lane_bits(src);
  const int count = count_indexed(core, indices, src);
  const Port port(core, "the element", base, bits / 8, src.held);
  const MaskReader on(core, mask, count);
  const LaneReader index(core, indices);
  const LaneReader source(core, src);
  for (int lane = 0; lane < count; ++lane) {
    if (!on.is_on(lane)) continue;
    Transit transit;
    transit.set(0, bits,
                depending(depending(source[lane * (src.count / count)], index[lane]), on[lane]));
    port.write(index[lane].bits * (bits / 8), bits / 8, transit);
  }
}

void order_register_copies(bool loads_follow_stores) {
  VectorFunctions& state = vector_functions_of(enter("Reg::LocalMemBar"));
  if (loads_follow_stores) state.unsettled.clear();
}

}  // namespace foothill::kernel
