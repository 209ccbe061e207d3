#include "ascendc/core/staged.h"

#include <algorithm>
#include <cstring>

#include "ascendc/core/local_memory.h"
#include "base/arithmetic.h"

namespace foothill::ascendc {

void Staged::reset(int64_t bytes) {
  data_.assign(bytes, std::byte{0});
  shadow_.assign(bytes, std::byte{0});
  origins_.resize(ceil_div(bytes, kBlockBytes));
  has_garbage_ = false;
}

void Staged::note_garbage(int64_t at, int64_t bytes, OriginId origin) {
  std::fill(origins_.begin() + at / kBlockBytes,
            origins_.begin() + ceil_div(at + bytes, kBlockBytes), origin);
  has_garbage_ = true;
}

Shadowed Staged::read(int64_t at, int64_t bytes) const {
  const std::byte* shadow = shadow_.data() + at;
  if (!has_garbage_ || !any_set(shadow, bytes)) return {data(at)};
  const std::byte* first =
      std::find_if(shadow, shadow + bytes, [](std::byte bits) { return bits != std::byte{0}; });
  return {data(at), shadow, origins_[(first - shadow_.data()) / kBlockBytes]};
}

bool Staged::is_garbage(int64_t lane, int bits) const {
  return has_garbage_ && lane_at(shadow_.data(), lane, bits) != 0;
}

OriginId Staged::origin_of(int64_t lane, int bits) const {
  return origins_[lane * bits / 8 / kBlockBytes];
}

void Staged::fill(int64_t at, int64_t bytes, Element element, const Value& value) {
  for (int64_t lane = 0; lane < bytes * 8 / element.bits; ++lane)
    set_lane(data(at), lane, element.bits, value.bits);
  if (!value.is_garbage || bytes == 0) return;
  std::fill_n(shadow(at), bytes, kUndefined);
  note_garbage(at, bytes, value.origin);
}

void Staged::write(int64_t at, int64_t bytes, const Shadowed& from) {
  std::memcpy(data(at), from.data, bytes);
  if (from.shadow == nullptr) return;
  std::memcpy(shadow(at), from.shadow, bytes);
  note_garbage(at, bytes, from.origin);
}

void Staged::copy_lane(int64_t lane, const Staged& from, int64_t from_lane, int bits) {
  // With a constant width, the usual case is one load and one store.
  if (bits == 16) {
    set_lane(data(0), lane, 16, lane_at(from.data(0), from_lane, 16));
  } else {
    set_lane(data(0), lane, bits, lane_at(from.data(0), from_lane, bits));
  }
  if (from.is_garbage(from_lane, bits)) spoil_lane(lane, bits, from.origin_of(from_lane, bits));
}

void Staged::spoil_lane(int64_t lane, int bits, OriginId origin) {
  set_lane(shadow(0), lane, bits, ~uint64_t{0});
  note_garbage(lane * bits / 8, 1, origin);
}

}  // namespace foothill::ascendc
