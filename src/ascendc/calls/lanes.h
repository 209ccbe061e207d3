// The loop of every vector call: masks, repeats and strides, with the rules that all share.
#pragma once

#include <algorithm>
#include <bitset>

#include "ascendc/core/cluster.h"

namespace foothill::ascendc {

using kernel::Extent;
using kernel::Operand;

constexpr int kMostChunkLanes = 1024;
constexpr int kMostRepeatLanes = 128;
constexpr Element kBit = {Type::kBool, 1};

inline bool is_given(const Operand& operand) { return operand.element.bits != 0; }

constexpr int lanes_in_repeat(int bits) {
  return std::min<int>(kMostRepeatLanes, kRepeatBytes * 8 / bits);
}

// Lanes that are read, computed and written together: one repeat, or in a count form several.
struct Chunk {
  int64_t repeat;
  int lanes;
  const std::bitset<kMostRepeatLanes>* mask;  // Null: every lane is on.

  bool is_on(int lane) const { return mask == nullptr || (*mask)[lane]; }
};

// Where an operand's lanes lie.
struct Track {
  Element element;
  int64_t address = 0;
  int64_t block_stride = 1;
  int64_t repeat_bytes = 0;

  int64_t address_of(int64_t repeat, int64_t lane) const {
    const int64_t byte = lane * element.bits / 8;
    return address + repeat * repeat_bytes + byte / kBlockBytes * block_stride * kBlockBytes +
           byte % kBlockBytes;
  }
};

class Sweep {
 public:
  // The widest operand decides how many lanes a repeat has.
  Sweep(Core& core, const Extent& extent, int widest_bits);

  Core& core() const { return core_; }
  int lanes_per_repeat() const { return lanes_per_repeat_; }
  int64_t repeats() const { return repeats_; }
  bool is_empty() const { return repeats_ == 0; }

  // Checks the operand's strides, alignment and bounds, and its order with other pipes.
  Track track(const char* name, const Operand& operand, Use use) const;
  // The same for a tensor whose repeats follow one another, or are all the first.
  Track packed_track(const char* name, const Local& tensor, Element element, Use use,
                     bool advances = true) const;

  // A source may be the destination, but must not overlap it otherwise.
  void check_overlap(const Track& dst, const char* name, const Track& source) const;

  void for_each_chunk(FunctionRef<void(const Chunk&)> visit) const;
  // The same, never more than one repeat at a time.
  void for_each_repeat(FunctionRef<void(const Chunk&)> visit) const;

 private:
  void read_mask(const Extent& extent);
  void visit_chunks(int repeats_each, FunctionRef<void(const Chunk&)> visit) const;
  // Returns the track to use, which for a source that runs past its buffer is a stand-in's.
  Track check(const char* name, const Local& tensor, Track track, Use use) const;

  Core& core_;
  bool is_count_form_;
  int lanes_per_repeat_;
  int64_t repeats_ = 0;
  int lanes_ = 0;  // Of each repeat but the last, up to the highest that is on.
  int last_lanes_ = 0;
  bool has_holes_ = false;
  std::bitset<kMostRepeatLanes> mask_;
};

// Rule checks for calls that have a loop of their own.
void check_repeat(Core& core, int64_t repeat, int64_t most = AscendC::MAX_REPEAT_TIMES);
void check_strides(Core& core, const char* name, const Operand& operand);
// Returns the address of `bytes` that the vector unit uses, from the tensor's start. For a source
// that runs past its buffer it is a stand-in's, so never read through the tensor's own.
int64_t vector_access(Core& core, const char* name, const Local& tensor, int64_t bytes, Use use,
                      int64_t alignment = kBlockBytes);

// What an earlier call left in a register. It stops the kernel if there was no such call.
template <class Kept>
const Kept& require_set(Core& core, const std::optional<Kept>& kept, const char* earlier) {
  if (!kept)
    core.stop(Check::kBadArgument, [&] { return text("this needs {} before it", earlier); });
  return *kept;
}

// Stores floats, rounded to nearest. Unlike encode, it saturates integers.
void narrow(Element to_type, const float* from, int64_t count, std::byte* to);

// Cast's work, for a call that has been entered.
void cast_lanes(Core& core, const Extent& extent, const Operand& dst, const Operand& src,
                kernel::RoundMode mode);

// Room for a chunk of the widest lanes.
struct ChunkBytes {
  alignas(kBlockBytes) std::byte data[kMostChunkLanes * 8];
  std::byte shadow[kMostChunkLanes * 8];
};

// A tensor or a scalar, a chunk at a time.
class Source {
 public:
  Source(const Sweep& sweep, const char* name, const Operand& operand);
  Source(const Sweep& sweep, const Track& track) : memory_(sweep.core().memory), track_(track) {}

  Element element() const { return track_.element; }
  // Valid until the next load, or a store.
  Shadowed load(const Chunk& chunk);

 private:
  friend class Destination;

  LocalMemory& memory_;
  Track track_;
  const char* name_ = "";
  std::optional<Value> scalar_;
  int scalar_lanes_ = 0;
  ChunkBytes bytes_;
};

class Destination {
 public:
  Destination(const Sweep& sweep, const Track& track) : sweep_(sweep), track_(track) {}
  // Give it the sources, to check that none overlaps it.
  Destination(const Sweep& sweep, const Operand& operand,
              std::initializer_list<const Source*> sources);

  const Track& track() const { return track_; }
  std::byte* data() { return bytes_.data; }

  // The chunk's shadow, which starts clear, for a result with garbage from `origin` at `lane`. The
  // lowest lane gives the chunk its origin, since kernels drop lanes from the end.
  std::byte* shadow(const Chunk& chunk, OriginId origin, int lane = 0);
  // Makes each lane garbage where the source's has any.
  void inherit_garbage(const Chunk& chunk, const Shadowed& source, Element source_element);

  // Lanes that are off keep their values.
  void store(const Chunk& chunk);

 private:
  const Sweep& sweep_;
  Track track_;
  std::optional<OriginId> origin_;
  int lane_of_origin_ = 0;
  ChunkBytes bytes_;
};

}  // namespace foothill::ascendc
