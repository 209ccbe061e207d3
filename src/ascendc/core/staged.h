// Bytes that a call has read and is rearranging, with the garbage among them.
#pragma once

#include <vector>

#include "ascendc/core/elements.h"
#include "ascendc/core/garbage.h"

namespace foothill::ascendc {

class Staged {
 public:
  // Makes it this many zeros.
  void reset(int64_t bytes);

  bool has_garbage() const { return has_garbage_; }
  std::byte* data(int64_t at) { return data_.data() + at; }
  const std::byte* data(int64_t at) const { return data_.data() + at; }
  // After this has been written directly, note_garbage must follow.
  std::byte* shadow(int64_t at) { return shadow_.data() + at; }
  void note_garbage(int64_t at, int64_t bytes, OriginId origin);

  Shadowed read(int64_t at, int64_t bytes) const;
  bool is_garbage(int64_t lane, int bits) const;
  OriginId origin_of(int64_t lane, int bits) const;

  // None of these makes garbage defined again.
  void fill(int64_t at, int64_t bytes, Element element, const Value& value);
  void write(int64_t at, int64_t bytes, const Shadowed& from);
  void copy_lane(int64_t lane, const Staged& from, int64_t from_lane, int bits);
  void spoil_lane(int64_t lane, int bits, OriginId origin);

 private:
  std::vector<std::byte> data_;
  std::vector<std::byte> shadow_;
  std::vector<OriginId> origins_;  // One for each block.
  bool has_garbage_ = false;
};

}  // namespace foothill::ascendc
