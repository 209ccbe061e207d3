#include "ascendc/calls/lanes.h"

#include <algorithm>
#include <cstring>

#include "base/arithmetic.h"
#include "base/view.h"

namespace foothill::ascendc {
namespace {

constexpr int64_t kLargestRepeatStride = 255;
constexpr int64_t kLargestBlockStride = 65535;
// A negative count that became unsigned must not run for hours.
constexpr int64_t kMostRepeatsRun = int64_t{1} << 20;

// Calls visit(lane, count) for each run of lanes that are on and lie side by side.
template <class Visit>
void for_each_run(const Track& track, const Chunk& chunk, const Visit& visit) {
  const int together = track.block_stride == 1 ? chunk.lanes : kBlockBytes * 8 / track.element.bits;
  for (int lane = 0; lane < chunk.lanes;) {
    int end = std::min(chunk.lanes, (lane / together + 1) * together);
    if (chunk.mask != nullptr) {
      const int limit = end;
      for (end = lane; end < limit && chunk.is_on(end);) ++end;
    }
    if (end > lane) visit(lane, end - lane);
    lane = std::max(end, lane + 1);
  }
}

void mask_first_lanes(Core& core, uint64_t lanes, uint64_t most) {
  if (lanes > most) {
    core.error(Check::kMaskLimit, [&] {
      return text("mask is {}, but a repeat of this type has {} lanes", lanes, most);
    });
  }
  const auto low_bits = [](uint64_t count) {
    return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
  };
  core.vector.mask[0] = low_bits(lanes);
  core.vector.mask[1] = lanes > 64 ? low_bits(lanes - 64) : 0;
}

void require_unified_buffer(Core& core, const char* name, const Local& tensor) {
  if (core.memory.space_of(tensor) == Space::kUb) return;
  core.error(Check::kBadArgument, [&] {
    return text("{} must be in the Unified Buffer{}", name, core.memory.note_on(name, tensor));
  });
}

}  // namespace

void check_repeat(Core& core, int64_t repeat, int64_t most) {
  if (repeat >= 0 && repeat <= most) return;
  const auto description = [&] {
    return text("repeat is {}, but must be from 0 to {}", repeat, most);
  };
  if (repeat < 0 || repeat > kMostRepeatsRun) core.stop(Check::kRepeatLimit, description);
  core.warn(Check::kRepeatLimit, description);
}

void check_strides(Core& core, const char* name, const Operand& operand) {
  core.require_size("a block stride", operand.block_stride);
  core.require_size("a repeat stride", operand.repeat_stride);
  const bool repeat_fits = operand.repeat_stride <= kLargestRepeatStride;
  if (repeat_fits && operand.block_stride <= kLargestBlockStride) return;
  core.warn(Check::kRepeatLimit, [&] {
    return text("{}'s {} stride is {}, but the device's field is thought to hold at most {}", name,
                repeat_fits ? "block" : "repeat",
                repeat_fits ? operand.block_stride : operand.repeat_stride,
                repeat_fits ? kLargestBlockStride : kLargestRepeatStride);
  });
}

int64_t vector_access(Core& core, const char* name, const Local& tensor, int64_t bytes, Use use,
                      int64_t alignment) {
  core.memory.require_aligned(name, tensor, alignment);
  require_unified_buffer(core, name, tensor);
  return use == Use::kRead ? core.memory.access_source(name, tensor, 0, bytes, core.pipe())
                           : core.memory.access(name, tensor, 0, bytes, core.pipe(), use);
}

Sweep::Sweep(Core& core, const Extent& extent, int widest_bits)
    : core_(core),
      is_count_form_(extent.form == Extent::kCount),
      lanes_per_repeat_(lanes_in_repeat(widest_bits)) {
  if (core.skips_vector_work()) return;
  VectorState& state = core.vector;
  if (!is_count_form_ && !state.mask_counts) {
    check_repeat(core, extent.repeat);
    read_mask(extent);
    repeats_ = lanes_ > 0 ? extent.repeat : 0;
    return;
  }

  if (extent.form == Extent::kRepeat)
    state.mask[0] = extent.mask.bits != nullptr ? extent.mask.bits[0] : extent.mask.lanes;
  const int64_t count = is_count_form_ ? extent.mask.lanes : static_cast<int64_t>(state.mask[0]);
  core.require_size(
      is_count_form_ ? "the count" : "the mask, which counts elements after SetMaskCount,", count);
  if (is_count_form_) state = {.dequantisation_scale = state.dequantisation_scale};
  repeats_ = ceil_div<int64_t>(count, lanes_per_repeat_);
  if (!is_count_form_ && repeats_ > kMostRepeatsRun) check_repeat(core, repeats_);
  lanes_ = lanes_per_repeat_;
  last_lanes_ = static_cast<int>(count - (repeats_ - 1) * lanes_per_repeat_);
}

void Sweep::read_mask(const Extent& extent) {
  uint64_t(&words)[2] = core_.vector.mask;
  if (extent.form == Extent::kRepeat && extent.mask.bits != nullptr) {
    words[0] = extent.mask.bits[0];
    words[1] = lanes_per_repeat_ > 64 ? extent.mask.bits[1] : 0;
  } else if (extent.form == Extent::kRepeat) {
    mask_first_lanes(core_, extent.mask.lanes, lanes_per_repeat_);
  }
  mask_ = std::bitset<kMostRepeatLanes>(words[1]) << 64 | std::bitset<kMostRepeatLanes>(words[0]);
  mask_ &= ~std::bitset<kMostRepeatLanes>() >> (kMostRepeatLanes - lanes_per_repeat_);
  for (lanes_ = lanes_per_repeat_; lanes_ > 0 && !mask_[lanes_ - 1];) --lanes_;
  last_lanes_ = lanes_;
  has_holes_ = mask_.count() != static_cast<size_t>(lanes_);
}

void Sweep::visit_chunks(int repeats_each, FunctionRef<void(const Chunk&)> visit) const {
  for (int64_t repeat = 0; repeat < repeats_; repeat += repeats_each) {
    const int64_t end = std::min(repeats_, repeat + repeats_each);
    const auto lanes =
        static_cast<int>((end - repeat - 1) * lanes_ + (end == repeats_ ? last_lanes_ : lanes_));
    visit({repeat, lanes, has_holes_ ? &mask_ : nullptr});
  }
}

void Sweep::for_each_chunk(FunctionRef<void(const Chunk&)> visit) const {
  visit_chunks(is_count_form_ ? kMostChunkLanes / lanes_per_repeat_ : 1, visit);
}

void Sweep::for_each_repeat(FunctionRef<void(const Chunk&)> visit) const { visit_chunks(1, visit); }

Track Sweep::check(const char* name, const Local& tensor, Track track, Use use) const {
  if (is_empty()) return track;
  if (is_count_form_) {
    const int64_t lanes =
        track.repeat_bytes == 0 && repeats_ > 1 ? lanes_ : (repeats_ - 1) * lanes_ + last_lanes_;
    track.address = vector_access(core_, name, tensor, bytes_in(track.element, lanes), use);
    return track;
  }
  core_.memory.require_aligned(name, tensor);
  require_unified_buffer(core_, name, tensor);
  ByteRange pending;
  int64_t reach = 0;
  const auto flush = [&] {
    if (pending.size() == 0) return;
    reach = std::max(reach, pending.end);
    if (use == Use::kRead) {
      core_.memory.note_source(name, tensor, pending.begin, pending.size(), core_.pipe());
    } else {
      core_.memory.access(name, tensor, pending.begin, pending.size(), core_.pipe(), use);
    }
  };
  const Track relative = {track.element, 0, track.block_stride, track.repeat_bytes};
  for_each_repeat([&](const Chunk& chunk) {
    for_each_run(relative, chunk, [&](int lane, int count) {
      const int64_t begin = relative.address_of(chunk.repeat, lane);
      const int64_t end =
          relative.address_of(chunk.repeat, lane + count - 1) + bytes_in(track.element, 1);
      if (begin < pending.begin || begin > pending.end) {
        flush();
        pending = {begin, end};
      }
      pending.end = std::max(pending.end, end);
    });
  });
  flush();
  if (use == Use::kRead) track.address = core_.memory.source_address(name, tensor, 0, reach);
  return track;
}

Track Sweep::track(const char* name, const Operand& operand, Use use) const {
  if (is_count_form_) return packed_track(name, operand.tensor, operand.element, use);
  check_strides(core_, name, operand);
  const Track track = {operand.element, operand.tensor.address, operand.block_stride,
                       operand.repeat_stride * kBlockBytes};
  return check(name, operand.tensor, track, use);
}

Track Sweep::packed_track(const char* name, const Local& tensor, Element element, Use use,
                          bool advances) const {
  const Track track = {element, tensor.address, 1,
                       advances ? bytes_in(element, lanes_per_repeat_) : 0};
  return check(name, tensor, track, use);
}

void Sweep::check_overlap(const Track& dst, const char* name, const Track& source) const {
  const auto is_dense = [&](const Track& track) {
    return track.repeat_bytes == bytes_in(track.element, lanes_);
  };
  if (is_empty() || has_holes_ || dst.block_stride != 1 || source.block_stride != 1) return;
  // Where repeats leave gaps, the first stands for all.
  const int64_t lanes = repeats_ == 1 || (is_dense(dst) && is_dense(source))
                            ? (repeats_ - 1) * lanes_ + last_lanes_
                            : lanes_;
  const int64_t dst_bytes = bytes_in(dst.element, lanes);
  const int64_t source_bytes = bytes_in(source.element, lanes);
  const int64_t distance = source.address - dst.address;
  if (distance == 0 && (dst_bytes <= source_bytes || lanes <= lanes_)) return;
  core_.forbid_overlap(dst_bytes, name, source_bytes, distance);
}

Source::Source(const Sweep& sweep, const char* name, const Operand& operand)
    : memory_(sweep.core().memory), track_{operand.element}, name_(name) {
  if (operand.is_scalar) {
    scalar_ = sweep.core().scalar(operand.element, operand.scalar_bits);
  } else {
    track_ = sweep.track(name, operand, Use::kRead);
  }
}

Shadowed Source::load(const Chunk& chunk) {
  const int64_t bytes = bytes_in(element(), chunk.lanes);
  if (scalar_) {
    for (; scalar_lanes_ < chunk.lanes; ++scalar_lanes_)
      set_lane(bytes_.data, scalar_lanes_, element().bits, scalar_->bits);
    if (!scalar_->is_garbage) return {bytes_.data};
    std::fill_n(bytes_.shadow, bytes, kUndefined);
    return {bytes_.data, bytes_.shadow, scalar_->origin};
  }
  if (track_.block_stride == 1) return memory_.read(track_.address_of(chunk.repeat, 0), bytes);

  Shadowed gathered = {bytes_.data};
  for_each_run(track_, {chunk.repeat, chunk.lanes, nullptr}, [&](int lane, int count) {
    const int64_t address = track_.address_of(chunk.repeat, lane);
    const Shadowed block = memory_.read(address, bytes_in(element(), count));
    std::memcpy(bytes_.data + bytes_in(element(), lane), block.data, bytes_in(element(), count));
    std::memcpy(bytes_.shadow + bytes_in(element(), lane), memory_.shadow(address),
                bytes_in(element(), count));
    if (block.shadow != nullptr && gathered.shadow == nullptr)
      gathered = {bytes_.data, bytes_.shadow, block.origin};
  });
  return gathered;
}

Destination::Destination(const Sweep& sweep, const Operand& operand,
                         std::initializer_list<const Source*> sources)
    : Destination(sweep, sweep.track("dst", operand, Use::kWrite)) {
  for (const Source* source : sources) {
    if (!source->scalar_) sweep.check_overlap(track_, source->name_, source->track_);
  }
}

std::byte* Destination::shadow(const Chunk& chunk, OriginId origin, int lane) {
  if (!origin_) std::memset(bytes_.shadow, 0, bytes_in(track_.element, chunk.lanes));
  if (!origin_ || lane < lane_of_origin_) {
    origin_ = origin;
    lane_of_origin_ = lane;
  }
  return bytes_.shadow;
}

void Destination::inherit_garbage(const Chunk& chunk, const Shadowed& source,
                                  Element source_element) {
  for (int lane = 0; source.shadow != nullptr && lane < chunk.lanes; ++lane) {
    if (lane_at(source.shadow, lane, source_element.bits) == 0 || !chunk.is_on(lane)) continue;
    set_lane(shadow(chunk, source.origin, lane), lane, track_.element.bits, ~uint64_t{0});
  }
}

void Destination::store(const Chunk& chunk) {
  LocalMemory& memory = sweep_.core().memory;
  const int bits = track_.element.bits;
  for_each_run(track_, chunk, [&](int lane, int count) {
    const int64_t address = track_.address_of(chunk.repeat, lane);
    if (lane * bits % 8 == 0 && count * bits % 8 == 0) {
      const int64_t offset = lane * bits / 8;
      return memory.write(
          address, count * bits / 8,
          {bytes_.data + offset, origin_ ? bytes_.shadow + offset : nullptr, origin_.value_or(0)});
    }
    const int first = lane % (8 / bits);  // Within its byte.
    for (int i = 0; i < count; ++i) {
      set_lane(memory.data(address), first + i, bits, lane_at(bytes_.data, lane + i, bits));
      set_lane(memory.shadow(address), first + i, bits,
               origin_ ? lane_at(bytes_.shadow, lane + i, bits) : 0);
    }
    if (origin_) memory.set_origin(address, bytes_in(track_.element, first + count), *origin_);
  });
  origin_.reset();
}

}  // namespace foothill::ascendc

namespace foothill::kernel {

using namespace ascendc;

void set_mask(uint64_t high, uint64_t low) {
  VectorState& state = enter("SetVectorMask").vector;
  state.mask[0] = low;
  state.mask[1] = high;
}

void set_mask_lanes(int64_t lanes, Element element) {
  Core& core = enter("SetVectorMask");
  if (core.vector.mask_counts) {
    core.vector.mask[0] = lanes;
  } else {
    mask_first_lanes(core, lanes, lanes_in_repeat(element.bits));
  }
}

void set_mask_mode(AscendC::MaskMode mode) {
  enter("SetMaskMode").vector.mask_counts = mode == AscendC::MaskMode::COUNTER;
}

void use_as_scratch(const char* call, const Local& scratch) {
  Core& core = enter(call);
  if (!core.skips_vector_work()) vector_access(core, "tmp", scratch, 0, Use::kWrite);
}

}  // namespace foothill::kernel
