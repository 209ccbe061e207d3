#include "ascendc/core/local_memory.h"

#include <algorithm>
#include <cstring>

#include "ascendc/core/cluster.h"
#include "base/arithmetic.h"

namespace foothill::ascendc {
namespace {

constexpr size_t kMostBuffersListed = 12;
constexpr int64_t kBiasTableBytes = 1024;
constexpr int64_t kFixpipeBufferBytes = 7168;

Space space_at(TPosition position) {
  switch (position) {
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::TSCM:
      return Space::kL1;
    case TPosition::A2:
      return Space::kL0A;
    case TPosition::B2:
      return Space::kL0B;
    case TPosition::CO1:
      return Space::kL0C;
    case TPosition::C2:
      return Space::kBias;
    case TPosition::C2PIPE2GM:
      return Space::kFixpipe;
    default:
      return Space::kUb;
  }
}

int64_t start_of(Space space) { return static_cast<int>(space) * kSpaceBytes; }

// A tensor that its author placed has no buffer, and keeps its position where the buffer's id is.
int64_t id_for_placed(TPosition position) { return -1 - static_cast<int>(position); }
bool is_placed(const Local& tensor) { return tensor.buffer < 0; }

void check_watched(Core& core, const char* operand, int64_t address, int64_t bytes, pipe_t pipe,
                   Use use) {
  const bool reads = use == Use::kRead;
  for (const WatchedRange& range : core.registers.watched) {
    const AscendC::CheckLocalMemoryIAParam& rule = range.rule;
    const bool is_forbidden = pipe == PIPE_S   ? (reads ? rule.isScalarRead : rule.isScalarWrite)
                              : pipe == PIPE_V ? (reads ? rule.isVectorRead : rule.isVectorWrite)
                                               : (reads ? rule.isMteRead : rule.isMteWrite);
    const int64_t begin = std::max(address, range.begin);
    const int64_t end = std::min(address + bytes, range.end);
    if (!is_forbidden || begin >= end) continue;
    core.error(Check::kAssertion, [&] {
      return text(
          "pipe {} {} {} at bytes [{}, {}) of the Unified Buffer, which CheckLocalMemoryIA at {} "
          "forbids",
          name_of(pipe), reads ? "reads" : "writes", operand, begin, end, place_of(range.set_at));
    });
  }
}

std::string note_on_buffer(const char* operand, const Buffer& buffer) {
  const std::string which =
      buffer.place_in_queue < 0
          ? text("the {} TBuf", name_of(buffer.position))
          : text("buffer {} of the {} queue", buffer.place_in_queue, name_of(buffer.position));
  return text("\n{} is in {} ({} bytes) from {}", operand, which, buffer.bytes,
              place_and_text_of(buffer.made_at));
}

// The room of a tensor's buffer and of those after it in its queue that the kernel holds too.
// Some kernels allocate them all, and use the first as one large tensor.
int64_t held_room(Core& core, const Local& tensor, const Buffer& buffer) {
  const auto is_of = [](int64_t id) {
    return [id](const Queue::Entry& entry) { return entry.tensor.buffer == id; };
  };
  int64_t room = buffer.bytes;
  for (const Queue& queue : core.pipe_object.queues) {
    for (const Queue::Slot& slot : queue.slots) {
      const bool is_next = queue.slots[0].whole.buffer <= tensor.buffer &&
                           tensor.buffer < slot.whole.buffer &&
                           slot.whole.address == buffer.begin + room;
      if (is_next && !slot.is_idle && std::ranges::none_of(queue.entries, is_of(slot.whole.buffer)))
        room += slot.whole.bytes;
    }
  }
  return room;
}

std::string overrun_text(const char* operand, int64_t begin, int64_t end, int64_t room) {
  return text("{} covers bytes [{}, {}) of its buffer, which has {}", operand, begin, end, room);
}

}  // namespace

const char* name_of(Space space) {
  constexpr const char* kNames[] = {
      "the Unified Buffer", "L1", "L0A", "L0B", "L0C", "the bias table", "the fixpipe buffer"};
  return kNames[static_cast<int>(space)];
}

const char* name_of(TPosition position) {
  constexpr const char* kNames[] = {"GM",    "A1",     "A2",      "B1",   "B2", "CO1", "CO2",
                                    "VECIN", "VECOUT", "VECCALC", "TSCM", "C1", "C2",  "C2PIPE2GM"};
  return kNames[static_cast<int>(position)];
}

int64_t LocalMemory::capacity(Space space) const {
  const KernelLaunch& launch = core_.cluster.launch;
  const FamilyProfile& profile = profile_of(launch.chip->family);
  if (space == Space::kL1) return profile.l1_bytes;
  if (space == Space::kL0C) return profile.l0c_bytes;
  if (space == Space::kBias) return kBiasTableBytes;
  if (space == Space::kFixpipe) return kFixpipeBufferBytes;
  if (space != Space::kUb) return kL0InputBytes;
  return launch.unified_buffer_limit > 0
             ? std::min(launch.unified_buffer_limit, profile.unified_buffer_bytes)
             : profile.unified_buffer_bytes;
}

void LocalMemory::prepare(Space space, int64_t end, OriginId origin) {
  int64_t& prepared = prepared_[static_cast<int>(space)];
  end = round_up(end, kBlockBytes);
  if (end > prepared) write_garbage(start_of(space) + prepared, end - prepared, origin);
  prepared = std::max(prepared, end);
}

void LocalMemory::report_overflow(Space space, int64_t bytes) {
  const int64_t total = used(space) + bytes;
  const auto description = [&] {
    std::string lines =
        text("with these {} bytes the buffers take {}, but {} of {} has {}", bytes, total,
             name_of(space), core_.cluster.launch.chip->name, capacity(space));
    size_t listed = 0;
    for (const Buffer& buffer : buffers_) {
      if (space_at(buffer.position) != space || buffer.is_in_pool || ++listed > kMostBuffersListed)
        continue;
      lines += text("\n{} bytes from {}", buffer.bytes, place_and_text_of(buffer.made_at));
    }
    return listed > kMostBuffersListed
               ? text("{}\nand {} more buffers", lines, listed - kMostBuffersListed)
               : lines;
  };
  if (total > kSpaceBytes) core_.stop(Check::kUbOverflow, description);
  // A shipped kernel takes the part of the 950's buffer that the platform does not report.
  constexpr int64_t kWholeOn950 = 256 << 10;
  const KernelLaunch& launch = core_.cluster.launch;
  const bool has_reserve = space == Space::kUb && launch.chip->family == ChipFamily::k950 &&
                           launch.unified_buffer_limit == 0;
  const int64_t limit = has_reserve ? kWholeOn950 : capacity(space);
  // Only the first buffer that does not fit.
  if (total > limit) {
    if (used(space) <= limit) core_.error(Check::kUbOverflow, description);
  } else if (used(space) <= capacity(space)) {
    core_.warn(Check::kUbOverflow, [&] {
      return text("{}\nthe rest, up to {}, is thought to be kept for the compiler", description(),
                  limit);
    });
  }
}

Local LocalMemory::make_buffer(TPosition position, int64_t bytes, int place_in_queue) {
  core_.require_size("the size", bytes);
  const Space space = space_at(position);
  bytes = round_up(bytes, kBlockBytes);
  if (used(space) + bytes > capacity(space)) report_overflow(space, bytes);
  const int64_t begin = start_of(space) + used(space);
  prepare(space, used_[static_cast<int>(space)] += bytes,
          core_.origin_here("bytes that nothing wrote, in the buffer from"));
  buffers_.push_back({begin, bytes, position, core_.call.site, place_in_queue});
  return {begin, bytes, first_buffer_id_ + buffer_count() - 1, 0};
}

Local LocalMemory::make_buffer_at(int64_t address, TPosition position, int64_t bytes,
                                  int place_in_queue) {
  buffers_.push_back({address, bytes, position, core_.call.site, place_in_queue, true});
  return {address, bytes, first_buffer_id_ + buffer_count() - 1, 0};
}

int64_t LocalMemory::buffers_outside_pools() const {
  return std::ranges::count(buffers_, false, &Buffer::is_in_pool);
}

void LocalMemory::reset() {
  first_buffer_id_ += buffer_count();
  buffers_.clear();
  used_ = {};
}

Buffer* LocalMemory::buffer_of(const Local& tensor) {
  const auto place = static_cast<uint64_t>(tensor.buffer - first_buffer_id_);
  return place < buffers_.size() ? &buffers_[place] : nullptr;
}

Space LocalMemory::space_of(const Local& tensor) {
  if (const Buffer* buffer = buffer_of(tensor)) return space_at(buffer->position);
  if (is_placed(tensor)) return space_at(position_of(tensor));
  return static_cast<Space>(std::clamp<int64_t>(tensor.address / kSpaceBytes, 0, kSpaceCount - 1));
}

TPosition LocalMemory::position_of(const Local& tensor) {
  if (is_placed(tensor)) return static_cast<TPosition>(-1 - tensor.buffer);
  const Buffer* buffer = buffer_of(tensor);
  return buffer != nullptr ? buffer->position : TPosition::VECCALC;
}

Local LocalMemory::locate(TPosition position, uint64_t address) {
  const Space space = space_at(position);
  const uint64_t in_storage = address - reinterpret_cast<uintptr_t>(data(0));
  const bool is_pointer = in_storage < storage_.data.size();
  // On a device a pointer is only an offset, so it may be cast to another memory's.
  const auto found =
      static_cast<int64_t>(start_of(space) + (is_pointer ? in_storage % kSpaceBytes : address));
  if (is_pointer && exposure_[static_cast<int>(space)] == Exposure::kSomeBuffers) {
    for (int64_t i = buffer_count() - 1; i >= 0; --i) {
      const Buffer& buffer = buffers_[i];
      if (buffer.is_exposed && found >= buffer.begin && found < buffer.begin + buffer.bytes)
        return {found, buffer.begin + buffer.bytes - found, first_buffer_id_ + i, buffer.lease};
    }
  }
  return {found, 0, id_for_placed(position), 0};
}

void LocalMemory::expose(const Local& tensor) {
  const Space space = space_of(tensor);
  Exposure& exposure = exposure_[static_cast<int>(space)];
  if (Buffer* buffer = buffer_of(tensor)) {
    buffer->is_exposed = true;
    exposure = std::max(exposure, Exposure::kSomeBuffers);
  } else {
    prepare(space, capacity(space), 0);
    exposure = Exposure::kWhole;
  }
}

void LocalMemory::notice_raw_writes(const Local& tensor, int64_t address, int64_t bytes) {
  const Exposure exposure = exposure_[static_cast<int>(space_of(tensor))];
  if (exposure == Exposure::kNone) return;
  const Buffer* buffer = buffer_of(tensor);
  if (exposure == Exposure::kSomeBuffers && buffer != nullptr && !buffer->is_exposed) return;
  if (!any_set(shadow(address), bytes)) return;
  // A kernel may well write one or two bytes of the pattern, but hardly four.
  constexpr uint32_t kWord = kGarbagePattern * 0x10001U;
  constexpr int64_t kSize = sizeof(kWord);
  for (int64_t word = address / kSize * kSize; word < address + bytes; word += kSize) {
    const auto value = load_unaligned<uint32_t>(data(word));
    if (value == kWord) continue;
    const auto kept = kept_garbage_.find(word);
    if (kept == kept_garbage_.end() || kept->second != value) std::memset(shadow(word), 0, kSize);
  }
}

void LocalMemory::keep_garbage(int64_t address, int64_t bytes) {
  constexpr int64_t kSize = sizeof(uint32_t);
  for (int64_t word = address / kSize * kSize; word < address + bytes; word += kSize) {
    if (any_set(shadow(word), kSize)) kept_garbage_[word] = load_unaligned<uint32_t>(data(word));
  }
}

std::string LocalMemory::note_on(const char* operand, const Local& tensor) {
  const Buffer* buffer = buffer_of(tensor);
  if (is_placed(tensor)) {
    const Space space = space_of(tensor);
    return text("\n{} is placed by address, at byte {} of {}, which counts as its buffer", operand,
                static_cast<int64_t>(static_cast<uint64_t>(tensor.address) - start_of(space)),
                name_of(space));
  }
  return buffer != nullptr ? note_on_buffer(operand, *buffer)
                           : text("\n{} is in a buffer that its TPipe has given back", operand);
}

std::string LocalMemory::bytes_text(const char* operand, const Local& tensor, int64_t begin,
                                    int64_t end) {
  const Buffer* buffer = buffer_of(tensor);
  const int64_t home = buffer != nullptr ? buffer->begin : start_of(space_of(tensor));
  return text("bytes [{}, {}) of {}'s buffer", begin - home, end - home, operand);
}

void LocalMemory::require_buffer(const char* operand, const Local& tensor) {
  if (tensor.buffer != 0 && tensor.buffer < first_buffer_id_ + buffer_count()) return;
  core_.stop(Check::kUbBounds, [&] {
    return text("{} has no buffer: it must come from a TQue or a TBuf that InitBuffer was given",
                operand);
  });
}

void LocalMemory::require_aligned(const char* operand, const Local& tensor, int64_t alignment) {
  require_buffer(operand, tensor);
  if (tensor.address % alignment == 0) return;
  core_.error(Check::kUbAlignment, [&] {
    const Buffer* buffer = buffer_of(tensor);
    return text("{} starts at byte {} of its buffer, but must start at a multiple of {}{}", operand,
                tensor.address - (buffer != nullptr ? buffer->begin : start_of(space_of(tensor))),
                alignment, note_on(operand, tensor));
  });
}

void LocalMemory::require_inside(const char* operand, const Local& tensor, int64_t offset,
                                 int64_t bytes) {
  require_buffer(operand, tensor);
  const Space space = space_of(tensor);
  const Buffer* buffer = buffer_of(tensor);
  const int64_t home = buffer != nullptr ? buffer->begin : start_of(space);
  const int64_t room = buffer != nullptr ? buffer->bytes : capacity(space);
  // A wild offset must not overflow.
  const auto begin = static_cast<int64_t>(static_cast<uint64_t>(tensor.address) + offset - home);
  const auto end = static_cast<int64_t>(static_cast<uint64_t>(begin) + bytes);
  if (begin >= 0 && begin <= room && bytes >= 0 && bytes <= room - begin) {
    return prepare(space, home - start_of(space) + end, 0);
  }

  const auto description = [&] {
    return overrun_text(operand, begin, end, room) + note_on(operand, tensor);
  };
  const int64_t below = home - start_of(space);
  const int64_t limit = std::max(capacity(space), used(space)) - below;
  if (begin < -below || begin > limit || bytes < 0 || bytes > limit - begin)
    core_.stop(Check::kUbBounds, description);
  if (buffer != nullptr && begin >= 0 && end <= held_room(core_, tensor, *buffer)) {
    core_.warn(Check::kUbBounds, [&] {
      return description() +
             "\nthe rest lies in further buffers of its queue that the kernel holds";
    });
  } else {
    core_.error(Check::kUbBounds, description);
  }
  prepare(space, below + end, 0);
}

int64_t LocalMemory::access(const char* operand, const Local& tensor, int64_t offset, int64_t bytes,
                            pipe_t pipe, Use use) {
  require_inside(operand, tensor, offset, bytes);
  const Buffer* buffer = buffer_of(tensor);
  if (buffer != nullptr && buffer->lease != tensor.lease) {
    core_.warn(Check::kQueueUse, [&] {
      return text("{} is used after FreeTensor at {}{}", operand, place_of(buffer->freed_at),
                  note_on(operand, tensor));
    });
  }

  const int64_t address = tensor.address + offset;
  notice_raw_writes(tensor, address, bytes);
  check_watched(core_, operand, address, bytes, pipe, use);
  core_.note_access(address, use);
  // What an overrun does to the next buffer has been reported as that.
  const int64_t first = buffer != nullptr ? std::max(address, buffer->begin) : address;
  const int64_t last = buffer != nullptr ? std::min(address + bytes, buffer->begin + buffer->bytes)
                                         : address + bytes;
  Hazards& hazards = core_.hazards;
  const Epoch handed_over = buffer != nullptr ? buffer->handed_over : 0;
  const auto judge = [&](uint64_t begin, uint64_t end, const Stamp& earlier, Use earlier_use) {
    hazards.judge(
        {earlier, earlier_use, pipe, use, handed_over},
        [&] { return bytes_text(operand, tensor, begin, end); },
        [&] { return note_on(operand, tensor); });
  };
  const auto follow_write = [&](uint64_t begin, uint64_t end, const Stamp& write) {
    if (!core_.pipes.is_before(write, pipe)) return judge(begin, end, write, Use::kWrite);
    if (write.epoch <= handed_over || !hazards.may_overtake(write, pipe, use)) return;
    if (use == Use::kRead) return judge(begin, end, write, Use::kWrite);
    hazards.judge_later(write, operand, tensor, begin, end - begin);
  };
  if (use == Use::kRead && pipe == PIPE_S) {
    history_.for_each(first, last, [&](uint64_t begin, uint64_t end, const History& history) {
      follow_write(begin, end, history.write);
    });
    if (Overruns& overruns = core_.cluster.overruns; overruns.has_reads())
      overruns.note_scalar_use(core_, read(address, bytes).origin);
    return address;
  }
  history_.update(first, last, [&](uint64_t begin, uint64_t end, History& history) {
    follow_write(begin, end, history.write);
    if (use == Use::kRead) {
      history.reads[pipe - 1] = core_.stamp(pipe);
      return;
    }
    for (const Stamp& read : history.reads) {
      if (!core_.pipes.is_before(read, pipe)) judge(begin, end, read, Use::kRead);
    }
    history = {core_.stamp(pipe), {}};
  });
  if (use == Use::kWrite && bytes > 0) hazards.note_write();
  return address;
}

int64_t LocalMemory::bytes_before_overrun(const Local& tensor, int64_t offset, int64_t bytes) {
  const Buffer* buffer = buffer_of(tensor);
  if (buffer == nullptr) return bytes;
  // A wild offset must not overflow.
  const auto address = static_cast<int64_t>(static_cast<uint64_t>(tensor.address) + offset);
  const int64_t end = buffer->begin + buffer->bytes;
  if (address < buffer->begin || bytes <= end - address) return bytes;
  if (bytes <= buffer->begin + held_room(core_, tensor, *buffer) - address) return bytes;
  const Space space = space_at(buffer->position);
  const bool leaves_space = bytes > start_of(space) + capacity(space) - address;
  return leaves_space || !is_on(Check::kUbBounds) ? bytes : std::max<int64_t>(end - address, 0);
}

void LocalMemory::note_source(const char* operand, const Local& tensor, int64_t offset,
                              int64_t bytes, pipe_t pipe) {
  const int64_t inside = bytes_before_overrun(tensor, offset, bytes);
  if (inside > 0 || bytes == 0) access(operand, tensor, offset, inside, pipe, Use::kRead);
}

int64_t LocalMemory::source_address(const char* operand, const Local& tensor, int64_t offset,
                                    int64_t bytes) {
  const int64_t address = tensor.address + offset;
  const int64_t inside = bytes_before_overrun(tensor, offset, bytes);
  if (inside == bytes) return address;
  const OriginId origin = core_.cluster.overruns.note_read(
      core_, Check::kUbBounds, operand, [operand, address, bytes, buffer = *buffer_of(tensor)] {
        const int64_t begin = address - buffer.begin;
        return overrun_text(operand, begin, begin + bytes, buffer.bytes) +
               note_on_buffer(operand, buffer);
      });

  if (bytes + kBlockBytes > kLocalBytes - next_stand_in_) next_stand_in_ = kFirstStandIn;
  const int64_t stand_in = next_stand_in_ + address % kBlockBytes;
  std::memset(shadow(next_stand_in_), 0, stand_in - next_stand_in_);
  next_stand_in_ = round_up(stand_in + bytes, kBlockBytes);
  std::memcpy(data(stand_in), data(address), inside);
  std::memcpy(shadow(stand_in), shadow(address), inside);
  std::copy_n(origins() + address / kBlockBytes, ceil_div(inside, kBlockBytes),
              origins() + stand_in / kBlockBytes);
  write_garbage(stand_in + inside, bytes - inside, origin);
  return stand_in;
}

Shadowed LocalMemory::read(int64_t address, int64_t bytes) const {
  if (!any_set(shadow(address), bytes)) return {data(address)};
  Shadowed found = {data(address), shadow(address)};
  found.origin = origins()[(address + found.defined_bytes(bytes)) / kBlockBytes];
  return found;
}

void LocalMemory::write(int64_t address, int64_t bytes, const Shadowed& from) {
  std::memmove(data(address), from.data, bytes);
  if (from.shadow == nullptr) {
    std::memset(shadow(address), 0, bytes);
  } else {
    std::memmove(shadow(address), from.shadow, bytes);
    set_origin(address, bytes, from.origin);
  }
}

void LocalMemory::write_garbage(int64_t address, int64_t bytes, OriginId origin) {
  fill_with_garbage(data(address), bytes);
  std::fill_n(shadow(address), bytes, kUndefined);
  set_origin(address, bytes, origin);
}

// A block has the origin of its first garbage.
void LocalMemory::set_origin(int64_t address, int64_t bytes, OriginId origin) {
  if (bytes <= 0) return;
  const int64_t before = address % kBlockBytes;
  const int64_t first = address / kBlockBytes + (any_set(shadow(address - before), before) ? 1 : 0);
  std::fill(origins() + first, origins() + ceil_div(address + bytes, kBlockBytes), origin);
}

Value LocalMemory::value_at(int64_t address, int64_t bytes) const {
  const Shadowed found = read(address, bytes);
  Value value{0, found.shadow != nullptr, found.origin};
  std::memcpy(&value.bits, found.data, bytes);
  return value;
}

void LocalMemory::set_value(int64_t address, int64_t bytes, const Value& value) {
  std::memcpy(data(address), &value.bits, bytes);
  std::fill_n(shadow(address), bytes, value.is_garbage ? kUndefined : std::byte{0});
  if (value.is_garbage) set_origin(address, bytes, value.origin);
}

}  // namespace foothill::ascendc
