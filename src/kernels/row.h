// Element-wise kernels work on rows: adjacent elements, at any alignment.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/arithmetic.h"

namespace foothill {

// A kernel is only given whole blocks of this many elements. Its pipeline does the rest of a row.
constexpr size_t kRowBlock = 64;

constexpr size_t kWidestElementBytes = 16;

// The most inputs and outputs that one formula has together. It only sizes arrays.
constexpr int kMaxRowOperands = 16;

constexpr ptrdiff_t kUsualLead = 1024;

// What a step of a conversion is given.
struct Row {
  const std::byte* in = nullptr;
  std::byte* out = nullptr;  // It may be exactly the input.
  size_t count = 0;
  // The data is too large for the cache: write past it. A kernel is
  // then given an `out` that starts a cache line. The caller ends with finish_streaming().
  bool stream = false;
  // How many bytes ahead of the input to prefetch. For an input that has been packed into scratch,
  // this can lead to what will be packed next.
  ptrdiff_t lead = kUsualLead;
};

using RowKernel = void (*)(const Row&);

// One operand's place in some rows.
struct Cursor {
  std::byte* data;
  // Of an element. 0 stands for a scalar: `data` is then one block of copies, which never moves.
  int bits;
  ptrdiff_t pitch;  // Bytes from one row to the next.
  ptrdiff_t lead;   // As in Row.

  size_t bytes_for(size_t count) const { return (count * bits + 7) / 8; }
};

// What a formula's kernel is given. An output may be exactly an input.
struct Blocks {
  const Cursor* operands;  // The outputs, and then the inputs.
  size_t count;
  bool stream;  // As in Row. It only holds where there is one output.
};

using FormulaKernel = void (*)(const Blocks&);

// Makes this thread's streamed stores visible to others.
inline void finish_streaming() {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

}  // namespace foothill
