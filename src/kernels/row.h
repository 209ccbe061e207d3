// Element-wise kernels work on rows: adjacent elements, at any alignment.
#pragma once

#include <array>
#include <cstddef>

namespace foothill {

constexpr int kMaxRowInputs = 2;

// A RowKernel is only given whole blocks of this many elements. Pipeline does the rest of a row.
constexpr size_t kRowBlock = 64;

constexpr ptrdiff_t kUsualLead = 1024;

struct Row {
  std::array<const std::byte*, kMaxRowInputs> in{};
  std::byte* out = nullptr;  // It may be exactly an input.
  size_t count = 0;
  float attribute = 0;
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
