#pragma once

#include <array>

#include "kernels/row.h"

namespace foothill {

// Row kernels in a chain, run as one pass over memory: what lies between them stays in the first
// cache. Only the first may have several inputs.
class Pipeline {
 public:
  // The first kernel takes elements of `input_bits` from each input.
  explicit Pipeline(int input_bits, int inputs = 1, float attribute = 0)
      : inputs_(inputs), output_bits_(input_bits), attribute_(attribute) {
    input_bits_.fill(input_bits);
  }

  // Makes one input elements of `bits`, which `decoder` turns into the first kernel's, of at most
  // 32 bits.
  void decode_input(int input, RowKernel decoder, int bits);

  // The kernel sees `parts` of its own elements for each of ours, as with complex numbers.
  void add(RowKernel kernel, int output_bits, int parts = 1);

  bool empty() const { return length_ == 0; }

  // Bytes from one row to the next.
  struct Pitches {
    std::array<ptrdiff_t, kMaxRowInputs> in;
    ptrdiff_t out;
  };

  // For rows of any length. It touches no byte outside them.
  void run(const Row& row) const { run(row, 1, {}); }
  void run(Row first, size_t rows, const Pitches& pitches) const;

 private:
  struct Step {
    RowKernel kernel;
    int parts;
  };

  int narrowest_input_bits() const;
  void advance(Row& row, size_t count) const;
  void run_streaming(Row row) const;
  void run_with_padded_tail(Row row) const;
  void run_blocks(const Row& row) const;
  void run_chain(Row row) const;
  void run_partial_block(const Row& row, size_t count) const;

  int inputs_;
  std::array<int, kMaxRowInputs> input_bits_;
  int output_bits_;
  float attribute_;
  int length_ = 0;
  bool one_kernel_ = false;
  std::array<RowKernel, kMaxRowInputs> decoders_{};
  std::array<Step, 6> steps_{};
};

}  // namespace foothill
