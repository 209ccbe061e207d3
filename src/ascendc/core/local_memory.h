// A core's own memories, the buffers in them, and the rules for touching those.
#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "ascendc/core/garbage.h"
#include "ascendc/core/mapping.h"
#include "ascendc/core/pipe_order.h"
#include "ascendc/language/operands.h"
#include "base/interval_map.h"

namespace foothill::ascendc {

using AscendC::TPosition;
using kernel::Local;

class Core;

constexpr int64_t kBlockBytes = 32;
constexpr int64_t kRepeatBytes = 256;

// They lie in one range of addresses, each with far more room than a chip has, so that a kernel
// can go on after it overflows one.
enum class Space { kUb, kL1, kL0A, kL0B, kL0C, kBias, kFixpipe };
constexpr int kSpaceCount = 7;
constexpr int64_t kSpaceBytes = int64_t{2} << 20;
// After the spaces lie the stand-ins for a call's sources that run past their buffers.
constexpr int64_t kFirstStandIn = kSpaceCount * kSpaceBytes;
constexpr int64_t kLocalBytes = kFirstStandIn + 4 * kSpaceBytes;

const char* name_of(Space space);
const char* name_of(TPosition position);

// The pages behind a LocalMemory. They are used again by one core after another.
struct LocalStorage {
  GuardedMapping data{kLocalBytes};
  GuardedMapping shadow{kLocalBytes};
  GuardedMapping origins{kLocalBytes / kBlockBytes * sizeof(OriginId)};
};

struct Buffer {
  int64_t begin = 0;
  int64_t bytes = 0;
  TPosition position = TPosition::VECCALC;
  Site made_at = nullptr;
  int place_in_queue = -1;  // -1 for a TBuf.
  bool is_in_pool = false;  // It lies inside a TBufPool's buffer.
  bool is_exposed = false;  // The kernel has a raw pointer to it.
  int32_t user_tag = 0;

  // The rest is for a queue's buffer.
  int64_t lease = 0;  // Tensors with another have been freed.
  Site freed_at = nullptr;
  Epoch handed_over = 0;  // The queue has ordered the accesses up to here.
};

enum class Use { kRead, kWrite };

class LocalMemory {
 public:
  LocalMemory(Core& core, LocalStorage& storage) : core_(core), storage_(storage) {}

  // Returns the whole of a new buffer.
  Local make_buffer(TPosition position, int64_t bytes, int place_in_queue);
  // The same, for bytes of a pool.
  Local make_buffer_at(int64_t address, TPosition position, int64_t bytes, int place_in_queue);
  // Gives back every buffer. The bytes stay as they are.
  void reset();
  // Null if the tensor has none, or had it before a reset.
  Buffer* buffer_of(const Local& tensor);
  int64_t buffer_count() const { return std::ssize(buffers_); }
  int64_t buffers_outside_pools() const;
  // Where the tensor lies and where its buffer was made, as a further line of a description.
  std::string note_on(const char* operand, const Local& tensor);
  // "bytes [0, 32) of dst's buffer", from addresses.
  std::string bytes_text(const char* operand, const Local& tensor, int64_t begin, int64_t end);

  int64_t capacity(Space space) const;
  int64_t used(Space space) const { return used_[static_cast<int>(space)]; }
  Space space_of(const Local& tensor);
  TPosition position_of(const Local& tensor);

  // What an offset or a raw pointer means in a position's memory. A pointer into a buffer that was
  // exposed is held to that buffer, and all else only to the memory.
  Local locate(TPosition position, uint64_t address);
  // The kernel is given a raw pointer to the tensor, and may write through it unseen.
  void expose(const Local& tensor);
  // Where that is so, garbage that has lost its value counts as written. Its value is the pattern,
  // or what keep_garbage found.
  void notice_raw_writes(const Local& tensor, int64_t address, int64_t bytes);
  // For garbage that a call has computed and written.
  void keep_garbage(int64_t address, int64_t bytes);
  // For when raw writes are so likely that one may well have left the same value.
  void forget_kept_garbage() { kept_garbage_.clear(); }

  // Each reports what is wrong, and stops the kernel if it cannot go on.
  void require_buffer(const char* operand, const Local& tensor);
  void require_aligned(const char* operand, const Local& tensor, int64_t alignment = kBlockBytes);
  void require_inside(const char* operand, const Local& tensor, int64_t offset, int64_t bytes);
  // Comes before any use of bytes by the functions below. It checks their bounds and that the
  // pipe has waited for other pipes, and returns their address.
  int64_t access(const char* operand, const Local& tensor, int64_t offset, int64_t bytes,
                 pipe_t pipe, Use use);
  // The same for a read of lanes, which may run on past the buffer. Then the address is that of a
  // stand-in with garbage in those lanes, which lasts until the call ends.
  [[nodiscard]] int64_t access_source(const char* operand, const Local& tensor, int64_t offset,
                                      int64_t bytes, pipe_t pipe) {
    note_source(operand, tensor, offset, bytes, pipe);
    return source_address(operand, tensor, offset, bytes);
  }
  // Its two halves, for a source with gaps: the first for each part, and the second for the whole.
  void note_source(const char* operand, const Local& tensor, int64_t offset, int64_t bytes,
                   pipe_t pipe);
  int64_t source_address(const char* operand, const Local& tensor, int64_t offset, int64_t bytes);
  void end_call() { next_stand_in_ = kFirstStandIn; }

  // Of one byte. Its epoch is 0 if there was none.
  Stamp latest_write(int64_t address) const {
    Stamp write;
    history_.for_each(address, address + 1,
                      [&](uint64_t, uint64_t, const History& history) { write = history.write; });
    return write;
  }

  std::byte* data(int64_t address) const { return storage_.data.data() + address; }
  std::byte* shadow(int64_t address) const { return storage_.shadow.data() + address; }
  Shadowed read(int64_t address, int64_t bytes) const;
  void write(int64_t address, int64_t bytes, const Shadowed& from);
  void write_garbage(int64_t address, int64_t bytes, OriginId origin);
  // For bytes whose shadow has been written directly.
  void set_origin(int64_t address, int64_t bytes, OriginId origin);

  Value value_at(int64_t address, int64_t bytes) const;
  void set_value(int64_t address, int64_t bytes, const Value& value);

 private:
  struct History {
    Stamp write;
    // The latest by each pipe after PIPE_S, whose reads finish before the next call is made.
    std::array<Stamp, kPipeCount - 1> reads;

    bool operator==(const History&) const = default;
  };

  enum class Exposure : uint8_t { kNone, kSomeBuffers, kWhole };

  OriginId* origins() const { return reinterpret_cast<OriginId*>(storage_.origins.data()); }
  void prepare(Space space, int64_t end, OriginId origin);
  // How many of the bytes lie in the buffer, if a read may run on past it. Otherwise all of them.
  int64_t bytes_before_overrun(const Local& tensor, int64_t offset, int64_t bytes);
  void report_overflow(Space space, int64_t bytes);

  Core& core_;
  LocalStorage& storage_;
  std::vector<Buffer> buffers_;
  int64_t first_buffer_id_ = 1;
  std::array<int64_t, kSpaceCount> used_{};
  std::array<int64_t, kSpaceCount> prepared_{};  // Beyond this lie an earlier core's bytes.
  std::array<Exposure, kSpaceCount> exposure_{};
  int64_t next_stand_in_ = kFirstStandIn;
  IntervalMap<History> history_;
  std::unordered_map<int64_t, uint32_t> kept_garbage_;  // Words, by their addresses.
};

}  // namespace foothill::ascendc
