// Element-wise kernels work on rows: adjacent elements, at any alignment.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/arithmetic.h"

namespace foothill {

constexpr int kMaxRowInputs = 2;

// A RowKernel is only given whole blocks of this many elements. Pipeline does the rest of a row.
constexpr size_t kRowBlock = 64;

constexpr ptrdiff_t kUsualLead = 1024;

// The constants of a formula, each in whatever type its kernel reads.
class Attributes {
 public:
  template <class T>
  T get(int index) const {
    return load_unaligned<T>(slots_[index].data());
  }

  template <class T>
  void set(int index, T value) {
    static_assert(sizeof(T) <= sizeof(slots_[0]));
    store_unaligned(value, slots_[index].data());
  }

 private:
  std::array<std::array<std::byte, sizeof(uint64_t)>, 3> slots_{};
};

struct Row {
  std::array<const std::byte*, kMaxRowInputs> in{};
  std::byte* out = nullptr;  // It may be exactly an input.
  size_t count = 0;
  const Attributes* attributes = nullptr;
  // The data is too large for the cache: write past it. A kernel is
  // then given an `out` that starts a cache line. The caller ends with finish_streaming().
  bool stream = false;
  // How many bytes on from each input to prefetch. For an input that has been packed into scratch,
  // this can lead to what will be packed next.
  std::array<ptrdiff_t, kMaxRowInputs> lead{kUsualLead, kUsualLead};
};

using RowKernel = void (*)(const Row&);

// Makes this thread's streamed stores visible to others.
inline void finish_streaming() {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

}  // namespace foothill
