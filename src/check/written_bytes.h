// Which bytes of one allocation have been written.
//
// Long runs are kept as ranges and short strided ones as bits, so it never needs much more than an
// eighth of the allocation, and usually nothing. Memory that code can write unseen is baited:
// filled with a pattern, and taken as written where that has changed.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/footprint.h"
#include "base/interval_map.h"
#include "check/byte_bits.h"
#include "check/gaps.h"

namespace foothill::check {

class WrittenBytes {
 public:
  // `data` must have room up to the next multiple of 8 bytes.
  WrittenBytes(std::byte* data, int64_t size) : data_(data), size_(size) {}

  void mark(const Footprint& bytes);
  void unmark(ByteRange bytes);
  void unmark(const Gaps& gaps);
  // Too many bytes to fill are left in doubt instead. A read then finds them written, and warns.
  void bait(ByteRange bytes);

  // Visits the stretches that are not written. Stops, and returns false, when `visit` does.
  bool for_each_gap(const Footprint& bytes, FunctionRef<bool(ByteRange)> visit);
  std::optional<ByteRange> first_gap(const Footprint& bytes);
  bool has_none_of(const Footprint& bytes);

 private:
  bool is_solid(ByteRange bytes) const;
  bool is_remembered(const Footprint& bytes) const;
  void remember(const Footprint& bytes);
  void mark_solid(ByteRange bytes);
  bool visit_gaps(ByteRange bytes, FunctionRef<bool(ByteRange)> visit) const;
  void collect_bait(ByteRange bytes);
  void settle_doubt(ByteRange bytes);

  std::byte* data_;
  int64_t size_;
  IntervalMap<bool> solid_;
  IntervalMap<bool> baited_;
  IntervalMap<bool> in_doubt_;
  IntervalMap<bool> seen_by_bait_;  // Each is written, baited or in doubt.
  ByteBits bits_;
  std::vector<Footprint> remembered_;  // The latest strided views that are wholly written.
};

}  // namespace foothill::check
