// Memory that nothing has written holds garbage, and a shadow bit for each of its bits says so.
// Computing on garbage is legal. It is reported when it reaches an output.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "ascendc/core/findings.h"

namespace foothill::ascendc {

// NaN as a half, a bfloat16_t and a float, so that it shows even after scalar arithmetic.
constexpr uint16_t kGarbagePattern = 0x7FE5;
constexpr std::byte kUndefined{0xFF};

inline std::byte garbage_at(const std::byte* address) {
  return static_cast<std::byte>(kGarbagePattern >>
                                (8 * (reinterpret_cast<uintptr_t>(address) % 2)));
}

inline void fill_with_garbage(std::byte* to, int64_t bytes) {
  const uint16_t pair =
      static_cast<uint16_t>(garbage_at(to)) | static_cast<uint16_t>(garbage_at(to + 1)) << 8;
  for (int64_t i = 0; i + 1 < bytes; i += 2) std::memcpy(to + i, &pair, 2);
  if (bytes % 2 != 0) to[bytes - 1] = garbage_at(to + bytes - 1);
}

inline bool any_set(const std::byte* shadow, int64_t bytes) {
  return bytes > 0 &&
         (shadow[0] != std::byte{0} || std::memcmp(shadow, shadow + 1, bytes - 1) != 0);
}

// Where garbage came from, as a number that is small enough to keep beside it.
using OriginId = uint16_t;

struct Origin {
  const char* what;  // Goes on: "... add.cpp:12", if there is a site.
  Site site;
  const char* operand = nullptr;  // Only to tell one call's origins apart.

  bool operator==(const Origin&) const = default;
};

class Origins {
 public:
  OriginId id_of(const Origin& origin) {
    for (size_t i = 0; i < known_.size(); ++i) {
      if (known_[i] == origin) return i;
    }
    known_.push_back(origin);
    return known_.size() - 1;
  }

  const Origin& operator[](OriginId id) const { return known_[id < known_.size() ? id : 0]; }

 private:
  std::vector<Origin> known_ = {{"local memory outside every buffer", nullptr}};
};

// Bytes with their shadow, which is null if all of them are defined.
struct Shadowed {
  const std::byte* data = nullptr;
  const std::byte* shadow = nullptr;
  OriginId origin = 0;  // Of the first garbage.

  // How many of its first `bytes` come before any garbage.
  int64_t defined_bytes(int64_t bytes) const {
    if (shadow == nullptr) return bytes;
    const auto is_garbage = [](std::byte bits) { return bits != std::byte{0}; };
    return std::find_if(shadow, shadow + bytes, is_garbage) - shadow;
  }
};

// One element of up to 64 bits.
struct Value {
  uint64_t bits = 0;
  bool is_garbage = false;
  OriginId origin = 0;
};

// A result is garbage if what it depends on is.
constexpr Value depending(Value result, const Value& on) {
  if (on.is_garbage && !result.is_garbage) return {result.bits, true, on.origin};
  return result;
}

}  // namespace foothill::ascendc
