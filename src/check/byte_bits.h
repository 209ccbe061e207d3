// A bit for each byte of some memory. Only the pages of it that have had a bit set take room.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

#include "base/function_ref.h"
#include "base/view.h"

namespace foothill::check {

class ByteBits {
 public:
  bool exists() const { return words_ != nullptr; }

  // Comes before the functions below. It does nothing the second time.
  void make(int64_t bytes) {
    if (exists()) return;
    words_.reset(static_cast<uint64_t*>(std::calloc(bytes / kBits + 1, sizeof(uint64_t))));
    if (!exists()) throw std::bad_alloc();
  }

  bool get(int64_t byte) const { return (words_[byte / kBits] >> byte % kBits & 1) != 0; }

  void set(ByteRange bytes, bool value) {
    for (int64_t at = bytes.begin; at < bytes.end;) {
      const int64_t count = std::min(bytes.end - at, kBits - at % kBits);
      const uint64_t mask = ~uint64_t{0} >> (kBits - count) << at % kBits;
      uint64_t& word = words_[at / kBits];
      if (value) {
        word |= mask;
      } else if (word != 0) {  // So that untouched pages stay so.
        word &= ~mask;
      }
      at += count;
    }
  }

  // The first byte with that value, or else `end`.
  int64_t next(int64_t from, int64_t end, bool value) const {
    for (; from < end; from += kBits - from % kBits) {
      const uint64_t word = words_[from / kBits];
      const uint64_t rest = (value ? word : ~word) >> from % kBits;
      if (rest != 0) return std::min(end, from + std::countr_zero(rest));
    }
    return end;
  }

  // Stops, and returns false, when `visit` does.
  bool for_each_stretch(ByteRange bytes, bool value, FunctionRef<bool(ByteRange)> visit) const {
    for (int64_t at = next(bytes.begin, bytes.end, value); at < bytes.end;) {
      const int64_t end = next(at, bytes.end, !value);
      if (!visit({at, end})) return false;
      at = next(end, bytes.end, value);
    }
    return true;
  }

 private:
  static constexpr int64_t kBits = 64;

  std::unique_ptr<uint64_t[], void (*)(void*)> words_{nullptr, std::free};
};

}  // namespace foothill::check
